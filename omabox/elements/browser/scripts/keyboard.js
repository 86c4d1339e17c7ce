// Giving an element the focus, and checking that keys arrive there.

const TEXT_INPUTS = `textarea, input:not([type=checkbox], [type=radio], [type=file], [type=button], [type=submit],
  [type=reset], [type=image], [type=hidden])`
const FOCUSABLE = "a[href], button, input, select, textarea, summary, [tabindex], video, audio, iframe"
const KEY_EVENTS = ["keydown", "keypress", "beforeinput", "textInput", "paste"]
const NARROWEST_FIELD = 80

const isTextField = element =>
  matches(element, TEXT_INPUTS) || Boolean(get(element, "isContentEditable") || get(element, "editContext"))
const isRendered = element => call(element, "checkVisibility", { visibilityProperty: true })

// Returns the element that holds the target's text: itself, or the first field in it.
function fieldOf({ own, control }) {
  if (isTextField(control)) return control
  const inner = findAll(get(own, "shadowRoot") ?? own, `${TEXT_INPUTS}, [contenteditable], [role=textbox]`).filter(
    isTextField,
  )
  return inner.find(isRendered) ?? inner[0] ?? null
}

// Returns whether this is one of a row of boxes that take a code, one character each.
function isCodeBox(element) {
  if (!matches(element, "input") || !isTextField(element)) return false
  const isNarrow = each => each.offsetWidth < NARROWEST_FIELD
  const around = ancestry(element).slice(1, 4).at(-1)
  const alike = findAll(around, "input").filter(
    each => each.type === element.type && each.className === element.className && isNarrow(each),
  )
  return element.maxLength === 1 || (element.maxLength < 0 && isNarrow(element) && alike.length >= 4)
}

// Returns why the element cannot be used by keyboard, or null. It need not be where the pointer could reach it.
function keyboardProblem(target, element) {
  if (!isConnected(target.node)) return { problem: "gone" }
  if (isDisabled(target) || matches(element, ":disabled")) return { problem: "disabled" }
  if (![element, ...(get(element, "labels") ?? [])].some(isRendered)) return { problem: "hidden" }
  const modal = document.querySelector("dialog:modal")
  const chain = ancestry(element)
  if (modal && !chain.some(node => matches(node, ":modal"))) return { problem: "covered", ...describe(modal, element) }
  return chain.some(node => matches(node, "[inert]")) ? { problem: "inert" } : null
}

// Returns the element that takes keys for the target. A list or a tree often leaves the focus to its items.
function keyTakerOf(target) {
  const { own, control } = target
  const field = fieldOf(target)
  if (matches(control, "[role=combobox], [role=textbox], [role=searchbox], [role=spinbutton]")) return field ?? control
  if (matches(control, FOCUSABLE)) return control
  if (field) return field
  const focused = focusedElement(own)
  if (focused && holds(own, focused)) return focused
  const item = findAll(own, "[tabindex='0']").find(isRendered)
  if (item) return item
  // Keys for a list would not go to the item that was named.
  if (matches(own, "[role=option], [role=treeitem], [role^=menuitem]")) return control
  return closest(own, FOCUSABLE) ?? control
}

function hasFocus(element) {
  const focused = focusedElement(element)
  if (!focused) return false
  return (
    holds(element, focused) ||
    (get(element, "isContentEditable") && get(focused, "isContentEditable") && holds(focused, element))
  )
}

function placeCaretAtEnd(element) {
  if (matches(element, TEXT_INPUTS)) {
    // An email or a number field has no selectionStart to set.
    if (element.selectionStart !== null) element.selectionStart = element.selectionEnd = element.value.length
    else getSelection().modify("move", "forward", "documentboundary")
  } else if (get(element, "isContentEditable")) {
    getSelection().modify("move", "forward", "documentboundary")
  }
}

let typing = null

// Blocks keys that would go to another element, because the page moved the focus.
// With `isText`, that holds for every character. Otherwise it holds for the first key, which may itself move the focus.
function watchKeys(first, isText) {
  typing?.stop.abort()
  const watched = (typing = {
    fields: [first],
    arrived: 0,
    inputs: 0,
    stray: null,
    wasEmptied: false,
    stop: new AbortController(),
  })
  let mayMove = false,
    longest = 0

  function mayFollow(from, to) {
    if (mayMove || !isConnected(from) || (watched.arrived && !(isText && isTextField(from)))) return true
    const isFull = matches(from, "input") && from.value && (from.value.length === from.maxLength || isCodeBox(from))
    return watched.arrived > 0 && isFull && matches(to, TEXT_INPUTS) && (!to.value || isCodeBox(to))
  }

  listen(["input"], watched.stop, () => (watched.inputs += 1))
  listen(KEY_EVENTS, watched.stop, event => {
    const current = watched.fields.at(-1),
      focused = focusedElement(current) ?? document.documentElement
    if (!watched.stray && !hasFocus(current)) {
      // What a key types goes to where its keydown left the focus.
      if (!mayFollow(current, focused)) watched.stray = describe(focused, current)
      else watched.fields.push(focused)
      if (!watched.stray && isText && isCodeBox(focused)) focused.select()
    }
    if (watched.stray) return block(event)
    if (event.type !== "keydown") return
    watched.arrived++
    mayMove = ["Tab", "Enter"].includes(event.key)
    // A field for tags takes its text away as it is typed. The first key may only have replaced a selection.
    if (watched.arrived > 1 && watched.fields.length === 1 && matches(focused, TEXT_INPUTS)) {
      watched.wasEmptied ||= focused.value.length < longest
      longest = Math.max(longest, focused.value.length)
    }
  })
}

// `purpose` is "keys", "text" to add text at the end, or "fill".
verbs.focus = async (target, purpose) => {
  const element = purpose === "keys" ? keyTakerOf(target) : (fieldOf(target) ?? keyTakerOf(target))
  const problem = keyboardProblem(target, element)
  if (problem) return problem
  const hadIt = hasFocus(element)
  const isInsideAnEditor = get(element, "isContentEditable") && !matches(element, "[contenteditable]")
  call(isInsideAnEditor ? editingHostOf(element) : element, "focus")
  // A page that moves the focus away usually does so at once.
  if (!hadIt) await nextTask()
  if (!hasFocus(element)) {
    const focused = focusedElement(element)
    const isElsewhere = focused && !matches(focused, "body, :root")
    return { problem: "unfocused", ...(isElsewhere ? describe(focused, element) : {}) }
  }
  if (purpose !== "keys" && matches(element, "[readonly]:is(input, textarea), [aria-readonly=true]"))
    return { problem: "read-only" }
  if (purpose === "text" && isCodeBox(element)) element.select()
  else if (purpose === "text" && !hadIt && !isEditorInput(element)) placeCaretAtEnd(element)
  watchKeys(element, purpose !== "keys")
  const room = matches(element, "input") && element.maxLength >= 0 ? element.maxLength : null
  return { room: isCodeBox(element) ? 1 : room }
}

// Returns what became of the keys. `text` is what the fields hold together, if it can be compared with what was typed.
verbs.keysVerdict = () => {
  typing.stop.abort()
  const { fields, arrived, inputs, stray, wasEmptied } = typing
  const isPlain = field =>
    isConnected(field) && matches(field, TEXT_INPUTS) && !PICKED_TYPES.includes(field.type) && !isEditorInput(field)
  const held = fields.every(isPlain) ? fields.map(field => field.value).join("") : null
  const wasTakenAway = wasEmptied || (held === "" && inputs > 1 && changeCount() > inputs)
  const text = wasTakenAway ? null : held
  return { arrived: arrived > 0 || matches(fields[0], EMBEDDED), stray, text }
}
