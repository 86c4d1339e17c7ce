// The person's clipboard and the box's. Text crosses between them only on a key or a button that asks for it.

// A change of the box's clipboard counts as the result of a copy key for this long after the key.
const LONGEST_COPY = 5000

class Clipboards {
  constructor(keyboard, box) {
    this.keyboard = keyboard
    this.box = box
    // Whether the person's last copy was made in the box. Once they leave the page, they may have made another.
    this.lastCopyWasInBox = false
    this.copyKeyTime = -Infinity
    this.copiedOut = null
    this.wasAskedByButton = false
    this.superIsDown = false

    for (const kind of ["blur", "focus"]) {
      addEventListener(kind, () => {
        this.lastCopyWasInBox = false
        this.superIsDown = false
      })
    }
    addEventListener("keyup", event => {
      if (event.key === "Meta") this.superIsDown = false
    })
    keyboard.field.addEventListener("paste", event => {
      event.preventDefault()
      this.paste(event.clipboardData.getData("text/plain"))
    })
    part("paste").addEventListener("click", () => this.pasteByButton())
    part("copy").addEventListener("click", () => {
      this.wasAskedByButton = true
      box.send("CopyOut")
    })
    part("paste-send").addEventListener("click", () => {
      const text = part("paste-text").value
      this.close(part("paste-dialog"))
      this.type(text)
    })
    for (const dialog of document.querySelectorAll("dialog")) {
      dialog.querySelector(".close").addEventListener("click", () => this.close(dialog))
      dialog.addEventListener("cancel", () => this.close(dialog))
    }
  }

  // Returns whether the key needs nothing more from the keyboard.
  onShortcut(event) {
    // Omarchy turns SUPER+C into Ctrl+C on its way to the browser, so the SUPER key itself is followed.
    if (event.key === "Meta" || event.key === "Control") this.superIsDown = event.key === "Meta"
    const key = shortcutLetterOf(event)
    const isShortcut = (event.ctrlKey || event.metaKey) && !event.altKey
    const isWithSuper = (event.metaKey || this.superIsDown) && !(event.metaKey && (event.ctrlKey || event.shiftKey))

    if ((isShortcut && (key === "c" || key === "x")) || (event.ctrlKey && key === "insert")) {
      this.lastCopyWasInBox = true
      this.copyKeyTime = Date.now()
      return isWithSuper && key === "c" && this.pressInBox(event, "copy")
    }
    // With Ctrl as well, SUPER+V is some other bind of the box's.
    const isPaste = (isShortcut && key === "v" && !(event.ctrlKey && event.metaKey))
      || (event.shiftKey && key === "insert")
    if (!isPaste) return false
    const browserWillPaste = ON_A_MAC ? event.metaKey : !event.metaKey
    if (this.lastCopyWasInBox || !browserWillPaste) this.pressInBox(event, "paste")
    return true
  }

  pressInBox(event, verb) {
    event.preventDefault()
    this.box.send("ClipboardKeyEvent", verb)
    return true
  }

  paste(text) {
    // The box still has what came from it, with any formatting.
    if (text === this.copiedOut) this.box.send("ClipboardKeyEvent", "paste")
    else this.type(text)
  }

  // The person's text is typed, and never put on the box's clipboard, where the agent could read it later.
  type(text) {
    if (!text) toast("there is no text to paste")
    this.keyboard.finishWord()
    this.keyboard.type(text)
  }

  async pasteByButton() {
    try {
      this.type(await navigator.clipboard.readText())
    } catch {
      part("paste-dialog").showModal()
    }
  }

  onCopyInBox() {
    this.lastCopyWasInBox = true
    this.copiedOut = null
    if (Date.now() - this.copyKeyTime > LONGEST_COPY) return
    this.wasAskedByButton = false
    this.box.send("CopyOut")
  }

  async onTextFromBox(text) {
    try {
      await navigator.clipboard.writeText(text)
      this.copiedOut = text
      toast("copied to your clipboard", { isProblem: false })
    } catch {
      // After a key, the copy in the box has worked, and a dialog would be in the way.
      if (!this.wasAskedByButton) return
      part("copy-text").value = text
      part("copy-dialog").showModal()
      part("copy-text").select()
    }
  }

  // The agent may change the box's clipboard before the next takeover.
  forget() {
    this.lastCopyWasInBox = false
    this.copiedOut = null
    for (const dialog of document.querySelectorAll("dialog[open]")) this.close(dialog)
  }

  close(dialog) {
    dialog.querySelector("textarea").value = ""
    dialog.close()
    // Chromium gives the focus back without the caret, and so takes no text until the field is focused anew.
    if (this.keyboard.hasFocus) {
      this.keyboard.field.blur()
      this.keyboard.focus()
    }
  }
}
