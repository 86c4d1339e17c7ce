// Lists the shell's windows and the items in them that show something or take input. The server names them.

const MAX_DEPTH = 200
const ids = new Map()
const objects = new Map()
let lastId = 0

function idOf(object) {
  if (!ids.has(object)) {
    ids.set(object, ++lastId)
    objects.set(lastId, object)
  }
  return ids.get(object)
}

function objectOf(id) {
  const object = objects.get(id)
  return isAlive(object) ? object : null
}

function isAlive(object) {
  return !!object && object.objectName !== undefined
}

function forgetTheDestroyed() {
  for (const [id, object] of Array.from(objects)) {
    if (!isAlive(object)) {
      objects.delete(id)
      ids.delete(object)
    }
  }
}

const isItem = object => typeof object.mapToItem === "function"
const isWindow = object => object.backingWindowVisible !== undefined
const textOf = value => (typeof value === "string" ? value : "")

function listOf(value) {
  try {
    return (value && value.length !== undefined ? Array.from(value) : [value]).filter(isAlive)
  } catch (error) {
    // Some of Quickshell's lists can only be added to.
    return []
  }
}

function topOf(item) {
  while (item.parent) item = item.parent
  return item
}

// Omarchy's panels give `contentItem` another meaning: the list of what is in their card.
function rootItemOf(window) {
  const item = [...listOf(window.contentItem), ...listOf(window.data)].find(isItem)
  return item ? topOf(item) : null
}

// What an object holds besides its child items, which may lead to more windows.
function resourcesOf(object) {
  if (isItem(object)) return [...listOf(object.resources), ...listOf(object.item).filter(each => !isItem(each))]
  const loaded = object.loading === undefined || object.active ? listOf(object.item) : []
  return [...listOf(object.instances), ...loaded, ...listOf(object.data), ...listOf(object.children)]
}

function rectOf(item) {
  const rect = item.mapToItem(null, 0, 0, item.width, item.height)
  return [rect.x, rect.y, rect.x + rect.width, rect.y + rect.height]
}

function overlap(one, other) {
  if (!one || !other) return null
  const shared = [0, 1, 2, 3].map(edge => (edge < 2 ? Math.max : Math.min)(one[edge], other[edge]))
  return shared[2] - shared[0] >= 1 && shared[3] - shared[1] >= 1 ? shared : null
}

const takesClicks = item => item instanceof MouseArea && item.enabled && item.acceptedButtons !== Qt.NoButton
const isControl = item => typeof item.clicked === "function" && item.down !== undefined
const isField = item => item instanceof TextInput || (item instanceof TextEdit && !item.readOnly)
const hasTapHandler = item => listOf(item.resources).some(each => each instanceof TapHandler && each.enabled)
const isFlickable = item => item instanceof Flickable

// Returns the mouse area that covers most of an item, and so makes a button of it.
function mouseAreaOf(item) {
  const covers = child => child.width * child.height >= 0.8 * item.width * item.height
  return listOf(item.children).find(child => child instanceof MouseArea && child.visible && covers(child)
    && child.acceptedButtons !== Qt.NoButton && !child.propagateComposedEvents && (child.enabled || !item.enabled))
}

function kindOf(item) {
  if (textOf(item.moduleName) && (item.activeItem !== undefined || item.entry !== undefined)) return "plugin"
  if (isField(item)) return "field"
  if (item instanceof Text || item instanceof TextEdit) return item.text ? "text" : null
  if (typeof item.value === "number" && typeof (item.maximum ?? item.to) === "number") return "range"
  if (item.options !== undefined && item.popupOpen !== undefined) return "choice"
  const isLoneArea = takesClicks(item) && !item.propagateComposedEvents && mouseAreaOf(item.parent) !== item
  if (isControl(item) || hasTapHandler(item) || mouseAreaOf(item) || isLoneArea) return "area"
  if (item instanceof Image) return String(item.source) ? "image" : null
  return isFlickable(item) && item.contentHeight > item.height + 1 ? "scroller" : null
}

function tooltipOf(item) {
  const popup = listOf(item.resources).find(each => each.timeout !== undefined && each.delay !== undefined)
  return textOf(item.tooltipText) || textOf(popup && popup.text)
}

function factsOf(item, kind) {
  const facts = { objectName: item.objectName, enabled: item.enabled }
  if (kind === "plugin") return Object.assign(facts, { text: item.moduleName })
  if (kind === "image") return Object.assign(facts, { text: String(item.source).slice(0, 300) })
  if (kind === "text") {
    const mayBeMarkup = item.textFormat !== Text.PlainText
    return Object.assign(facts, { text: item.text, mayBeMarkup })
  }
  Object.assign(facts, { label: item.Accessible.name || textOf(item.label), tooltip: tooltipOf(item) })
  if (kind === "field") {
    const isPassword = item.echoMode !== undefined && item.echoMode !== TextInput.Normal
    const value = isPassword ? "*".repeat(Math.min(item.text.length, 1)) : item.text
    return Object.assign(facts, { value, isPassword, text: textOf(item.placeholderText), focused: item.activeFocus })
  }
  if (kind === "range") {
    const invites = !!mouseAreaOf(item) || typeof item.moved === "function"
    return Object.assign(facts, { value: String(Math.round(item.value * 1000) / 1000), invites })
  }
  const area = mouseAreaOf(item) || item
  return Object.assign(facts, {
    checked: typeof item.checked === "boolean" && item.checkable !== false ? item.checked : null,
    selected: item.selected === true || item.current === true,
    invites: area.cursorShape === Qt.PointingHandCursor || isControl(item)
  })
}

function paints(item) {
  return item instanceof Text || item instanceof Image || isField(item) || (item instanceof Rectangle && item.color.a > 0)
}

// One reading. `view` is what the ancestors leave on show, and is null for an item that is scrolled away.
class Walk {
  constructor() {
    this.seen = new Set()
    this.painted = []
    this.closedWindows = 0
  }

  visit(object, view, isShown, depth) {
    if (this.seen.has(object) || depth > MAX_DEPTH) return []
    this.seen.add(object)
    if (isWindow(object)) return this.window(object, depth)
    if (isItem(object)) return this.item(object, view, isShown, depth)
    return this.each(resourcesOf(object).filter(each => !isItem(each) || !each.parent), null, false, depth)
  }

  each(objects, view, isShown, depth) {
    return [].concat(...objects.map(object => this.visit(object, view, isShown, depth + 1)))
  }

  item(item, view, isParentShown, depth) {
    const isShown = isParentShown && item.visible && item.opacity > 0
    const whole = isShown ? rectOf(item) : null, rect = overlap(whole, view)
    const closedBefore = this.closedWindows
    const inside = [...listOf(item.children), ...resourcesOf(item)]
    const children = this.each(inside, item.clip ? rect : view, isShown && !(item.clip && !overlap(whole, whole)), depth)
    const hasSize = isShown && item.width > 0 && item.height > 0
    const kind = isShown || (isParentShown && textOf(item.moduleName)) ? kindOf(item) : null
    if (rect && paints(item)) this.painted.push(rect)
    if (!kind || !(hasSize || kind === "plugin")) return children
    const hasPanel = this.closedWindows > closedBefore
    return [Object.assign({ id: idOf(item), kind, rect, hasSize, hasPanel, children }, factsOf(item, kind))]
  }

  window(window, depth) {
    const root = window.backingWindowVisible ? rootItemOf(window) : null
    if (!root) {
      this.closedWindows += 1
      return []
    }
    const outer = this.painted, whole = [0, 0, window.width, window.height]
    this.painted = []
    const children = [...this.visit(root, whole, true, depth + 1), ...this.each(resourcesOf(window), null, false, depth)]
    // A panel's window is as large as its screen, and may have a veil over all of that.
    const parts = this.painted.filter(rect => (rect[2] - rect[0]) * (rect[3] - rect[1]) < 0.95 * whole[2] * whole[3])
    const fillsTheScreen = window.screen && window.width * window.height > 0.8 * window.screen.width * window.screen.height
    const bounds = [0, 1, 2, 3].map(edge => (edge < 2 ? Math.min : Math.max)(...parts.map(rect => rect[edge])))
    this.painted = outer
    const place = {
      layer: window.exclusionMode !== undefined ? window.WlrLayershell.namespace : null,
      // A popup may have a title of its author's making.
      title: window.minimumSize !== undefined ? window.title : null,
      screen: window.screen ? window.screen.name : "",
      size: [window.width, window.height]
    }
    return [{ id: idOf(window), kind: "window", rect: fillsTheScreen && parts.length ? bounds : whole, place, children }]
  }
}

function read(shell) {
  forgetTheDestroyed()
  const walk = new Walk()
  const found = walk.each([...listOf(shell.bar), ...resourcesOf(shell)], null, false, 0)
  for (const id of Object.keys(shell.pluginRegistry ? shell.pluginRegistry.installedPlugins : {})) {
    const loader = shell.panelLoaders[id]
    const children = walk.each([...listOf(shell.serviceFor(id)), ...listOf(loader && loader.item)], null, false, 0)
    if (children.length) found.push({ id: idOf(loader || shell.serviceFor(id)), kind: "plugin", text: id, children })
  }
  return found
}
