// Selecting a range of text.

// Returns the start and end of each place where `wanted` occurs. Any run of spaces matches any other.
function occurrencesOf(wanted, text) {
  if (wanted === null) return text.trim() ? [[text.length - text.trimStart().length, text.trimEnd().length]] : []
  const words = wanted
    .trim()
    .split(/\s+/)
    .map(word => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"))
  return [...text.matchAll(new RegExp(words.join("\\s+"), "g"))].map(found => [
    found.index,
    found.index + found[0].length,
  ])
}

// Returns the shown text under a node, and where each text node starts in it. Blocks are parted by a line break.
function textWithStarts(node) {
  const blockOf = text =>
    ancestry(text).find(each => each instanceof Element && !/^(inline|contents)$/.test(getComputedStyle(each).display))
  const starts = []
  let text = "",
    lastBlock = null
  for (const each of textNodesIn(node)) {
    const isShown = boxesOf(each).length || !each.data.trim()
    if (!isShown) continue
    if (blockOf(each) !== lastBlock || each.previousSibling?.nodeName === "BR") text += "\n"
    starts.push([each, text.length])
    text += each.data
    lastBlock = blockOf(each)
  }
  return { text, starts }
}

function selectBetween(starts, start, end) {
  const [first, firstStart] = starts.findLast(([, at]) => at <= start)
  const [last, lastStart] = starts.findLast(([, at]) => at < end)
  const editingHost = editingHostOf(first)
  if (editingHost) call(editingHost, "focus")
  else document.activeElement?.blur?.()
  getSelection().setBaseAndExtent(first, start - firstStart, last, end - lastStart)
  const element = targetOf(last).own
  call(element, "scrollIntoView", { block: "nearest", behavior: "instant" })
  return element
}

verbs.selectText = (target, wanted, occurrence) => {
  const { node, control } = target
  if (!isConnected(node)) return { problem: "gone" }
  const isField = matches(control, TEXT_INPUTS)
  if (isTextField(control) && !get(control, "isContentEditable") && isEditorInput(control)) return { refused: true }
  const problem = isField && keyboardProblem(target, control)
  if (problem) return problem
  const { text, starts } = isField ? { text: control.value } : textWithStarts(node)
  const found = occurrencesOf(wanted, text)
  if (occurrence === null ? found.length !== 1 : occurrence >= found.length) return { count: found.length }
  const [start, end] = found[occurrence ?? 0]
  let element = control
  if (isField) {
    control.focus()
    if (control.selectionStart !== null) control.setSelectionRange(start, end)
    else if (wanted === null) control.select()
    else return { refused: true }
  } else {
    element = selectBetween(starts, start, end)
  }
  // Pages offer their tools for a selection when the mouse button is let go.
  call(element, "dispatchEvent", new MouseEvent("mouseup", { bubbles: true, composed: true }))
  return { text: text.slice(start, end) }
}

verbs.selectedText = ({ control }) => {
  const isField = matches(control, TEXT_INPUTS) && control.selectionStart !== null
  return isField ? control.value.slice(control.selectionStart, control.selectionEnd) : String(getSelection())
}
