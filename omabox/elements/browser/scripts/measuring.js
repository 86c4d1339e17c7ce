// What marks and a comparison with a baseline need to know of a page.

verbs.viewportHeightAndZoom = () => [innerHeight, devicePixelRatio]

verbs.fontSize = ({ control }) => parseFloat(getComputedStyle(control).fontSize)

// Returns once the page has been drawn at its new position.
verbs.scrollIntoView = async ({ own }) => {
  call(own, "scrollIntoView", { block: "nearest", inline: "nearest", behavior: "instant" })
  await verbs.twoFrames()
}
