// Reading and setting the state of fields, lists, check boxes and code editors.

// These take no typed text, and are set directly.
const PICKED_TYPES = ["date", "time", "datetime-local", "month", "week", "color", "range"]
const NATIVE_BOXES = "input[type=checkbox], input[type=radio]"
const STEPPED = "[role=slider], [role=spinbutton], [role=separator][aria-valuenow]"
const CHECKABLE = `[aria-checked], [aria-pressed], [role=checkbox], [role=switch], [role=radio],
  [role=menuitemcheckbox], [role=menuitemradio]`
// Monaco, CodeMirror 6 and 5, and Ace.
const EDITORS = ".monaco-editor, .cm-editor, .CodeMirror, .ace_editor"
const EDITOR_LINES = ".view-lines > .view-line, .cm-line, .CodeMirror-code .CodeMirror-line, .ace_text-layer .ace_line"

// Returns whether this element only passes keys on to an editor, which keeps and draws the text itself.
function isEditorInput(element) {
  if (get(element, "editContext")) return true
  if (matches(element, "input")) return false
  const isSpeck = node => node instanceof Element && Math.max(boxOf(node).width, boxOf(node).height) < 5
  return (
    Boolean(closest(element, EDITORS)) || (matches(element, "textarea") && ancestry(element).slice(0, 2).some(isSpeck))
  )
}

// Returns the lines that a known editor has drawn, or null. A long text has more, out of view.
function drawnLines(element) {
  const editor = !matches(element, "input") && closest(element, EDITORS)
  if (!editor) return null
  const lines = findAll(editor, EDITOR_LINES).sort((one, other) => boxOf(one).top - boxOf(other).top)
  const text = lines.map(line => line.textContent.replaceAll("\u00a0", " ").replaceAll("\u200b", "")).join("\n")
  const isInView = line => boxOf(line).top >= boxOf(editor).top && boxOf(line).bottom < boxOf(editor).bottom
  const startsLater = parseFloat(lines[0]?.style.top) > lines[0]?.offsetHeight
  return { text, isPartial: !lines.every(isInView) || startsLater || findAll(editor, ".cm-gap").length > 0 }
}

function dispatchChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }))
  element.dispatchEvent(new Event("change", { bubbles: true }))
}

// Sends an editor a copy or a paste that leaves the real clipboard alone. Returns its text, or null if it was ignored.
function throughClipboard(element, kind, text) {
  const clipboardData = new DataTransfer()
  if (text) clipboardData.setData("text/plain", text)
  const event = new ClipboardEvent(kind, { clipboardData, bubbles: true, cancelable: true, composed: true })
  return element.dispatchEvent(event) ? null : clipboardData.getData("text/plain")
}

const listOf = ({ own, control }) => closest(own, "select") ?? (matches(control, "select") ? control : null)

// Returns the native box that the target is, labels or wraps.
function nativeBoxOf({ own, control }) {
  if (matches(control, NATIVE_BOXES)) return control
  const inner = findAll(get(own, "shadowRoot") ?? own, NATIVE_BOXES)
  return inner.length === 1 && !closest(own, CHECKABLE) ? inner[0] : null
}

function checkedState(target) {
  const box = nativeBoxOf(target),
    marked = closest(target.own, CHECKABLE)
  if (box) return { checked: box.indeterminate ? "mixed" : box.checked, isRadio: box.type === "radio" }
  if (!marked) return { checked: null }
  const state = (attribute(marked, "aria-checked") ?? attribute(marked, "aria-pressed"))?.toLowerCase()
  return { checked: state === "mixed" ? state : state === "true", isRadio: matches(marked, "[role$=radio]") }
}

function kindOf(target) {
  const field = fieldOf(target)
  if (listOf(target)) return "select"
  if (matches(target.control, "input[type=file]")) return "file"
  if (!field) return matches(target.control, STEPPED) ? "stepped" : "other"
  if (isEditorInput(field)) return "editor"
  return matches(field, "input") && PICKED_TYPES.includes(field.type) ? "picked" : "text"
}

verbs.facts = target => ({
  connected: isConnected(target.node),
  disabled: isDisabled(target),
  kind: kindOf(target),
  type: attribute(fieldOf(target) ?? target.control, "type")?.toLowerCase() ?? null,
  multiple: matches(listOf(target) ?? target.control, "[multiple]"),
  holdsItsText:
    isTextField(target.control) && (matches(target.control, "input, textarea") || isEditorInput(target.control)),
  ...checkedState(target),
})

// Returns the element that a click toggles.
verbs.checkBox = target => {
  const box = nativeBoxOf(target)
  return box && box !== target.control ? box : target.node
}

verbs.control = ({ control }) => control

// The dialog that a file field has opened is closed after the field has its files. The page must not take that amiss.
verbs.ignoreCancel = ({ control }) => {
  const stop = new AbortController()
  const swallow = event => {
    if (event.composedPath()[0] !== control) return
    block(event)
    stop.abort()
  }
  for (const where of [window, control]) listen(["cancel"], stop, swallow, where)
}

verbs.usable = target => keyboardProblem(target, listOf(target) ?? target.control) ?? {}

verbs.value = target => {
  const list = listOf(target),
    field = fieldOf(target)
  if (!isConnected(target.node) || !(list || field)) return null
  if (list) return { text: [...list.selectedOptions].map(option => plain(option.label)).join(", "), password: false }
  const drawn = drawnLines(field)
  const own = matches(field, "input, textarea") ? field.value : (get(field, "editContext")?.text ?? shownText(field))
  return { text: own, password: matches(field, "input[type=password]"), ...drawn }
}

verbs.selectAll = target => {
  const field = fieldOf(target)
  if (matches(field, "input, textarea")) field.select()
  else if (get(field, "editContext")) field.editContext.updateSelection(0, field.editContext.text.length)
  else getSelection().selectAllChildren(field)
}

verbs.leaveSelection = target => {
  const context = get(fieldOf(target), "editContext")
  context?.updateSelection(context.selectionEnd, context.selectionEnd)
}

// An editor indents and closes brackets in typed text, but not in pasted text. Returns whether it took the paste.
verbs.paste = (target, text) => {
  const field = fieldOf(target)
  // While it has the focus, Monaco reads the real clipboard too, for which Chromium asks permission.
  if (closest(field, ".monaco-editor")) field.blur()
  const wasTaken = throughClipboard(field, "paste", text) !== null
  field.focus()
  return wasTaken
}

// Returns what an editor has selected.
verbs.copy = target => {
  const field = fieldOf(target)
  return throughClipboard(field, "copy") ?? get(field, "editContext")?.text ?? get(field, "value") ?? shownText(field)
}

verbs.setPicked = (target, text) => {
  const field = fieldOf(target),
    problem = keyboardProblem(target, field)
  if (problem) return problem
  if (field.readOnly) return { problem: "read-only" }
  const trial = field.cloneNode()
  trial.value = text
  const isSame =
    field.type === "range"
      ? text.trim() && Number(trial.value) === Number(text)
      : trial.value.toLowerCase() === text.toLowerCase()
  if (!isSame) return { refused: true }
  field.focus()
  field.value = text
  dispatchChange(field)
  return { value: trial.value }
}

verbs.range = ({ control }) => {
  const number = name => {
    const value = parseFloat(attribute(control, name))
    return Number.isFinite(value) ? value : null
  }
  return { now: number("aria-valuenow"), low: number("aria-valuemin"), high: number("aria-valuemax") }
}

verbs.select = (target, wanted) => {
  const list = listOf(target),
    options = [...list.options]
  const tests = [
    (option, name) => plain(option.label) === plain(name),
    (option, name) => option.value === name,
    (option, name) => plain(option.label).toLowerCase() === plain(name).toLowerCase(),
  ]
  const chosen = []
  for (const name of wanted) {
    const found = tests.map(test => options.filter(option => test(option, name))).find(some => some.length)
    if (!found) return { missing: name, options: options.map(option => plain(option.label)) }
    if (found.length > 1) return { ambiguous: name, options: found.map(option => option.value) }
    if (found[0].matches(":disabled")) return { disabled: name }
    chosen.push(found[0])
  }
  const labels = options.filter(option => chosen.includes(option)).map(option => plain(option.label))
  list.focus()
  list.selectedIndex = -1
  for (const option of chosen) option.selected = true
  dispatchChange(list)
  return { value: labels.join(", ") }
}

// Returns the texts in and just around a control, where many show their choice. Its list of options is left out.
verbs.textsAround = ({ own }) => {
  const hasOtherField = node =>
    findAll(node, "select, [role=combobox]").some(each => each !== own && !holds(own, each) && isRendered(each))
  const around = ancestry(own)
    .slice(0, 4)
    .filter(node => node instanceof Element && !matches(node, "body, :root") && !hasOtherField(node))
  const isShown = text =>
    isRendered(text.parentElement) && !closest(text.parentElement, "[role=option], [role=listbox]")
  return [...textNodesIn(around.at(-1) ?? own)]
    .filter(text => text.parentElement && isShown(text))
    .map(text => text.data)
}
