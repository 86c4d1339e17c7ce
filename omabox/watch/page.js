const part = id => document.getElementById(id)
const canvas = part("screen"), keys = part("keys")
const socket = new WebSocket(location.origin.replace("http", "ws") + location.pathname)
const send = (...message) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message))
const chosenScreen = () => Number(location.hash.slice(1)) || 0

const STATES = { agent: "The agent is driving", requested: "Waiting for you", person: "A person is driving" }
// evdev's codes, by the DOM's numbers.
const BUTTONS = [0x110, 0x112, 0x111, 0x113, 0x114]
const KEY_NAMES = { " ": "space", "+": "plus", ContextMenu: "Menu" }
const NO_KEYS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock", "NumLock", "Dead", "Process", "Unidentified"]
const NOTCH = 15, PIXELS_A_NOTCH = 100, LONGEST_PASTE = 10000
const ON_A_MAC = /Mac|iP/.test(navigator.platform)

let driving = false, latest = null, drawing = Promise.resolve(), toastTimer, pendingMotion = null, wheelRest = [0, 0]

function toast(text) {
  Object.assign(part("toast"), { textContent: text[0].toUpperCase() + text.slice(1), hidden: false })
  clearTimeout(toastTimer)
  toastTimer = setTimeout(() => (part("toast").hidden = true), 5000)
}

function showStatus(news) {
  const { status, box, screens, may_drive: mayDrive, hidden } = (latest = news)
  driving = mayDrive && (status.control === "person" || status.interactive)
  document.title = `${status.control === "requested" ? "● " : ""}${box} · omabox`
  document.body.dataset.state = status.control
  document.body.classList.toggle("driving", driving)
  part("name").textContent = box
  part("state").textContent = driving ? "You are driving" : !mayDrive && status.control === "requested" ? "Waiting for a person" : STATES[status.control]
  part("reason").textContent = status.reason
  part("request").hidden = !status.reason
  part("take").hidden = !mayDrive || status.control === "person"
  part("release").hidden = !mayDrive || status.control === "agent"
  part("release").classList.toggle("main", status.control === "person")
  part("paste").hidden = !driving
  part("hint").textContent = driving ? "Your keys, pointer and paste go to the box. The agent sees nothing until you release."
    : mayDrive ? "Take over to stop the agent and use the box yourself." : "This link only shows the box."
  Object.assign(part("curtain"), { textContent: "Hidden while a person has the box", hidden: !hidden })
  part("screens").replaceChildren(...Array.from({ length: screens > 1 ? screens : 0 }, (_, index) => {
    const tab = Object.assign(document.createElement("button"), { textContent: `Screen ${index}`, onclick: () => (location.hash = index) })
    if (index === chosenScreen()) tab.setAttribute("aria-current", "true")
    return tab
  }))
  if (driving) keys.focus()
}

async function draw(message) {
  const { width, height, pointer } = await drawFrame(canvas, message)
  part("stage").style.setProperty("--shape", width / height)
  part("stage").style.setProperty("--widest", `${width * 1.5}px`)
  part("size").textContent = `${width} × ${height}`
  part("pointer").classList.toggle("placed", Boolean(pointer))
  if (pointer) Object.assign(part("pointer").style, { left: `${(100 * pointer[0]) / width}%`, top: `${(100 * pointer[1]) / height}%` })
  // A hidden tab gets no animation frames, and so costs the box nothing.
  requestAnimationFrame(() => send("Drawn"))
}

socket.binaryType = "arraybuffer"
socket.onopen = onhashchange = () => {
  send("Show", chosenScreen())
  if (latest) showStatus(latest)
}
socket.onmessage = ({ data }) => {
  if (typeof data !== "string") return (drawing = drawing.then(() => draw(data)).catch(error => toast(`${error}`)))
  const news = JSON.parse(data)
  news.note ? toast(news.note) : showStatus(news)
}
socket.onclose = () => {
  driving = false
  document.body.dataset.state = "ended"
  document.body.classList.remove("driving")
  part("state").textContent = "Ended"
  part("hint").textContent = ""
  for (const id of ["take", "release", "paste", "request"]) part(id).hidden = true
  Object.assign(part("curtain"), { textContent: "The box is down, or out of reach", hidden: false })
}

const modifiers = event =>
  [event.ctrlKey && "ctrl", event.altKey && "alt", event.shiftKey && "shift", event.metaKey && (ON_A_MAC ? "ctrl" : "super")].filter(Boolean)

function sendMotion(event) {
  const box = canvas.getBoundingClientRect(), within = fraction => Math.min(Math.max(fraction, 0), 0.99999)
  pendingMotion = null
  send("MotionEvent", within((event.clientX - box.left) / box.width), within((event.clientY - box.top) / box.height))
}

function withModifiers(event, deed) {
  const held = modifiers(event)
  if (held.length) send("HeldEvent", held)
  deed()
  if (held.length && event.type !== "pointerdown") send("HeldEvent", [])
}

function whileDriving(target, kind, listener) {
  target.addEventListener(kind, event => driving && listener(event), { passive: false })
}

whileDriving(canvas, "pointermove", event => {
  if (!pendingMotion) requestAnimationFrame(() => pendingMotion && sendMotion(pendingMotion))
  pendingMotion = event
})
for (const kind of ["pointerdown", "pointerup", "pointercancel"]) {
  whileDriving(canvas, kind, event => {
    event.preventDefault()
    keys.focus()
    if (kind === "pointerdown") canvas.setPointerCapture(event.pointerId)
    sendMotion(event)
    withModifiers(event, () => send("ButtonEvent", BUTTONS[event.button] ?? BUTTONS[0], kind === "pointerdown"))
  })
}
for (const kind of ["contextmenu", "mousedown", "mouseup"]) whileDriving(canvas, kind, event => event.preventDefault())
whileDriving(canvas, "wheel", event => {
  event.preventDefault()
  const scale = event.deltaMode ? 1 / 3 : 1 / PIXELS_A_NOTCH
  withModifiers(event, () => [event.deltaY, event.deltaX].forEach((distance, axis) => {
    const notches = Math.trunc((wheelRest[axis] += distance * scale))
    wheelRest[axis] -= notches
    if (notches) send("AxisEvent", axis, notches * NOTCH, notches)
  }))
})

// Text is left to the field, so that dead keys, input methods and the browser's own paste all work.
whileDriving(keys, "keydown", event => {
  const isCharacter = [...event.key].length === 1, altGr = event.getModifierState("AltGraph") || (ON_A_MAC && event.altKey)
  const isCommand = (event.ctrlKey || event.metaKey || event.altKey) && !(altGr && isCharacter)
  const isPaste = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "v"
  if (event.isComposing || NO_KEYS.includes(event.key) || isPaste || (isCharacter && !isCommand)) return
  event.preventDefault()
  send("ComboEvent", [...modifiers(event), KEY_NAMES[event.key] ?? (isCharacter ? event.key.toLowerCase() : event.key)].join("+"))
})
for (const kind of ["input", "compositionend"]) {
  whileDriving(keys, kind, event => {
    if (event.isComposing) return
    type(keys.value)
    keys.value = ""
  })
}
// A phone's keyboard sends no key for this.
whileDriving(keys, "beforeinput", event => event.inputType === "deleteContentBackward" && !event.isComposing && send("ComboEvent", "BackSpace"))

function type(text) {
  if (text.length > LONGEST_PASTE) toast(`a paste may have ${LONGEST_PASTE} characters`)
  else if (text) send("TypedEvent", text.replaceAll("\r\n", "\n"))
}

part("take").onclick = () => send("TakeOver")
part("release").onclick = () => send("GiveBack")
part("paste").onclick = async () => {
  keys.focus()
  try {
    type(await navigator.clipboard.readText())
  } catch {
    toast("the browser keeps its clipboard from buttons; press Ctrl+V")
  }
}
