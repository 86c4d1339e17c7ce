"""The text of the PDFs that Chromium's viewer shows."""

import contextlib

from omabox.elements.browser.cdp import Refusal
from omabox.elements.browser.page import Frame, Page
from omabox.elements.retries import comes_true
from omabox.errors import OmaboxError
from omabox.system.deadlines import stretched

VIEWER = "chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai/"
LOAD_TIMEOUT = stretched(20.0)
# The viewer gives only the selected text. Its presentation mode clears the selection, and annotations redraw it.
READ = """(async () => {
  const viewer = document.querySelector("pdf-viewer")
  if (viewer?.shadowRoot?.querySelector("viewer-password-dialog")) return { state: "locked" }
  if (viewer?.loadState_ !== "success") return { state: viewer?.loadState_ ?? "loading" }
  const plugin = viewer.pluginController_
  plugin.selectAll()
  const { selectedText } = await plugin.getSelectedText()
  plugin.setPresentationMode(true)
  plugin.setPresentationMode(false)
  plugin.setDisplayAnnotations(false)
  plugin.setDisplayAnnotations(true)
  return { state: "success", text: selectedText }
})()"""
OTHER_WAY = "look with `omabox shot`, or click its Download button and use `omabox file get`"


def holders(page: Page) -> list[Frame]:
    """Return the frames whose document is a PDF."""
    return [
        frame
        for frame in page.frames.values()
        if frame.mime_type == "application/pdf" and not _viewer_above(page, frame)
    ]


def _viewer_above(page: Page, frame: Frame) -> bool:
    parent = page.frames.get(frame.parent or "")
    return bool(parent and parent.url.startswith(VIEWER))


async def text_of(page: Page, holder: Frame) -> str:
    answer = {"state": "loading"}

    async def has_loaded() -> bool:
        viewers = [
            frame for frame in page.frames.values() if frame.parent == holder.id and frame.url.startswith(VIEWER)
        ]
        with contextlib.suppress(Refusal):
            for viewer in viewers:
                reply = await page.call(
                    "Runtime.evaluate", viewer.session, expression=READ, awaitPromise=True, returnByValue=True
                )
                # The script throws in a viewer that has not finished starting.
                if "exceptionDetails" not in reply:
                    answer.update(reply["result"]["value"])
        return answer["state"] != "loading"

    await comes_true(has_loaded, LOAD_TIMEOUT)
    if answer["state"] == "locked":
        raise OmaboxError("the PDF asks for a password", hint="see `omabox browser snapshot` for its field")
    if answer["state"] != "success":
        raise OmaboxError("Chromium's viewer could not read the PDF", hint=OTHER_WAY)
    if not answer["text"].strip():
        raise OmaboxError("the PDF has no text, only pictures", hint="use `omabox text --ocr`")
    return "\n".join(answer["text"].splitlines())
