// Runs on an element or a text node, in an isolated world. `verb` names one of the functions in `verbs`, at the end.
function (verb, ...args) {
  const node = this
  const own = node.nodeType === Node.ELEMENT_NODE ? node : node.parentElement ?? node.getRootNode().host ?? document.body
  // Acting on a label acts on its control.
  const control = own.closest("input,select,textarea,button,a[href],label")?.control ?? own
  const PRESSES = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"]

  const above = each => each.assignedSlot ?? each.parentNode ?? each.host
  const ancestry = start => {
    const chain = []
    for (let each = start; each; each = above(each)) chain.push(each)
    return chain
  }
  const labels = [...(own.labels ?? [])]

  function holds(outer, hit) {
    const chain = ancestry(hit)
    const slots = [...outer.querySelectorAll("slot")]
    const slotted = slots.flatMap(slot => slot.assignedNodes({ flatten: true }))
    return chain.includes(outer) || slotted.some(each => chain.includes(each) || (!each.tagName && hit === each.parentNode))
  }

  // Returns the element that would intercept a click at this point, or null if the click would reach the target.
  function obstacle(x, y) {
    const hit = own.getRootNode().elementFromPoint(x, y) ?? document.documentElement
    // A link in a label would take the click for itself.
    const byLabel = labels.some(label => holds(label, hit) && !label.contains(hit.closest("a[href],button")))
    return holds(own, hit) || byLabel || hit === control ? null : hit
  }

  function describe(hit) {
    const cover = ancestry(hit).find(each => each.innerText?.trim() && !each.contains(own)) ?? hit
    const text = (cover.ariaLabel || (cover.contains(own) ? "" : cover.innerText) || "").replace(/\s+/g, " ").trim()
    const tag = cover.localName
    if (cover.id) return { tag: `${tag}#${cover.id}`, text }
    return { tag: cover.classList[0] ? `${tag}.${cover.classList[0]}` : tag, text }
  }

  function boxes(of) {
    const contents = document.createRange()
    contents.selectNodeContents(of)
    const sized = list => [...list].filter(box => box.width >= 1 && box.height >= 1)
    const found = sized(of.getClientRects?.() ?? [])
    return found.length ? found : sized(contents.getClientRects())
  }

  function* points(box) {
    const left = Math.max(box.left, 0), width = Math.min(box.right, innerWidth) - left
    const top = Math.max(box.top, 0), height = Math.min(box.bottom, innerHeight) - top
    if (width <= 0 || height <= 0) return
    for (const [x, y] of [[.5, .5], [.5, .15], [.5, .85], [.15, .5], [.85, .5]]) yield [left + width * x, top + height * y]
  }

  function isDisabled() {
    return control.matches(":disabled") || ancestry(own).some(each => each.matches?.("button:disabled,[aria-disabled=true]"))
  }

  function findClickPoint() {
    let cover = null
    for (const box of [node, ...labels].flatMap(boxes)) {
      for (const [x, y] of points(box)) {
        const other = obstacle(x, y)
        if (!other) return { x, y, left: box.left, top: box.top, width: box.width, height: box.height }
        cover ??= other
      }
    }
    return cover ? { problem: "covered", ...describe(cover) } : { problem: "out of view" }
  }

  function scrollTo(block) {
    const shown = [own, ...labels].find(each => each.getClientRects().length) ?? own.parentElement
    shown?.scrollIntoView({ block, inline: "center", behavior: "instant" })
  }

  // The page may move between aiming and pressing. A press that then misses is blocked, so nothing else gets it.
  function watchPress() {
    globalThis.press?.stop.abort()
    const press = (globalThis.press = { verdict: "none", stop: new AbortController() })
    const judge = event => {
      if (!event.isTrusted) return
      if (press.verdict === "none") press.verdict = obstacle(event.clientX, event.clientY) ? "missed" : "hit"
      if (press.verdict !== "missed") return
      event.preventDefault()
      event.stopImmediatePropagation()
    }
    const signal = AbortSignal.any([press.stop.signal, AbortSignal.timeout(2000)])
    for (const kind of PRESSES) addEventListener(kind, judge, { capture: true, signal })
  }

  function dispatchChange() {
    control.dispatchEvent(new Event("input", { bubbles: true, composed: true }))
    control.dispatchEvent(new Event("change", { bubbles: true }))
  }

  function field() {
    const typed = "input:not([type=checkbox],[type=radio],[type=file],[type=button],[type=submit],[type=reset],[type=image]),textarea"
    if (control.matches(typed) || control.isContentEditable) return control
    return (own.shadowRoot ?? own).querySelector(`${typed},[contenteditable]`)
  }

  const verbs = {
    aim({ scroll, enabled, press, centre }) {
      if (!node.isConnected) return { problem: "gone" }
      if (enabled && isDisabled()) return { problem: "disabled" }
      const visible = [own, ...labels].some(each => getComputedStyle(each).visibility === "visible")
      if (!visible || ![node, ...labels].flatMap(boxes).length) return { problem: "hidden" }
      if (centre) scrollTo("center")
      let found = findClickPoint()
      for (const block of scroll ? ["center", "end", "start"] : []) {
        if (!found.problem) break
        scrollTo(block)
        found = findClickPoint()
      }
      if (press && !found.problem) watchPress()
      return found
    },

    // Called on the element that holds a frame. Converts a point and box from that frame's coordinates to this one's.
    outward(spot) {
      const box = own.getBoundingClientRect(), style = getComputedStyle(own)
      const scale = box.width / own.offsetWidth
      const left = box.left + (own.clientLeft + parseFloat(style.paddingLeft)) * scale
      const top = box.top + (own.clientTop + parseFloat(style.paddingTop)) * scale
      const x = left + spot.x * scale, y = top + spot.y * scale
      if (x < 0 || y < 0 || x >= innerWidth || y >= innerHeight) return { problem: "out of view" }
      const other = obstacle(x, y)
      if (other) return { problem: "covered", ...describe(other) }
      return { x, y, left: left + spot.left * scale, top: top + spot.top * scale, width: spot.width * scale, height: spot.height * scale }
    },

    isHovered: () => [own, ...labels].some(each => each.matches(":hover")),

    pressVerdict() {
      globalThis.press?.stop.abort()
      return globalThis.press?.verdict
    },

    facts() {
      const checked = ["checkbox", "radio"].includes(control.type) ? control.checked : null
      const marked = own.closest("[aria-checked],[aria-pressed]")
      return {
        connected: node.isConnected,
        tag: own.closest("select") ? "select" : control.localName,
        type: control.type ?? own.role,
        multiple: Boolean(control.multiple),
        checked: checked ?? (marked && (marked.ariaChecked ?? marked.ariaPressed) === "true"),
      }
    },

    focus(atEnd) {
      const target = field() ?? control
      const hadIt = target.getRootNode().activeElement === target
      target.focus()
      if (atEnd && !hadIt && target.selectionStart != null) target.selectionStart = target.selectionEnd = target.value.length
      return target.matches(":focus-within") || target.isContentEditable
    },

    // Selects the field's text, to be typed over. Input types that take no typing, such as date, are set directly.
    beginFill(text) {
      const target = field()
      if (!target) return { problem: "not a field" }
      target.focus()
      if (target.readOnly || target.ariaReadOnly === "true") return { problem: "read-only" }
      if (["date", "time", "datetime-local", "month", "week", "color", "range"].includes(target.type)) {
        const trial = target.cloneNode()
        trial.value = text
        if (trial.value !== text.toLowerCase() && trial.value !== text) return { refused: target.type }
        target.value = text
        dispatchChange()
        return { done: true }
      }
      if (target.type === "number" && isNaN(Number(text))) return { refused: "number" }
      if (!target.matches(":focus-within") && !target.isContentEditable) return { problem: "not taking the focus" }
      if (target.select) target.select()
      else getSelection().selectAllChildren(target)
      return {}
    },

    value() {
      const target = control.matches("select") ? control : field()
      if (!target || !node.isConnected) return null
      return { text: target.selectedOptions?.[0]?.label ?? target.value ?? target.innerText, password: target.type === "password" }
    },

    select(wanted) {
      const list = own.closest("select") ?? control, options = [...list.options]
      const plain = text => text.replace(/\s+/g, " ").trim()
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
      list.focus()
      list.selectedIndex = -1
      for (const option of chosen) option.selected = true
      dispatchChange()
      return {}
    },

    control: () => control,
  }
  return verbs[verb](...args)
}
