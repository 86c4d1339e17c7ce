// A mouse or a touchpad over the picture.

const LEFT_BUTTON = 0x110
const RIGHT_BUTTON = 0x111
// evdev's codes, in the order of the bits of an event's `buttons`.
const BUTTON_CODES = [LEFT_BUTTON, RIGHT_BUTTON, 0x112, 0x113, 0x114]
const VERTICAL = 0
const HORIZONTAL = 1
const NOTCH_DISTANCE = 15
const PIXELS_A_NOTCH = 100
const LINES_A_NOTCH = 3

class Mouse {
  // `box` has send(...message), which does nothing unless the person is driving, and canPoint().
  constructor(picture, view, keyboard, box) {
    this.view = view
    this.keyboard = keyboard
    this.box = box
    // What the box has been told is down.
    this.buttons = 0
    this.modifiers = []
    this.pendingMotion = null
    this.partNotches = [0, 0]

    const listen = (kind, listener) => {
      picture.addEventListener(kind, event => {
        const isMouse = event.pointerType !== "touch" && event.pointerType !== "pen"
        if (isMouse && box.canPoint()) listener(event)
      }, { passive: false })
    }
    listen("pointerdown", event => {
      picture.setPointerCapture(event.pointerId)
      keyboard.finishWord()
      keyboard.focus()
      this.follow(event)
    })
    listen("pointermove", event => this.onMove(event))
    listen("pointerup", event => this.follow(event))
    listen("pointercancel", () => this.lift())
    listen("wheel", event => this.onWheel(event))
    for (const kind of ["keydown", "keyup"]) {
      addEventListener(kind, event => this.buttons && this.holdModifiers(modifiersOf(event)))
    }
    addEventListener("blur", () => this.lift())
  }

  // A second button comes as a move. A button that went down elsewhere, or before the takeover, does not count.
  onMove(event) {
    if (this.buttons && event.buttons !== this.buttons) {
      this.follow(event)
      return
    }
    if (!this.pendingMotion) requestAnimationFrame(() => this.pendingMotion && this.moveTo(this.pendingMotion))
    this.pendingMotion = event
  }

  onWheel(event) {
    event.preventDefault()
    this.moveTo(event)
    this.holdModifiers(modifiersOf(event))
    const unitsANotch = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? PIXELS_A_NOTCH : LINES_A_NOTCH
    for (const [axis, distance] of [[VERTICAL, event.deltaY], [HORIZONTAL, event.deltaX]]) {
      this.partNotches[axis] += distance / unitsANotch
      const notches = Math.trunc(this.partNotches[axis])
      this.partNotches[axis] -= notches
      if (notches) this.box.send("AxisEvent", axis, notches * NOTCH_DISTANCE, notches)
    }
    if (!this.buttons) this.holdModifiers([])
  }

  // Makes the box's pointer match the event. Modifiers stay down only for as long as a button does.
  follow(event) {
    this.moveTo(event)
    if (event.buttons) this.holdModifiers(modifiersOf(event))
    this.holdButtons(event.buttons)
    if (!event.buttons) this.holdModifiers([])
  }

  lift() {
    this.pendingMotion = null
    this.holdButtons(0)
    this.holdModifiers([])
  }

  moveTo(event) {
    this.pendingMotion = null
    this.box.send("MotionEvent", ...this.view.fractionsOf(event))
  }

  holdButtons(buttons) {
    BUTTON_CODES.forEach((code, index) => {
      const bit = 1 << index
      if ((buttons & bit) !== (this.buttons & bit)) this.box.send("ButtonEvent", code, Boolean(buttons & bit))
    })
    this.buttons = buttons
  }

  holdModifiers(modifiers) {
    if (modifiers.join() !== this.modifiers.join()) this.box.send("HeldEvent", modifiers)
    this.modifiers = modifiers
  }
}
