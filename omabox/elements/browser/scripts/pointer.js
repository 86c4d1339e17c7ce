// Finding where to put the pointer, and checking that a click arrived.

const CONTROLS = `a[href], button, input, select, textarea, summary, [role=button], [role=link], [role=treeitem],
  [role=option], [role=tab], [role=checkbox], [role=radio], [role=switch], [role^=menuitem]`
// What happens in these cannot be seen from outside.
const EMBEDDED = "iframe, frame, embed, object"
const PRESSES = ["pointerdown", "mousedown"]
const RELEASES = ["pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"]

// This tells where on the screen a point of the page is.
const view = () => [innerWidth, innerHeight, devicePixelRatio]
const elementAt = (near, x, y) => rootOf(near).elementFromPoint?.(x, y) ?? document.documentElement

// Returns whether a click on `hit` is one on the target.
function standsFor({ own, control, labels }, hit) {
  if (holds(own, hit) || hit === control) return true
  // A link in a label would take the click for itself.
  if (labels.some(label => holds(label, hit) && !label.contains(closest(hit, "a[href],button")))) return true
  // A styled check box often lies under its own picture.
  const wrapper = matches(own, NATIVE_BOXES) && own.parentElement
  return (
    Boolean(wrapper) &&
    hit !== wrapper &&
    holds(wrapper, hit) &&
    findAll(wrapper, CONTROLS).length === 1 &&
    boxOf(hit).width < 3 * boxOf(own).width + 40
  )
}

// Returns the control inside the target that would take a click on `hit`, such as a file in a folder of a tree.
function innerControl({ own }, hit) {
  const chain = ancestry(hit)
  return chain.slice(0, Math.max(chain.indexOf(own), 0)).find(node => matches(node, CONTROLS))
}

function* pointsIn(box) {
  const left = Math.max(box.left, 0),
    width = Math.min(box.right, innerWidth) - left
  const top = Math.max(box.top, 0),
    height = Math.min(box.bottom, innerHeight) - top
  if (width <= 0 || height <= 0) return
  for (const [x, y] of [
    [0.5, 0.5],
    [0.5, 0.15],
    [0.5, 0.85],
    [0.15, 0.5],
    [0.85, 0.5],
  ])
    yield [left + width * x, top + height * y]
}

// Yields each rectangle to aim into, with the rectangle of the element that it is part of.
function* areasOf({ node, own, labels }, part) {
  if (part) {
    const whole = boxOf(own),
      box = new DOMRect(whole.x + part.x, whole.y + part.y, part.width, part.height)
    return yield [box, box]
  }
  const boxes = [node, ...labels].flatMap(boxesOf)
  const firstText = textNodesIn(node).find(text => text.data.trim())
  const textAreas = firstText ? boxesOf(firstText).map(box => [box, boxes[0]]) : []
  // An item that holds a list of others is clicked on its own label.
  if (findAll(own, "ul, ol, [role=group], [role=menu]").length && matches(own, `li, ${CONTROLS}`)) yield* textAreas
  yield* boxes.map(box => [box, box])
  yield* textAreas
}

function findPoint(target, part) {
  let cover = null,
    secondBest = null
  for (const [area, box] of areasOf(target, part)) {
    for (const [x, y] of pointsIn(area)) {
      const top = elementAt(target.own, x, y)
      const hit = isDragged(top) ? target.own : top,
        inner = innerControl(target, hit)
      const spot = { x, y, left: box.left, top: box.top, width: box.width, height: box.height, view: view() }
      const role = attribute(target.own, "role")
      if (!standsFor(target, hit) || (inner && role && attribute(inner, "role") === role)) cover ??= hit
      else if (inner) secondBest ??= spot
      else return spot
    }
  }
  return secondBest ?? (cover ? { problem: "covered", ...describe(cover, target.own) } : { problem: "out of view" })
}

function scrollTo({ own, labels }, block) {
  const shown = [own, ...labels].find(each => call(each, "getClientRects").length) ?? get(own, "parentElement")
  if (shown) call(shown, "scrollIntoView", { block, inline: "center", behavior: "instant" })
}

let click = null

// The page may move between the aim, the press and the release. What then misses is blocked, so nothing else gets it.
function watchClick(target, spot) {
  click?.stop.abort()
  const { own } = target,
    aimed = boxOf(own),
    text = plain(shownText(own))
  const isUnseen = matches(elementAt(own, spot.x, spot.y), EMBEDDED)
  const watched = (click = { verdict: isUnseen ? "hit" : "lost", stop: new AbortController() })
  const hasMoved = () => ["x", "y", "width", "height"].some(side => Math.abs(boxOf(own)[side] - aimed[side]) >= 1)
  // In a closed shadow root, an event seems to be for the root's host.
  const reaches = event =>
    standsFor(target, event.composedPath()[0]) ||
    (rootOf(own) !== document && standsFor(target, elementAt(own, event.clientX, event.clientY)))
  let changesAtPress = 0,
    wasStillAtBlur = false

  function judgeRelease() {
    // A page may take the press as a choice, and remove the target. If it only drew it anew, the click is lost.
    if (!isConnected(own)) {
      const isRedrawn = text && plain(shownText(elementAt(document, spot.x, spot.y))) === text
      return isRedrawn ? "slipped" : "hit"
    }
    if (!hasMoved() && changeCount() > changesAtPress) return "hit"
    if (changeCount() === changesAtPress) return "missed"
    if (!boxesOf(own).length) return "hit"
    // A message that the field before it showed pushed it away, so the press itself has done nothing.
    return wasStillAtBlur ? "missed" : "slipped"
  }

  listen(["change", "blur"], watched.stop, () => {
    if (changeCount() === changesAtPress) wasStillAtBlur = !hasMoved()
  })
  listen([...PRESSES, ...RELEASES], watched.stop, event => {
    // Any other press is a person's.
    if (!event.isTrusted || Math.hypot(event.clientX - spot.x, event.clientY - spot.y) > 3) return
    if (watched.verdict === "lost") {
      watched.verdict = reaches(event) ? "pressed" : "missed"
      changesAtPress = changeCount()
    } else if (watched.verdict === "pressed" && event.type === "mousedown") {
      // What was under the pointer has been drawn anew since pointerdown, so no click will follow.
      if (!reaches(event) && standsFor(target, elementAt(own, spot.x, spot.y))) watched.verdict = "missed"
    } else if (watched.verdict === "pressed" && RELEASES.includes(event.type)) {
      watched.verdict = reaches(event) ? "hit" : judgeRelease()
    }
    if (watched.verdict === "missed" || (watched.verdict === "slipped" && event.type.endsWith("click"))) block(event)
  })
}

verbs.aim = async (target, { scroll, enabled, press, centre, part }) => {
  const { node, own, labels } = target
  if (!isConnected(node)) return { problem: "gone" }
  if (enabled && isDisabled(target)) return { problem: "disabled" }
  const visible = [own, ...labels].some(each => getComputedStyle(each).visibility === "visible")
  if (!visible || !(part || [node, ...labels].flatMap(boxesOf).length)) return { problem: "hidden" }
  if (centre) scrollTo(target, "center")
  let found = findPoint(target, part)
  for (const block of scroll ? ["center", "end", "start"] : []) {
    if (!found.problem) break
    scrollTo(target, block)
    // What the page does on scrolling must not count as an effect of the click.
    if (press) await nextFrame()
    found = findPoint(target, part)
  }
  if (press && !found.problem) {
    verbs.watchEffects(target, "pointer")
    watchClick(target, found)
  }
  return found
}

verbs.clickVerdict = () => {
  click?.stop.abort()
  return { verdict: click?.verdict, hasChanged: hasChanged() }
}

// Called on the element that holds a frame. Converts a point and box from that frame's coordinates to this one's.
verbs.outward = (target, spot) => {
  const { own } = target,
    box = boxOf(own),
    style = getComputedStyle(own)
  const scale = box.width / own.offsetWidth
  const left = box.left + (own.clientLeft + parseFloat(style.paddingLeft)) * scale
  const top = box.top + (own.clientTop + parseFloat(style.paddingTop)) * scale
  const x = left + spot.x * scale,
    y = top + spot.y * scale
  if (!(x >= 0 && y >= 0 && x < innerWidth && y < innerHeight)) return { problem: "out of view" }
  const hit = elementAt(own, x, y)
  if (!holds(own, hit)) return { problem: "covered", ...describe(hit, own) }
  return {
    x,
    y,
    left: left + spot.left * scale,
    top: top + spot.top * scale,
    width: spot.width * scale,
    height: spot.height * scale,
    view: view(),
  }
}

// With no doctype, a bare :hover matches only links.
verbs.hasPointer = () => matches(document.documentElement, ":root:hover")

// Returns where the wheel scrolls the page: the middle, unless only something elsewhere can scroll that way.
verbs.scrollingSpot = (_, isAcross) => {
  const [size, room, overflow] = isAcross
    ? ["scrollWidth", "clientWidth", "overflowX"]
    : ["scrollHeight", "clientHeight", "overflowY"]
  const overflows = element => element instanceof Element && get(element, size) > get(element, room) + 1
  const scrolls = element => overflows(element) && ["auto", "scroll"].includes(getComputedStyle(element)[overflow])
  const page = document.scrollingElement ?? document.documentElement
  const isLocked = [document.documentElement, document.body].some(
    each => each && getComputedStyle(each)[overflow] === "hidden",
  )
  const middle = { x: innerWidth / 2, y: innerHeight / 2, width: innerWidth, height: innerHeight }
  const hit = elementAt(page, middle.x, middle.y)
  if ((overflows(page) && !isLocked) || matches(hit, `canvas, ${EMBEDDED}`) || ancestry(hit).some(scrolls))
    return middle
  const spots = allRoots()
    .flatMap(root => findAll(root, "*"))
    .filter(scrolls)
    .map(each => findPoint(targetOf(each)))
  const largestFirst = (one, other) => other.width * other.height - one.width * one.height
  return spots.filter(spot => !spot.problem).sort(largestFirst)[0] ?? middle
}
