"""Pressing the buttons of Chromium's print preview, which is a page of its own."""

from omabox.elements.browser.browser import Browser
from omabox.elements.browser.cdp import Refusal
from omabox.elements.retries import comes_true
from omabox.errors import OmaboxError
from omabox.system.deadlines import naming_the_factor, stretched

TIMEOUT = stretched(30.0)
# Presses a button once it is ready. Save is pressed only for a PDF, so that nothing goes to a real printer.
PRESS = """name => {
  const elements = [...document.querySelectorAll("*")]
  for (const each of elements) elements.push(...(each.shadowRoot?.querySelectorAll("*") ?? []))
  const button = elements.find(each => each.matches("print-preview-button-strip"))?.shadowRoot.querySelector(name)
  const isPdf = elements.some(each => each.matches("select") && each.value.startsWith("Save as PDF"))
  if (!button || button.disabled || (name === ".action-button" && !isPdf)) return false
  button.click()
  return true
}"""


async def _press(browser: Browser, selector: str) -> bool:
    if not browser.printing:
        return False
    attached = await browser.cdp.call("", "Target.attachToTarget", targetId=browser.printing[0], flatten=True)

    async def is_pressed() -> bool:
        try:
            reply = await browser.cdp.call(
                attached["sessionId"], "Runtime.evaluate", expression=f"({PRESS})({selector!r})"
            )
        except Refusal:
            return not browser.printing
        return reply["result"].get("value") is True

    return await comes_true(is_pressed, TIMEOUT)


async def press_save(browser: Browser) -> None:
    if not await _press(browser, ".action-button"):
        raise OmaboxError("the print dialog does not offer to save a PDF", hint="look with `omabox shot`")


async def cancel(browser: Browser) -> None:
    preview = browser.printing
    await _press(browser, ".cancel-button")
    if preview and not await browser.until(lambda: browser.printing != preview, TIMEOUT):
        raise OmaboxError("the print dialog did not close", hint=naming_the_factor("use `omabox keys Escape`"))
