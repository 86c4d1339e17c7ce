"""A sample of MiniWoB++, scored by its pages. docs/miniwob.md describes the whole suite.

The benchmark is imported inside the test, since the second pass collects this file in a copy without `benchmarks/`.
"""

from harness import MACHINE

from omabox import Box
from omabox.actions.browser import Outcome

SEED = 1
BY_NAME = [
    "click-menu",
    "click-shape",
    "drag-items",
    "email-inbox-forward",
    "form-sequence",
    "highlight-text",
    "social-media",
    "terminal",
    "use-autocomplete-nodelay",
]
BY_PIXEL = ["find-midpoint"]
# The pages allow about ten seconds, and other tests share the cores.
TIME_FACTOR = 6


def test_a_sample_is_solved_and_false_successes_would_be_caught(omabox, monkeypatch):
    from benchmarks.miniwob import pages, report
    from benchmarks.miniwob.harness import Harness
    from benchmarks.miniwob.solvers import SOLVERS

    monkeypatch.setenv(pages.VARIABLE, MACHINE[pages.VARIABLE])
    assert sorted(SOLVERS) == pages.task_names()
    box = Box.get()
    harness = Harness(box, TIME_FACTOR)

    for task in BY_NAME + BY_PIXEL:
        episode = harness.play(task, SEED, SOLVERS[task])
        assert episode.is_solved, report.line(episode)
        assert episode.record.actions > 0
        assert episode.record.false_successes == []
        assert episode.record.used_pixels == (task in BY_PIXEL)

    check_a_misaimed_click_is_caught(harness, box, monkeypatch)
    check_actions_that_were_left_out_are_caught(harness, box, monkeypatch)


def check_a_misaimed_click_is_caught(harness, box, monkeypatch):
    browser = type(box.browser)
    real_click = browser.click
    monkeypatch.setattr(browser, "click", lambda self, **_: real_click(self, role="textbox"))
    episode = harness.play("enter-text", SEED, lambda page: page.click("Submit"))
    (false_success,) = episode.record.false_successes
    assert "the press went to <input" in false_success


def check_actions_that_were_left_out_are_caught(harness, box, monkeypatch):
    kinds = ["click", "hover", "fill", "type", "press", "check", "select_text", "scroll", "drag"]
    for kind in kinds:
        monkeypatch.setattr(type(box.browser), kind, lambda *_, **__: Outcome(tab=1, url=""))
    monkeypatch.setattr(Box, "click", lambda *_: None)

    def try_each_kind(page):
        field, other_field, _ = page.elements("textbox")
        page.click("Submit")
        page.hover("Submit")
        page.fill(field, "7")
        page.type(field, "7")
        page.press("Enter")
        page.check(role="radio", nth=0)
        page.select_text("Submit", "Submit")
        page.scroll(field, "down", 100)
        page.drag(field, other_field)
        page.click_at((80, 100))

    episode = harness.play("form-sequence-2", SEED, try_each_kind)
    assert not episode.is_solved
    assert [each.split()[0] for each in episode.record.false_successes] == [*kinds, "click_at"]
