// Choosing a step of the trace's page, and drawing its pictures.

const rows = [...document.querySelectorAll("nav a")]
const sections = [...document.querySelectorAll("main > section")]
const main = document.querySelector("main")
// Each file of pictures starts with a whole one. The others hold the rows that changed.
const files = JSON.parse(document.getElementById("pictures").textContent)
let chosen = rows.findIndex(row => row.hasAttribute("aria-current"))

function loaded(patch) {
  const image = new Image()
  image.src = `data:image/png;base64,${patch.png}`
  return new Promise(resolve => {
    image.onload = () => resolve(image)
    image.onerror = () => resolve(null)
  })
}

// Draws one screen from its patches in `pictures`, of which the last is the one to show.
// The result goes in an image, since a browser shrinks a canvas so roughly that thin lines vanish.
async function paint(image, pictures, index) {
  const patches = pictures.flatMap(picture => picture.screens[index]?.patches ?? [])
  const parts = await Promise.all(patches.map(loaded))
  if (!image.isConnected) return
  const { width, height } = pictures.at(-1).screens[index]
  const canvas = Object.assign(document.createElement("canvas"), { width, height })
  const context = canvas.getContext("2d", { alpha: false })
  parts.forEach((part, place) => part && context.drawImage(part, 0, patches[place].top))
  image.src = canvas.toDataURL()
}

function svg(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name)
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value)
  return element
}

// Returns a ring for each press, and for a drag a line to where it was released.
function marks(events, index, { width, height }) {
  const layer = svg("svg", { "aria-hidden": true })
  const across = event => `${(100 * event.x) / width}%`
  const down = event => `${(100 * event.y) / height}%`
  let previous = null
  for (const event of events) {
    const isSamePlace = ["screen", "x", "y"].every(key => previous?.[key] === event[key])
    if (event.screen === index && !isSamePlace) {
      if (!event.down && previous?.screen === index)
        layer.append(svg("line", { x1: across(previous), y1: down(previous), x2: across(event), y2: down(event) }))
      const centre = { cx: across(event), cy: down(event) }
      if (event.down) layer.append(svg("circle", { ...centre, r: 13, class: "ring" }))
      layer.append(svg("circle", { ...centre, r: event.down ? 2.5 : 5, class: "dot" }))
    }
    previous = event
  }
  return layer
}

function draw(figure) {
  const number = Number(figure.dataset.picture)
  const file = files.find(pictures => pictures[0].number <= number && number <= pictures.at(-1).number)
  const pictures = file.filter(picture => picture.number <= number)
  const events = JSON.parse(figure.dataset.buttons)
  pictures.at(-1).screens.forEach((screen, index) => {
    const image = new Image(screen.width, screen.height)
    image.style.aspectRatio = `${screen.width} / ${screen.height}`
    image.alt = `${figure.firstChild.textContent}, screen ${index}`
    const frame = Object.assign(document.createElement("div"), { className: "screen" })
    frame.append(image, marks(events, index, screen))
    figure.append(frame)
    paint(image, pictures, index)
  })
}

function choose(index) {
  if (!rows[index]) return
  rows[chosen].removeAttribute("aria-current")
  rows[chosen].tabIndex = -1
  sections[chosen].hidden = true
  // A picture takes megabytes, so only the chosen step has any.
  for (const screen of sections[chosen].querySelectorAll(".screen")) screen.remove()

  chosen = index
  rows[index].setAttribute("aria-current", "step")
  rows[index].tabIndex = 0
  rows[index].focus()
  sections[index].hidden = false
  main.scrollTop = 0
  for (const text of sections[index].querySelectorAll(".ends")) text.scrollTop = text.scrollHeight
  for (const figure of sections[index].querySelectorAll("[data-picture]")) draw(figure)
}

function chooseByAddress() {
  const index = rows.findIndex(row => row.hash === location.hash)
  choose(index < 0 ? chosen : index)
}

// Goes round the steps to the next failure, or with -1 to the previous one.
function chooseFailure(direction) {
  for (let distance = 1; distance <= rows.length; distance++) {
    const index = (chosen + direction * distance + rows.length) % rows.length
    if (rows[index].classList.contains("failed")) return choose(index)
  }
}

// Shows only "before" or "after" at full width, or both again if it is that one already.
function enlarge(which) {
  main.dataset.only = main.dataset.only === which ? "" : which
}

const KEYS = {
  ArrowDown: () => choose(chosen + 1),
  ArrowUp: () => choose(chosen - 1),
  j: () => choose(chosen + 1),
  k: () => choose(chosen - 1),
  Home: () => choose(0),
  End: () => choose(rows.length - 1),
  n: () => chooseFailure(1),
  p: () => chooseFailure(-1),
  ArrowLeft: () => enlarge("before"),
  ArrowRight: () => enlarge("after"),
  Escape: () => enlarge(""),
}

addEventListener("keydown", event => {
  // In a text that has the focus, the arrows, Home and End scroll it.
  const scrollsText = event.target.matches("pre") && /^(Arrow|Home|End)/.test(event.key)
  if (event.ctrlKey || event.altKey || event.metaKey || scrollsText || !Object.hasOwn(KEYS, event.key)) return
  event.preventDefault()
  KEYS[event.key]()
})

addEventListener("click", ({ target }) => {
  const figure = target.closest(".screens figure")
  if (figure && main.dataset.only) enlarge("")
  else if (figure) enlarge(figure.nextSibling ? "before" : "after")
  else if (target.closest("#next-failure")) chooseFailure(1)
  else if (target.closest("nav a")?.hash === location.hash) chooseByAddress()
})

addEventListener("hashchange", chooseByAddress)
chooseByAddress()
rows[chosen]?.scrollIntoView({ block: "center" })
