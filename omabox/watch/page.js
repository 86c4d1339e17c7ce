// The live page: its state, which follows from what the server has said, and the wiring between its parts.

function screenInAddress() {
  return /^#\d$/.test(location.hash) ? Number(location.hash.slice(1)) : 0
}

class LivePage {
  constructor() {
    this.state = "connecting"
    // The server's last status.
    this.news = null
    // Once the server has said that the page is to stop, this is why.
    this.whyEnded = null
    this.isReleasing = false
    // The screen that the person chose, the one whose frames are arriving, and the one on the canvas.
    this.chosenScreen = screenInAddress()
    this.arrivingScreen = null
    this.drawnScreen = null
    this.drawing = Promise.resolve()

    // All input passes through here.
    const box = {
      send: (...message) => this.state === "driving" && this.connection.send(...message),
      canPoint: () => this.state === "driving" && this.hasPicture,
    }
    this.view = new View(part("area"), part("stage"), part("fit"))
    this.keyboard = new Keys(part("keys"), part("word"), box, {
      onShortcut: event => this.clipboards.onShortcut(event),
      onLeave: () => part(part("release").disabled ? "take" : "release").focus(),
    })
    this.clipboards = new Clipboards(this.keyboard, box)
    this.mouse = new Mouse(part("screen"), this.view, this.keyboard, box)
    this.fingers = new Fingers(part("area"), part("screen"), this.view, this.keyboard, box)
    this.connection = new Connection(location.origin.replace("http", "ws") + location.pathname, this)
    this.wireButtons()
    this.wireWindow()
  }

  get hasPicture() {
    return this.drawnScreen === this.chosenScreen
  }

  wireButtons() {
    part("take").addEventListener("click", () => this.connection.send("TakeOver"))
    part("release").addEventListener("click", () => {
      this.keyboard.finishWord()
      this.isReleasing = true
      this.onChange()
      this.connection.send("GiveBack")
    })
    part("keyboard").addEventListener("click", () => this.keyboard.toggle())
    for (const button of document.querySelectorAll("[data-key]")) {
      button.addEventListener("click", () => this.keyboard.press(button.dataset.key))
    }
    part("full").hidden = !document.fullscreenEnabled
    part("full").addEventListener("click", () => {
      if (document.fullscreenElement) document.exitFullscreen()
      else document.documentElement.requestFullscreen()
    })
  }

  wireWindow() {
    addEventListener("hashchange", () => this.showScreen(screenInAddress()))
    // A press leaves the focus where it is, so that keys still go to the box and a phone's keyboard stays open.
    addEventListener("mousedown", event => {
      if (!event.target.closest("dialog, #request")) event.preventDefault()
    })
    // The middle button would paste the person's own selection, and the back button would leave the page.
    for (const kind of ["mouseup", "auxclick"]) {
      addEventListener(kind, event => {
        if (this.state === "driving" && !event.target.closest("dialog")) event.preventDefault()
      })
    }
    part("area").addEventListener("contextmenu", event => this.state === "driving" && event.preventDefault())
    // Safari lays its keyboard over the page, where others make the page shorter.
    visualViewport.addEventListener("resize", () => {
      document.body.style.maxHeight = `${visualViewport.height * visualViewport.scale}px`
    })
  }

  currentState() {
    if (this.whyEnded) return "ended"
    if (!this.news) return "connecting"
    if (!this.connection.isLive) return "reconnecting"
    if (this.isReleasing) return "releasing"
    const { control, interactive } = this.news.status
    if (this.news.may_drive && (control === "person" || interactive)) return "driving"
    return control === "requested" ? "requested" : "watching"
  }

  onChange() {
    const before = this.state
    const after = this.currentState()
    if (before === "driving" && after !== "driving") this.liftButtons()
    this.state = after
    showState(after, this.news, this.hasPicture, this.whyEnded)
    if (after === before) return

    this.keyboard.setEnabled(after === "driving")
    const isTouchScreen = matchMedia("(pointer: coarse)").matches
    if (after === "driving" && !isTouchScreen) this.keyboard.focus()
    // A phone drops the connection while its owner fetches a password from another app.
    if (after !== "driving" && after !== "reconnecting") this.clipboards.forget()
    if (before === "reconnecting" && after === "driving") toast("connected again; check that your last input arrived")
  }

  liftButtons() {
    this.mouse.lift()
    this.fingers.lift()
  }

  showScreen(index) {
    if (index === this.chosenScreen) return
    this.keyboard.finishWord()
    this.liftButtons()
    this.chosenScreen = index
    this.connection.send("Show", index)
    this.view.fit()
    this.followScreens()
    this.onChange()
  }

  followScreens() {
    if (!this.news) return
    const last = this.news.screens - 1
    if (this.chosenScreen > last) {
      toast(`the box has no screen ${this.chosenScreen}, so this is screen ${last}`)
      history.replaceState(null, "", `#${last}`)
      // A word that was meant for the other screen must not land on this one.
      this.keyboard.clear()
      this.showScreen(last)
    }
    showScreens(this.news.screens, this.chosenScreen)
  }

  onOpen() {
    this.isReleasing = false
    this.arrivingScreen = null
    this.drawnScreen = null
    this.connection.send("Show", this.chosenScreen)
  }

  onNews(news) {
    if (news.note) toast(news.note)
    if (news.copied) this.clipboards.onCopyInBox()
    if ("clipboard" in news) this.clipboards.onTextFromBox(news.clipboard)
    if ("showing" in news) this.arrivingScreen = news.showing
    // The frames have stopped, so the last of them must not pass for a live picture.
    if (news.showing === null) this.drawing = this.drawing.then(() => this.noteDrawn(null))
    if (news.status) {
      this.news = news
      if (news.status.control !== "person") this.isReleasing = false
      if (news.hidden) this.drawnScreen = null
      this.followScreens()
    }
    if (news.ended) {
      this.whyEnded = news.ended
      this.connection.end()
    }
    if (news.ended || (news.status && this.connection.isLive)) this.onChange()
  }

  onFrame(message, askForNext) {
    const screen = this.arrivingScreen
    this.drawing = this.drawing
      .then(() => this.draw(message, screen))
      .catch(error => toast(`a frame could not be drawn: ${error}`))
      // A hidden tab gets no animation frames, and so costs the box nothing.
      .then(() => void requestAnimationFrame(askForNext))
  }

  async draw(message, screen) {
    const { width, height, pointer } = await drawFrame(part("screen"), message)
    this.view.setSize(width, height)
    setText("size", `${width} × ${height}`)
    part("pointer").classList.toggle("placed", Boolean(pointer))
    if (pointer) {
      part("pointer").style.left = `${(100 * pointer[0]) / width}%`
      part("pointer").style.top = `${(100 * pointer[1]) / height}%`
    }
    this.noteDrawn(screen)
  }

  noteDrawn(screen) {
    if (screen === this.drawnScreen) return
    this.drawnScreen = screen
    this.onChange()
  }
}

new LivePage()
