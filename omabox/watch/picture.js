// Draws the updates that frames.py sends.

// The pieces of the update that is arriving. It is drawn only when whole, so that the picture never tears.
let piecesOfUpdate = []

// Takes one binary message. Returns the screen's size, and the place of the box's pointer or null.
async function drawFrame(canvas, message) {
  const [{ width, height, pointer, first, last }, piece] = splitJsonLine(new Uint8Array(message))
  if (first) piecesOfUpdate = []
  piecesOfUpdate.push(piece)
  if (last) {
    const patches = await decodePatches(piecesOfUpdate.splice(0))
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height })
    const pen = canvas.getContext("2d", { alpha: false })
    for (const patch of patches) drawPatch(pen, patch)
  }
  return { width, height, pointer }
}

// Returns the value on the first line, and the bytes after that line.
function splitJsonLine(bytes) {
  const end = bytes.indexOf("\n".charCodeAt(0))
  const line = new TextDecoder().decode(bytes.subarray(0, end))
  return [JSON.parse(line), bytes.subarray(end + 1)]
}

async function decodePatches(pieces) {
  const update = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0))
  let filled = 0
  for (const piece of pieces) {
    update.set(piece, filled)
    filled += piece.length
  }
  const [patches, images] = splitJsonLine(update)
  const decoding = []
  let start = 0
  for (const { area, parts, length } of patches) {
    const file = new Blob([images.subarray(start, start + length)])
    decoding.push(createImageBitmap(file, { colorSpaceConversion: "none" }).then(image => ({ area, parts, image })))
    start += length
  }
  return Promise.all(decoding)
}

function drawPatch(pen, { area, parts, image }) {
  pen.save()
  pen.beginPath()
  for (const part of parts) pen.rect(part.x, part.y, part.width, part.height)
  pen.clip()
  pen.drawImage(image, area.x, area.y, area.width, area.height)
  pen.restore()
  image.close()
}
