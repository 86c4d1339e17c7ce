// Draws the frames that frames.py sends.

// Draws one binary message on the canvas. Returns the screen's size, and the place of the box's pointer or null.
async function drawFrame(canvas, message) {
  const bytes = new Uint8Array(message)
  let at = bytes.indexOf(10) + 1
  const { width, height, stride, bands, pointer } = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at)))
  const pictures = []
  for (const [top, length] of bands) {
    const inflated = new Blob([bytes.subarray(at, (at += length))]).stream().pipeThrough(new DecompressionStream("deflate"))
    const pixels = new Uint32Array(await new Response(inflated).arrayBuffer())
    for (let index = 0; index < pixels.length; index++) {
      const pixel = pixels[index]
      pixels[index] = 0xff000000 | (pixel << 16) | (pixel & 0xff00) | ((pixel >> 16) & 0xff)
    }
    pictures.push([new ImageData(new Uint8ClampedArray(pixels.buffer), stride / 4), 0, top])
  }
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height })
  const pen = canvas.getContext("2d", { alpha: false })
  for (const picture of pictures) pen.putImageData(...picture)
  return { width, height, pointer }
}
