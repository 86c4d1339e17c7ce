// Fingers and pens. One taps, scrolls or drags in the box; two zoom and pan the picture, and send nothing.

const LONG_PRESS = 500
const DOUBLE_TAP = 350
// In pixels of the page: how far a resting finger may wander, and how far apart the taps of a double tap may be.
const WANDER = 10
const DOUBLE_TAP_REACH = 20
// Chromium scrolls this far for each unit of a touchpad's distance, so that its pages follow the finger.
const PIXELS_A_SCROLL_UNIT = 12

function distanceBetween(first, second) {
  return Math.hypot(first.x - second.x, first.y - second.y)
}

function middleOf(first, second) {
  return { x: (first.x + second.x) / 2, y: (first.y + second.y) / 2 }
}

class Fingers {
  constructor(area, picture, view, keyboard, box) {
    this.picture = picture
    this.view = view
    this.keyboard = keyboard
    this.box = box
    // The place of each finger that is down, by its pointer's id.
    this.places = new Map()
    // One of "undecided", "scroll", "drag" and "view". The last only moves the picture.
    this.gesture = "view"
    this.start = null
    this.lastTap = null

    const listen = (kind, listener) => {
      area.addEventListener(kind, event => {
        if (event.pointerType !== "touch" && event.pointerType !== "pen") return
        if (kind !== "pointerdown" && !this.places.has(event.pointerId)) return
        listener(event, { x: event.clientX, y: event.clientY, time: event.timeStamp })
      })
    }
    listen("pointerdown", (event, place) => this.onDown(event, place))
    listen("pointermove", (event, place) => this.onMove(event, place))
    listen("pointerup", (event, place) => this.onUp(event, place))
    listen("pointercancel", event => {
      this.places.delete(event.pointerId)
      this.lift()
    })
    addEventListener("blur", () => this.lift())
  }

  onDown(event, place) {
    this.lift()
    this.places.set(event.pointerId, place)
    if (this.places.size > 1 || event.target !== this.picture || !this.box.canPoint()) return
    this.gesture = "undecided"
    this.start = place
    // The timer only shows that the press is long. The events' own times decide, since a busy page gets them late.
    this.cueTimer = setTimeout(() => this.picture.classList.add("pressed"), LONG_PRESS)
  }

  onMove(event, place) {
    const before = this.places.get(event.pointerId)
    if (this.gesture === "undecided") {
      if (distanceBetween(this.start, place) <= WANDER) return
      this.beginToMove(place)
    }
    this.places.set(event.pointerId, place)
    if (this.gesture === "drag") this.box.send("MotionEvent", ...this.view.fractionsOf(place))
    else if (this.gesture === "scroll") this.scroll(before, place)
    else this.moveView(before, place)
  }

  onUp(event, place) {
    this.places.delete(event.pointerId)
    if (this.gesture === "undecided") {
      if (place.time - this.start.time >= LONG_PRESS) this.click(this.start, RIGHT_BUTTON)
      else this.tap(place.time)
    }
    this.lift()
  }

  // Ends the gesture in the box. Fingers that are still down go on to move the picture.
  lift() {
    if (this.gesture === "drag") this.box.send("ButtonEvent", LEFT_BUTTON, false)
    this.gesture = "view"
    clearTimeout(this.cueTimer)
    this.picture.classList.remove("pressed")
  }

  beginToMove(place) {
    clearTimeout(this.cueTimer)
    this.pointAt(this.start)
    this.gesture = place.time - this.start.time >= LONG_PRESS ? "drag" : "scroll"
    if (this.gesture === "drag") this.box.send("ButtonEvent", LEFT_BUTTON, true)
  }

  scroll(from, to) {
    for (const [axis, pixels] of [[VERTICAL, from.y - to.y], [HORIZONTAL, from.x - to.x]]) {
      if (pixels) this.box.send("AxisEvent", axis, pixels / this.view.scale / PIXELS_A_SCROLL_UNIT, 0)
    }
  }

  moveView(from, to) {
    const other = [...this.places.values()].find(place => place !== to)
    if (!other) {
      this.view.move(from, to)
      return
    }
    const factor = Math.max(distanceBetween(to, other), 1) / Math.max(distanceBetween(from, other), 1)
    this.view.move(middleOf(from, other), middleOf(to, other), factor)
  }

  // An app counts two clicks as a double click only if they are in one place, which two taps never are.
  tap(time) {
    const last = this.lastTap
    const isSecond = last && this.start.time - last.time < DOUBLE_TAP
    const place = isSecond && distanceBetween(last, this.start) < DOUBLE_TAP_REACH ? last : this.start
    this.click(place, LEFT_BUTTON)
    this.lastTap = { ...place, time }
  }

  click(place, button) {
    this.pointAt(place)
    this.box.send("ButtonEvent", button, true)
    this.box.send("ButtonEvent", button, false)
  }

  pointAt(place) {
    this.keyboard.finishWord()
    this.view.noteTouch(place)
    this.box.send("TouchEvent", ...this.view.fractionsOf(place))
  }
}
