// Shows the page's state in words and buttons. A button that does not apply is disabled, and keeps its place.

const TOAST_TIME = 6000
let toastTimer

function part(id) {
  return document.getElementById(id)
}

function toast(text, { isProblem = true } = {}) {
  part("toast").textContent = text[0].toUpperCase() + text.slice(1)
  part("toast").classList.toggle("problem", isProblem)
  clearTimeout(toastTimer)
  toastTimer = setTimeout(() => (part("toast").textContent = ""), TOAST_TIME)
}

// A live region is read aloud again whenever it is written to.
function setText(id, text) {
  if (part(id).textContent !== text) part(id).textContent = text
}

// `news` is the server's last status, or null before the first.
function stateName(state, news) {
  switch (state) {
    case "connecting": return "Connecting"
    case "watching": return news.status.control === "person" ? "A person is driving" : "The agent is driving"
    case "requested": return news.may_drive ? "Waiting for you" : "Waiting for a person"
    case "driving": return "You are driving"
    case "releasing": return "Releasing"
    case "reconnecting": return "Reconnecting"
    case "ended": return "Ended"
  }
}

function curtainText(state, news, hasPicture) {
  if (state === "connecting") return "Connecting to the box"
  if (state === "reconnecting") return "The box is out of reach. This picture is old, and nothing you type is sent."
  if (news.hidden) return "Hidden while a person has the box"
  return hasPicture ? "" : "Waiting for the picture"
}

function hintText(state, news) {
  if (state === "releasing") return "The agent gets the box once all your text has been typed."
  if (state === "driving" && matchMedia("(pointer: coarse)").matches) {
    return "Pinch to zoom. Hold to right-click or drag."
  }
  if (state === "driving" && news.status.control !== "person") return "Shift+Esc moves the focus to the buttons."
  if (state === "driving") return "The agent sees nothing until you release. Shift+Esc moves the focus to Release."
  if (state !== "watching" && state !== "requested") return ""
  return news.may_drive ? "Take over to stop the agent and use the box yourself." : "This link only shows the box."
}

function showState(state, news, hasPicture, whyEnded) {
  document.body.dataset.state = state
  setText("state", stateName(state, news))
  setText("curtain", whyEnded ?? curtainText(state, news, hasPicture))
  setText("hint", hintText(state, news))
  if (!news) return

  const { control, reason } = news.status
  const canAsk = ["watching", "requested", "driving"].includes(state)
  document.title = `${state === "requested" ? "● " : ""}${news.box} · omabox`
  document.body.classList.toggle("may-drive", news.may_drive)
  setText("name", news.box)
  setText("reason", reason ?? "")
  part("request").hidden = !reason || state === "ended"
  part("take").disabled = !canAsk || control === "person"
  part("release").disabled = !canAsk || control === "agent"
  for (const button of document.querySelectorAll(".input")) button.disabled = state !== "driving"
}

// The tabs are kept from one call to the next, so that none is replaced under a finger or loses the focus.
function showScreens(count, chosen) {
  const tabs = part("screens")
  while (tabs.children.length > count) tabs.lastChild.remove()
  while (tabs.children.length < count) {
    const index = tabs.children.length
    const tab = document.createElement("button")
    tab.textContent = `Screen ${index}`
    tab.addEventListener("click", () => location.replace(`#${index}`))
    tabs.append(tab)
  }
  tabs.hidden = count < 2
  Array.from(tabs.children).forEach((tab, index) => tab.setAttribute("aria-current", index === chosen))
}
