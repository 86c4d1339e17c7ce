// The connection to viewer.py: a heartbeat in both directions, and a new socket whenever one fails.

const BEAT_INTERVAL = 1000
// This is longer than the server waits, so that by the time the page warns, the server has dropped all stuck input.
const LONGEST_SILENCE = 6000
const MOST_PATIENCE = 48000
const FIRST_RETRY = 250
const SLOWEST_RETRY = 4000

class Connection {
  // The listener has onOpen(), onNews(object), onFrame(bytes, askForNext) and onChange(), which follows `isLive`.
  constructor(address, listener) {
    this.address = address
    this.listener = listener
    this.isLive = false
    this.retryDelay = FIRST_RETRY
    // How long a silent socket is kept. It grows, in case the link is so slow that one frame takes longer than that.
    this.patience = LONGEST_SILENCE
    this.timer = setInterval(() => this.beat(), BEAT_INTERVAL)
    this.open()
  }

  open() {
    const socket = new WebSocket(this.address)
    this.socket = socket
    this.lastHeard = Date.now()
    socket.binaryType = "arraybuffer"
    socket.onopen = () => {
      this.send("Beat")
      this.listener.onOpen()
    }
    socket.onmessage = event => this.receive(socket, event.data)
    socket.onclose = () => this.retry()
  }

  receive(socket, data) {
    this.lastHeard = Date.now()
    this.retryDelay = FIRST_RETRY
    if (typeof data !== "string") {
      this.patience = LONGEST_SILENCE
      this.listener.onFrame(data, () => socket === this.socket && this.send("Drawn"))
    } else {
      const news = JSON.parse(data)
      // A hidden tab's timers are slowed down, but it still gets messages.
      if (news.beat) this.send("Beat")
      if (news.status) this.socketWithStatus = socket
      this.listener.onNews(news)
    }
    this.setLive(this.socketWithStatus === this.socket)
  }

  // Sends a message now or never. Nothing is kept for a later socket.
  send(...message) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message))
  }

  // The page beats by its own clock too, since the server's beats may be queued behind frames.
  beat() {
    if (!this.socket) return
    const silence = Date.now() - this.lastHeard
    if (silence > this.patience) {
      this.patience = Math.min(2 * this.patience, MOST_PATIENCE)
      this.retry()
      return
    }
    if (silence > LONGEST_SILENCE) this.setLive(false)
    this.send("Beat")
  }

  retry() {
    this.dropSocket()
    setTimeout(() => this.open(), this.retryDelay)
    this.retryDelay = Math.min(2 * this.retryDelay, SLOWEST_RETRY)
    this.setLive(false)
  }

  end() {
    clearInterval(this.timer)
    this.dropSocket()
  }

  dropSocket() {
    Object.assign(this.socket, { onopen: null, onmessage: null, onclose: null })
    this.socket.close()
    this.socket = null
  }

  setLive(isLive) {
    if (isLive === this.isLive) return
    this.isLive = isLive
    this.listener.onChange()
  }
}
