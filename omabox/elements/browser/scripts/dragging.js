// Following a drag, and telling what came of it. The target of each verb here is the element that is dragged.

let drag = null

// Returns the item of a list that an element is part of: the widest box around it that does not hold `other`.
const itemOf = (element, other) =>
  ancestry(element).findLast(node => node instanceof Element && !holds(node, other)) ?? element

const wordsAround = element =>
  (get(rootOf(element), "textContent") ?? document.documentElement.textContent).replace(/\s+/g, "")

// A drag that is abandoned changes the page too, for a moment. So only the result is compared.
function arrangement(source, destination) {
  const { x, y, width, height } = boxOf(source),
    frame = boxOf(document.documentElement)
  const place = [x - frame.x, y - frame.y, width, height].map(Math.round)
  const around = [get(source, "parentNode"), get(source, "previousElementSibling"), wordsAround(source)]
  return [...place, ...around, attribute(destination, "class"), get(destination, "childElementCount")]
}

const siblingsOf = element => [...(get(get(element, "parentNode"), "children") ?? [])]
const isInFlow = element => !["absolute", "fixed"].includes(getComputedStyle(element).position)

// There is no `other` if the destination is in another frame.
verbs.watchDrag = ({ own }, other = null) => {
  drag?.stop.abort()
  const destination = other ? targetOf(other).own : own
  const watched = (drag = { destination, before: arrangement(own, destination), stop: new AbortController() })
  watched.item = itemOf(own, destination)
  watched.anchor = itemOf(destination, own)
  watched.siblings = siblingsOf(watched.anchor).filter(isInFlow)
  watched.text = shownText(own)
  listen(["drop", "input"], watched.stop, () => (watched.wasTaken = true))
}

// What is dragged never counts as covering its destination.
const isDragged = element =>
  Boolean(drag) && !drag.stop.signal.aborted && drag.item !== drag.anchor && holds(drag.item, element)

// Returns whether the item or its placeholder is on that side of the destination, or null if the list is as it was.
verbs.isOnSide = (_, side) => {
  const { item, anchor, siblings } = drag
  const now = siblingsOf(anchor).filter(isInFlow)
  const neighbour = now[now.indexOf(anchor) + (side === "before" ? -1 : 1)]
  if (neighbour && (neighbour === item || !siblings.includes(neighbour))) return true
  return areSame(now, siblings) ? null : false
}

verbs.dragResult = (target, side) => {
  const { own } = target,
    { destination, before, anchor, text, wasTaken } = drag
  const moved = Boolean(wasTaken) || !areSame(before, arrangement(own, destination))
  // A page may draw its list anew, or keep the elements and give them other texts.
  const canTell = side && destination !== own && isConnected(own) && isConnected(anchor) && shownText(own) === text
  return { moved, missed: Boolean(canTell) && isInFlow(anchor) && !verbs.isOnSide(target, side) }
}

verbs.isInARow = () => {
  const { anchor, siblings } = drag,
    { top, bottom } = boxOf(anchor)
  return siblings.some(
    each => each !== anchor && boxOf(each).top < bottom - 2 && boxOf(each).bottom > top + 2 && isInFlow(each),
  )
}
