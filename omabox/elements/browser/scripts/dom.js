// What the other scripts share. All of them are joined, and run once for each document, in an isolated world.
// They add the functions that Python calls to `verbs`. Each takes the result of `targetOf`, then its own arguments.

// A form's fields hide its own properties, as <input name=id> does. These go around them.
const get = (node, name) => (node ? Reflect.get(Object.getPrototypeOf(node), name, node) : undefined)
const call = (node, method, ...args) => get(node, method)?.apply(node, args)

const matches = (node, selector) => Boolean(call(node, "matches", selector))
const closest = (element, selector) => call(element, "closest", selector)
const attribute = (node, name) => call(node, "getAttribute", name) ?? null
const findAll = (node, selector) => [...call(node, "querySelectorAll", selector)]
const boxOf = element => call(element, "getBoundingClientRect")
const rootOf = node => call(node, "getRootNode")
const isConnected = node => get(node, "isConnected")
const plain = text => text.replace(/\s+/g, " ").trim()
const areSame = (one, other) => one.length === other.length && one.every((each, index) => each === other[index])
const shownText = element => get(element, "innerText") ?? get(element, "textContent") ?? ""

// Returns the node and all that it is drawn in, through slots and shadow roots.
function ancestry(start) {
  const chain = []
  for (let node = start; node;) {
    chain.push(node)
    node = node instanceof ShadowRoot ? node.host : (get(node, "assignedSlot") ?? get(node, "parentNode"))
  }
  return chain
}

const shadowRootsAround = node => ancestry(node).filter(each => each instanceof ShadowRoot)
// Returns the outermost editable element around a node, which is the one that takes the focus.
const editingHostOf = node => ancestry(node).findLast(each => each instanceof Element && get(each, "isContentEditable"))

// Returns whether `inner` is drawn inside `outer`. A closed shadow root hides which of its slots a node is in.
function holds(outer, inner) {
  const chain = ancestry(inner)
  if (chain.includes(outer)) return true
  const slotted = findAll(outer, "slot").flatMap(slot => slot.assignedNodes?.({ flatten: true }) ?? [])
  return slotted.some(node => chain.includes(node) || (node instanceof Text && inner === node.parentNode))
}

// Returns the rectangles that a node takes up, or else those of its contents.
function boxesOf(node) {
  const sized = boxes => [...boxes].filter(box => box.width >= 1 && box.height >= 1)
  const own = sized(call(node, "getClientRects") ?? [])
  if (own.length) return own
  const contents = new Range()
  contents.selectNodeContents(node)
  return sized(contents.getClientRects())
}

function* textNodesIn(node) {
  if (node instanceof Text) yield node
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT)
  while (walker.nextNode()) yield walker.currentNode
}

// Returns the focused element. `near` gives access to the closed shadow roots that are around it.
function focusedElement(near) {
  let element = shadowRootsAround(near).find(root => root.activeElement)?.activeElement ?? document.activeElement
  while (element && get(element, "shadowRoot")?.activeElement) element = get(element, "shadowRoot").activeElement
  return element
}

// Returns an element's tag and text, for an error message. The text is never that of `except`.
function describe(element, except) {
  const worded = node => node instanceof Element && !holds(node, except) && shownText(node).trim()
  const named = matches(element, "input,textarea,select") ? element : (ancestry(element).find(worded) ?? element)
  const label = named instanceof HTMLFormElement ? null : named.labels?.[0]
  const text = attribute(named, "aria-label") || worded(label ?? named) || ""
  const id = attribute(named, "id"),
    [firstClass] = get(named, "classList")
  let tag = get(named, "localName")
  if (id) tag += `#${id}`
  else if (firstClass) tag += `.${firstClass}`
  return { tag, text: plain(text) }
}

// `node` is what was named, `own` its element, and `control` the element that takes its input: a label's field.
function targetOf(node) {
  const own = ancestry(node).find(each => each instanceof Element) ?? document.documentElement
  const nearest = closest(own, "input,select,textarea,button,a[href],label")
  const control = nearest?.control ?? own
  return { node: node instanceof Document ? own : node, own, control, labels: [...(get(own, "labels") ?? [])] }
}

function isDisabled({ own, control }) {
  return (
    matches(control, ":disabled") || ancestry(own).some(node => matches(node, "button:disabled,[aria-disabled=true]"))
  )
}

// Unlike setTimeout, this works in a sandboxed document that may run no scripts.
const after = milliseconds => new Promise(done => AbortSignal.timeout(milliseconds).addEventListener("abort", done))
// Lets the tasks that input has queued run first, such as a framework's render or a form's submission.
const nextTask = () => Promise.race([new Promise(done => setTimeout(done)), after(50)])
// A page that is not drawn gets no frames.
const nextFrame = (limit = 100) => Promise.race([new Promise(done => requestAnimationFrame(done)), after(limit)])

verbs.nextTask = async () => {
  await nextTask()
}

verbs.twoFrames = async () => {
  await nextFrame(1000)
  await nextFrame(1000)
}

// Listens before the page does, until `stop` is aborted. The time limit is a last resort.
function listen(kinds, stop, listener, where = window) {
  const signal = AbortSignal.any([stop.signal, AbortSignal.timeout(60_000)])
  for (const kind of kinds) where.addEventListener(kind, listener, { capture: true, signal })
}

function block(event) {
  event.preventDefault()
  event.stopImmediatePropagation()
}
