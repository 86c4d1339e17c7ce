"""A sample of MiniWoB++, scored by its pages. docs/miniwob.md describes the whole suite.

The benchmark is imported inside the test, since the second pass collects this file in a copy without `benchmarks/`.
"""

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

    assert sorted(SOLVERS) == pages.task_names()
    box = Box.get()
    harness = Harness(box, TIME_FACTOR)

    for task in BY_NAME + BY_PIXEL:
        episode = harness.play(task, SEED, SOLVERS[task])
        assert episode.is_solved, report.line(episode)
        assert episode.record.actions > 0
        assert episode.record.false_successes == []
        assert episode.record.used_pixels == (task in BY_PIXEL)

    # An omabox that reports a fill which it left out, and a click which went to the field.
    browser = type(box.browser)
    real_click = browser.click
    monkeypatch.setattr(browser, "fill", lambda *_, **__: Outcome(tab=1, url=""))
    monkeypatch.setattr(browser, "click", lambda self, **_: real_click(self, role="textbox"))
    episode = harness.play("enter-text", SEED, SOLVERS["enter-text"])
    assert not episode.is_solved
    left_out, misaimed = episode.record.false_successes
    assert 'the field holds ""' in left_out
    assert "the press went to <input" in misaimed
