// Where the picture is on the page: fitted to the space that it has, or zoomed and panned.

// In pixels of the page for each of the box's.
const LARGEST_FIT = 1.5
const LARGEST_ZOOM = 3
// How far from the edge the last touch is kept, when a phone's keyboard takes part of the space.
const TOUCH_MARGIN = 48

function clamp(value, lowest, highest) {
  return Math.min(Math.max(value, lowest), highest)
}

class View {
  constructor(area, stage, fitButton) {
    this.area = area
    this.stage = stage
    this.fitButton = fitButton
    this.size = { width: 1280, height: 720 }
    // This is null while the picture is fitted.
    this.zoom = null
    this.left = 0
    this.top = 0
    this.lastTouch = null
    fitButton.addEventListener("click", () => this.fit())
    new ResizeObserver(() => this.keepLastTouchInSight()).observe(area)
  }

  get fittedScale() {
    const { clientWidth, clientHeight } = this.area
    return Math.min(clientWidth / this.size.width, clientHeight / this.size.height, LARGEST_FIT)
  }

  get scale() {
    return Math.max(this.zoom ?? 0, this.fittedScale)
  }

  setSize(width, height) {
    if (width === this.size.width && height === this.size.height) return
    this.size = { width, height }
    this.fit()
  }

  fit() {
    this.zoom = null
    this.place()
  }

  // Returns a point of the page as fractions of the box's screen. A point beside the picture goes to its edge.
  fractionsOf({ x, y }) {
    const { left, top, width, height } = this.stage.getBoundingClientRect()
    return [(x - left) / width, (y - top) / height].map(fraction => clamp(fraction, 0, 0.99999))
  }

  // Zooms by a factor, and moves what was at the point `from` of the page to the point `to`.
  move(from, to, factor = 1) {
    const area = this.area.getBoundingClientRect()
    const before = this.scale
    const after = clamp(before * factor, this.fittedScale, LARGEST_ZOOM)
    this.left = to.x - area.left - ((from.x - area.left - this.left) * after) / before
    this.top = to.y - area.top - ((from.y - area.top - this.top) * after) / before
    this.zoom = after > this.fittedScale ? after : null
    this.lastTouch = null
    this.place()
  }

  noteTouch(point) {
    this.lastTouch = this.fractionsOf(point)
  }

  keepLastTouchInSight() {
    if (this.lastTouch) {
      const x = this.lastTouch[0] * this.size.width * this.scale
      const y = this.lastTouch[1] * this.size.height * this.scale
      this.left = clamp(this.left + x, TOUCH_MARGIN, this.area.clientWidth - TOUCH_MARGIN) - x
      this.top = clamp(this.top + y, TOUCH_MARGIN, this.area.clientHeight - TOUCH_MARGIN) - y
    }
    this.place()
  }

  place() {
    // A picture that is smaller than its space is centred, and a larger one leaves no gap.
    const settled = (offset, spare) => (spare >= 0 ? spare / 2 : clamp(offset, spare, 0))
    const width = this.size.width * this.scale
    const height = this.size.height * this.scale
    this.left = settled(this.left, this.area.clientWidth - width)
    this.top = settled(this.top, this.area.clientHeight - height)
    for (const [name, pixels] of Object.entries({ left: this.left, top: this.top, width, height })) {
      this.stage.style[name] = `${pixels}px`
    }
    this.fitButton.hidden = this.scale === this.fittedScale
  }
}
