// The person's keyboard. Text goes through a hidden field, so that dead keys and input methods work.

const ON_A_MAC = /Mac|iP/.test(navigator.platform)
const KEY_NAMES = { " ": "space", "+": "plus", ContextMenu: "Menu" }
const UNSENT_KEYS = [
  "Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock", "NumLock", "Dead", "Process", "Unidentified",
]
// The key code of a key that an input method has taken.
const TAKEN_BY_INPUT_METHOD = 229
const LONGEST_TEXT = 10000

// A Mac's Command key does what Ctrl does in the box.
function modifiersOf(event) {
  const held = {
    ctrl: event.ctrlKey || (ON_A_MAC && event.metaKey),
    alt: event.altKey,
    shift: event.shiftKey,
    super: !ON_A_MAC && event.metaKey,
  }
  return Object.keys(held).filter(name => held[name])
}

// Returns a key's character in a shortcut. On a layout such as Russian, that is the Latin letter in its place.
function shortcutLetterOf(event) {
  const isOtherAlphabet = /^(?!\p{Script=Latin})\p{Letter}$/u.test(event.key)
  return (isOtherAlphabet && event.code.startsWith("Key") ? event.code.slice(3) : event.key).toLowerCase()
}

class Keys {
  // `listener` has onShortcut(event), which returns whether it has dealt with a key, and onLeave().
  constructor(field, preview, box, listener) {
    this.field = field
    this.preview = preview
    this.box = box
    this.listener = listener
    document.addEventListener("keydown", event => this.onKey(event))
    field.addEventListener("compositionend", () => this.sendField())
    field.addEventListener("input", event => {
      if (event.isComposing) preview.textContent = field.value
      else this.sendField()
    })
    // A phone's keyboard may send no key for Backspace.
    field.addEventListener("beforeinput", event => {
      if (event.inputType === "deleteContentBackward" && !field.value) box.send("ComboEvent", "BackSpace")
    })
  }

  get hasFocus() {
    return document.activeElement === this.field
  }

  focus() {
    if (!this.field.disabled) this.field.focus({ preventScroll: true })
  }

  // On a phone, the focus is what shows and hides the keyboard.
  toggle() {
    if (this.hasFocus) this.field.blur()
    else this.focus()
  }

  // The field takes nothing while the person is not driving, so no text is left over for a later takeover.
  setEnabled(enabled) {
    this.clear()
    if (!enabled) this.field.blur()
    this.field.disabled = !enabled
  }

  onKey(event) {
    const isOnAControl = event.target !== this.field && event.target !== document.body
    if (this.field.disabled || isOnAControl) return
    this.focus()
    if (event.isComposing || event.keyCode === TAKEN_BY_INPUT_METHOD) return
    if (this.listener.onShortcut(event) || UNSENT_KEYS.includes(event.key)) return
    const isCharacter = [...event.key].length === 1
    const hasAltGr = event.getModifierState("AltGraph") || (ON_A_MAC && event.altKey)
    const isCommand = event.ctrlKey || event.metaKey || event.altKey
    if (isCharacter && (hasAltGr || !isCommand)) return

    event.preventDefault()
    const name = KEY_NAMES[event.key] ?? (isCharacter ? shortcutLetterOf(event) : event.key)
    const combo = [...modifiersOf(event), name].join("+")
    if (combo === "shift+Escape") this.listener.onLeave()
    else this.press(combo)
  }

  press(combo) {
    this.finishWord()
    this.box.send("ComboEvent", combo)
  }

  type(text) {
    if (text.length > LONGEST_TEXT) toast(`nothing was typed, since a paste may have ${LONGEST_TEXT} characters`)
    else if (text) this.box.send("TypedEvent", text.replaceAll("\r\n", "\n"))
  }

  // Sends a word that is still being composed, before anything moves the box's focus away from where it belongs.
  finishWord() {
    if (!this.field.value) return
    // Losing the focus makes the input method let go of the word.
    this.field.blur()
    this.sendField()
    this.focus()
  }

  sendField() {
    this.type(this.field.value)
    this.clear()
  }

  clear() {
    this.field.value = ""
    this.preview.textContent = ""
  }
}
