"""How long a key on the live page takes to show there: directly, and through a relay limited to 1 Mbit/s."""

import hashlib
import io
import os
import subprocess
import time
from collections.abc import Iterator
from functools import partial

from PIL import Image, ImageFilter

from benchmarks.core import NAME, OMABOX, SCROLLING, fresh_box
from benchmarks.measure import Result, at_most, medians, milliseconds
from benchmarks.slow_relay import slow_relay
from omabox import Box
from omabox.actions.values import Region

ROUNDS = 15
# Few enough that the photograph is still loading at the last.
RELAY_ROUNDS = 7
PATIENCE = 120
SHOW_PICTURE = [
    *("mpv", "--no-config", "--vo=wlshm", "--no-osc", "--wayland-app-id=beside"),
    *("--keepaspect=no", "--image-display-duration=inf"),
]
BESIDE_THE_TYPING = {
    "a scrolling terminal": ["foot", "--app-id", "beside", "sh", "-c", SCROLLING],
    "a video": [*SHOW_PICTURE, "av://lavfi:testsrc2=size=480x540:rate=25,noise=alls=20:allf=t"],
    "a photograph that is loading": [*SHOW_PICTURE, "/tmp/photograph.png"],
}
CANVAS_DIGEST = """async (x, y, width, height) => {
  const pixels = document.querySelector("canvas").getContext("2d").getImageData(x, y, width, height).data
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", pixels))
  return Array.from(digest, byte => byte.toString(16).padStart(2, "0")).join("")
}"""
# The page times itself, from the next key's event until that part of the canvas differs.
TIME_NEXT_ECHO = """(x, y, width, height) => {
  const pen = document.querySelector("canvas").getContext("2d")
  const read = () => new Uint32Array(pen.getImageData(x, y, width, height).data.buffer)
  const before = read()
  window.echoSeconds = new Promise(resolve => {
    addEventListener("keydown", key => {
      const timer = setInterval(() => {
        if (read().every((pixel, index) => pixel === before[index])) return
        clearInterval(timer)
        resolve((performance.now() - key.timeStamp) / 1000)
      }, 4)
    }, { once: true, capture: true })
  })
}"""


def photograph(size: tuple[int, int]) -> bytes:
    """Return a PNG that compresses as a photograph does: soft shapes, with grain."""
    coarse = (size[0] // 40, size[1] // 40)
    shapes = Image.merge("RGB", [Image.effect_noise(coarse, 90) for _ in "RGB"]).resize(size, Image.Resampling.BICUBIC)
    grain = Image.effect_noise(size, 60).filter(ImageFilter.SMOOTH).convert("RGB")
    file = io.BytesIO()
    Image.blend(shapes, grain, 0.25).save(file, "PNG", compress_level=1)
    return file.getvalue()


def _call_on(viewer: Box, function: str, region: Region) -> object:
    return viewer.browser.eval(f"({function})({region.x}, {region.y}, {region.width}, {region.height})")


def shows_exactly(viewer: Box, box: Box, region: Region) -> bool:
    """Return whether a region of the canvas in `viewer` has the same pixels as a screenshot of `box`."""
    pixels = box.shot(region=region).image().convert("RGBA").tobytes()
    return _call_on(viewer, CANVAS_DIGEST, region) == hashlib.sha256(pixels).hexdigest()


class Typist:
    """Types into a terminal in `box`, from the page that is open in `viewer` or through the Python API."""

    def __init__(self, box: Box, viewer: Box) -> None:
        self._box, self._viewer = box, viewer
        box.start(["foot", "--app-id", "typing", "cat"], wait=True)

    def _settled_line(self) -> Region:
        """Wait until the page shows the terminal's first line exactly, so that only an echo can change it."""
        window = self._box.wait_window("typing")[0].region
        line = Region(window.x, window.y, 600, 24)
        self._box.wait_still(region=line, timeout=PATIENCE)
        deadline = time.monotonic() + PATIENCE
        while not shows_exactly(self._viewer, self._box, line):
            if time.monotonic() > deadline:
                raise SystemExit("the page never showed the terminal exactly")
        return line

    def on_the_page(self) -> float:
        _call_on(self._viewer, TIME_NEXT_ECHO, self._settled_line())
        self._viewer.keys("x")
        return float(self._viewer.browser.eval("window.echoSeconds", timeout=PATIENCE))

    def through_the_api(self, *, is_still: bool = True) -> float:
        """Time a key until a screenshot shows it: of the whole screen if that is still, or else of the line."""
        line = self._settled_line()
        region = None if is_still else line
        before = self._box.shot(region=region).data
        began = time.perf_counter()
        self._box.type("x")
        while self._box.shot(region=region).data == before:
            pass
        return time.perf_counter() - began

    def erase(self) -> None:
        self._box.focus_window("typing")
        self._box.keys("ctrl+u")


def _open_page(viewer: Box, url: str) -> None:
    viewer.browser.open(url, timeout=PATIENCE)
    viewer.browser.click("Take over", role="button", timeout=PATIENCE)
    viewer.browser.wait("You are driving", timeout=PATIENCE)


def _under_a_second(name: str, typist: Typist) -> Result:
    typist.erase()
    ours, theirs = medians(typist.on_the_page, partial(typist.through_the_api, is_still=False), RELAY_ROUNDS)
    yardstick = f"`Box.type` and `Box.shot`, with no relay, {milliseconds(theirs)}"
    figure = f"{milliseconds(ours - theirs)} more"
    return Result(f"a key's echo at 1 Mbit/s, {name}", milliseconds(ours), yardstick, figure, "under 1 s", ours < 1)


def echo() -> Iterator[Result]:
    # The browser's own box is small, since it too is drawn on the CPU.
    with fresh_box() as box, Box.up(f"{NAME}-viewer", size="640x480", desktop="plain", render="cpu") as viewer:
        # Once a box knows its agent by a variable, this process may use it while the page has control.
        subprocess.run([*OMABOX, "run", "--", "true"], env=os.environ | {"OMABOX_SESSION": NAME}, check=True)
        box.put(photograph((1920, 1080)), "/tmp/photograph.png")
        typist, link = Typist(box, viewer), box.watch(control=True)
        _open_page(viewer, link)
        times = medians(typist.on_the_page, typist.through_the_api, ROUNDS)
        yield at_most("a key's echo on the page", "`Box.type` and `Box.shot`", times, 2)
        box.release()

        with slow_relay(link) as relay:
            _open_page(viewer, relay.url)
            yield _under_a_second("on a still screen", typist)
            for name, command in BESIDE_THE_TYPING.items():
                job = box.start(command)
                box.wait_window("beside", timeout=PATIENCE)
                result = _under_a_second(f"beside {name}", typist)
                if shows_exactly(viewer, box, Region(0, 0, 1920, 1080)):
                    raise SystemExit(f"the link had caught up with {name}, so the keys had no competition")
                yield result
                box.stop_job(job.id)
                box.wait_window("beside", gone=True, timeout=PATIENCE)
