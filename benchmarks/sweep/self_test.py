"""Proof that the oracle can fail: a click that is aimed at the wrong control on purpose must be caught."""

from benchmarks.sweep import working
from benchmarks.sweep.page import Page, is_enabled
from benchmarks.sweep.trial import Outcome, Verdict


def misaimed_click(page: Page) -> Verdict:
    """Ask the oracle about a page's first button, while omabox clicks another control."""
    try:
        page.open()
        enabled = [each for each in page.controls.values() if is_enabled(each) and each.ref in page.objects]
        buttons = [each for each in enabled if each.role == "button"]
        if not buttons or len(enabled) < 2:
            return Verdict(Outcome.UNCHECKED, "the page has no button with another control")
        other = buttons[-1] if len(buttons) > 1 else next(each for each in enabled if each != buttons[0])
        return working.click(page, buttons[0], str(buttons[0].ref), aimed_at=other.ref)
    finally:
        page.close()
