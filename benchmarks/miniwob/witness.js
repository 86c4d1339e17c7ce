// Logs the trusted events that the page gets, and judges actions by that log and by the page's state.
// It only listens: it sends no event and changes no element.
{
  const EVENTS = ["mousedown", "mouseup", "mousemove", "keydown"]
  // Pointer actions at coordinates go through the compositor, and reach the page a little after they return.
  const DELIVERY_MS = 1000
  const KEY_NAMES = { space: " " }

  let log = []
  let pointer = null
  // The element that the action is for, and how it stood before the action.
  let subject = null
  let before = null
  let destination = null
  let misnamed = false

  function note(event) {
    if (!event.isTrusted) return
    const entry = { type: event.type, path: event.composedPath(), x: event.clientX, y: event.clientY, key: event.key }
    if (event.type === "mouseup" && subject) entry.subjectWasGone = isGone(entry)
    if (event.type === "mousemove") pointer = entry
    log.push(entry)
  }
  for (const type of EVENTS) addEventListener(type, note, { capture: true, passive: true })

  const elementOf = node => (node.nodeType === Node.ELEMENT_NODE ? node : node.parentElement)
  const logged = type => log.filter(entry => entry.type === type)
  const plain = text => (text ?? "").toLowerCase().replace(/\s+/g, " ").replace(/[ :.]+$/, "").trim()
  const isAt = (entry, [x, y]) => entry && Math.abs(entry.x - x) < 1 && Math.abs(entry.y - y) < 1
  const reached = entry => entry && [subject, ...(subject.labels ?? [])].some(each => entry.path.includes(each))
  const control = () => subject.closest("label")?.control ?? subject

  // A page may answer the press itself by removing its target or ending the episode. The release cannot reach it then.
  function isGone(release) {
    return !subject.isConnected || release.path.includes(core.cover_div)
  }

  // Returns where the subject is in the page's layout, however its ancestors are scrolled.
  function place() {
    let { left, top } = subject.getBoundingClientRect()
    for (let each = subject.parentElement; each; each = each.parentElement) {
      left += each.scrollLeft
      top += each.scrollTop
    }
    return `${Math.round(left)},${Math.round(top)}`
  }

  // Returns whether the page itself gives the subject this name: as text, a label, an attribute, a class or a file.
  function isCalled(name) {
    const labels = [...(subject.labels ?? [])].map(label => label.textContent)
    const attributes = ["placeholder", "title", "alt", "aria-label"].map(each => subject.getAttribute(each))
    const ownTexts = [...subject.childNodes].map(child => child.textContent)
    const texts = [subject.innerText, subject.textContent, ...ownTexts, ...labels, ...attributes]
    if (texts.some(text => plain(text) === plain(name))) return true
    const markup = ["class", "id", "src"].map(each => subject.getAttribute(each)).join(" ")
    const words = plain(markup).split(/[^a-z0-9]+/)
    return plain(name).split(/[ -]/).every(word => words.includes(word))
  }

  function missedPress() {
    const press = logged("mousedown").at(-1)
    if (!press) return "the page got no press"
    if (!reached(press)) return `the press went to ${press.path[0].cloneNode().outerHTML.slice(0, 100)}`
  }

  // Each check returns what did not happen, or nothing.
  const checks = {
    click() {
      if (missedPress()) return missedPress()
      const release = logged("mouseup").at(-1)
      if (!release) return "the button was not released"
      if (!reached(release) && !release.subjectWasGone) return "the release went to another element"
    },

    hover() {
      if (!reached(pointer)) return "the pointer is not on the element"
    },

    fill({ text }) {
      if (control().value !== text) return `the field holds ${JSON.stringify(control().value)}`
    },

    type({ text }) {
      const keys = logged("keydown").filter(entry => reached(entry) && entry.key !== "Shift")
      const typed = keys.map(entry => (entry.key === "Enter" ? "\n" : entry.key)).join("")
      if (typed !== text) return `the element got the keys ${JSON.stringify(typed)}`
    },

    press({ keys }) {
      const presses = logged("keydown").filter(entry => !["Control", "Shift", "Alt"].includes(entry.key))
      const got = presses.map(entry => entry.key.toLowerCase()).join()
      const wanted = keys.map(combo => combo.split("+").at(-1).toLowerCase()).map(key => KEY_NAMES[key] ?? key)
      if (got !== wanted.join()) return `the page got the keys ${JSON.stringify(got)}`
      if (subject && !reached(presses[0])) return "the keys went to another element"
    },

    check() {
      if (!control().checked) return "the box is not ticked"
    },

    select({ options }) {
      const chosen = [...subject.selectedOptions].map(option => option.label).sort()
      if (chosen.join("\n") !== options.toSorted().join("\n")) return `the list has ${JSON.stringify(chosen)} chosen`
    },

    select_text({ text }) {
      const selection = getSelection()
      if (selection.toString().trim() !== text) return `the selection is ${JSON.stringify(selection.toString())}`
      if (!selection.getRangeAt(0).intersectsNode(subject)) return "the selection is in another element"
    },

    scroll({ direction, no_effect }) {
      const distance = subject.scrollTop - before.scrollTop
      if (no_effect) return distance === 0 ? null : "it scrolled, though no effect was reported"
      if (Math.sign(distance) !== (direction === "down" ? 1 : -1)) return `it scrolled by ${distance} pixels`
    },

    drag({ side, no_effect }) {
      if (missedPress()) return missedPress()
      if (!logged("mouseup").length) return "the button was not released"
      const changed = place() !== before.place || document.querySelectorAll("*").length !== before.elements
      if (no_effect) return changed ? "the page changed, though no effect was reported" : null
      if (!changed) return "nothing moved, and that was not reported"
      if (!side) return
      const item = subject.closest("li")
      const neighbour = side === "before" ? item.nextElementSibling : item.previousElementSibling
      if (!neighbour?.contains(destination)) return `the element is not just ${side} its destination`
    },

    click_at({ point }) {
      if (!isAt(logged("mousedown").at(-1), point)) return "no press arrived at that point"
      if (!isAt(logged("mouseup").at(-1), point)) return "no release arrived at that point"
    },

    move_to({ point }) {
      if (!isAt(pointer, point)) return "the pointer is not at that point"
    },

    hold_button({ down }) {
      if (!logged(down ? "mousedown" : "mouseup").length) return "the button's event did not arrive"
    },

    drag_along({ points }) {
      if (!isAt(logged("mousedown").at(-1), points[0])) return "no press arrived at the first point"
      if (!isAt(logged("mouseup").at(-1), points.at(-1))) return "no release arrived at the last point"
    },
  }
  const THROUGH_COMPOSITOR = ["click_at", "move_to", "hold_button", "drag_along"]

  window.witness = {
    begin(node, name) {
      log = []
      subject = node && elementOf(node)
      destination = null
      misnamed = Boolean(name) && !isCalled(name)
      if (!subject) return
      before = { place: place(), scrollTop: subject.scrollTop, elements: document.querySelectorAll("*").length }
    },

    noteDestination(node) {
      destination = elementOf(node)
    },

    async objection(kind, claim) {
      if (misnamed) return "the element that omabox chose does not have that name"
      const deadline = performance.now() + (THROUGH_COMPOSITOR.includes(kind) ? DELIVERY_MS : 0)
      while (checks[kind](claim) && performance.now() < deadline) await new Promise(requestAnimationFrame)
      return checks[kind](claim) ?? null
    },
  }
}
