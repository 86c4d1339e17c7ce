// Noticing whether an action changed anything.

const SIGNS_OF_CHANGE = [
  "input",
  "change",
  "submit",
  "reset",
  "invalid",
  "toggle",
  "close",
  "drop",
  "copy",
  "cut",
  "play",
  "pause",
  "volumechange",
  "seeking",
  "fullscreenchange",
  "message",
  "textupdate",
]

let effects = null

// Returns the document, and every open shadow root in it.
function allRoots() {
  const roots = [document]
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      if (element.shadowRoot instanceof ShadowRoot) roots.push(element.shadowRoot)
    }
  }
  return roots
}

function changeCount() {
  if (!effects) return 0
  effects.changes += effects.observer.takeRecords().length
  return effects.changes
}

function caretOf(element) {
  const isField = matches(element, "input,textarea")
  const { anchorNode, anchorOffset, focusOffset, isCollapsed } = getSelection() ?? {}
  if (isField) return [element.selectionStart, element.selectionEnd]
  return get(element, "isContentEditable") || !isCollapsed ? [anchorNode, anchorOffset, focusOffset] : []
}

// Returns the focus and the caret. A button that only takes the focus from a click has done nothing.
function focusState(own, byKeys) {
  const element = focusedElement(own) ?? document.documentElement
  const counts = byKeys || isTextField(element) || matches(element, "select")
  return [counts ? element : null, ...caretOf(element)]
}

// `kind` is "pointer", "keys" or "wheel".
verbs.watchEffects = ({ own }, kind) => {
  effects?.stop.abort()
  const watched = (effects = { own, kind, changes: 0, scrolls: 0, stop: new AbortController() })
  watched.focus = focusState(own, kind === "keys")
  watched.observer = new MutationObserver(records => (watched.changes += records.length))
  watched.stop.signal.onabort = () => watched.observer.disconnect()
  const closedRoots = shadowRootsAround(own)
  for (const root of [window, ...new Set([...allRoots(), ...closedRoots])]) {
    if (root !== window)
      watched.observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true })
    listen(SIGNS_OF_CHANGE, watched.stop, () => watched.changes++, root)
    listen(["scroll"], watched.stop, () => watched.scrolls++, root)
  }
  // What a canvas or a frame does with input cannot be seen from here.
  const isOpaque = element => matches(element, `canvas, ${EMBEDDED}`) || Boolean(get(element, "editContext"))
  if (kind === "keys") {
    // A date field's parts and a drop-down's list are the browser's own.
    const focused = focusedElement(own) ?? own
    const hasOwnParts = matches(focused, "select") || PICKED_TYPES.includes(attribute(focused, "type"))
    watched.isBlind = isOpaque(focused) || hasOwnParts || Boolean(document.querySelector("canvas"))
  }
  listen(["pointerover", "pointerdown", "wheel"], watched.stop, event => {
    watched.isBlind ||= isOpaque(event.composedPath()[0])
    if (event.type === "wheel") watched.wheel = event
  })
}

function hasChanged() {
  if (!effects || effects.isBlind || effects.scrolls) return true
  // A clock that ticks does not mean that the page scrolled. With no event, the wheel turned over a frame.
  if (effects.kind === "wheel") return !effects.wheel || (effects.wheel.defaultPrevented && changeCount() > 0)
  return changeCount() > 0 || !areSame(effects.focus, focusState(effects.own, effects.kind === "keys"))
}

verbs.hadEffect = async () => {
  // Some pages draw only at the next frame, and a scroll event comes with one.
  for (let frames = 0; frames < 3 && !hasChanged(); frames++) await nextFrame()
  const changed = hasChanged()
  effects?.stop.abort()
  return changed
}

// Called when an action ends, however it ends, so that nothing of it holds back later input.
verbs.stopWatching = () => {
  for (const watched of [click, typing, effects, drag]) watched?.stop.abort()
}
