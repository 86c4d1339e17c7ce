"""Starts an episode, lets a solver play it, and reads the page's reward."""

from collections.abc import Callable

from benchmarks.miniwob import pages, vision
from benchmarks.miniwob.page import COVER_COLOUR, TASK_SIZE, GaveUp, Page
from benchmarks.miniwob.scoring import Episode, Record
from benchmarks.miniwob.witness import Witness
from omabox import Box, OmaboxError

Solver = Callable[[Page], None]

# The panel of rewards is hidden from the solver, and the cover that follows an episode starts no second try.
START = """
core.EPISODE_MAX_TIME *= {time_factor};
Math.seedrandom({seed});
core.startEpisodeReal();
core.clearTimer();
core.hideDisplay();
document.getElementById("click-canvas").hidden = true;
core.cover_div.onclick = null;
document.getElementById("query").textContent
"""
VERDICT = "({done: WOB_DONE_GLOBAL, reward: WOB_RAW_REWARD_GLOBAL, reason: WOB_REWARD_REASON ?? null})"


class Harness:
    """Plays episodes in a box's browser. `time_factor` multiplies the pages' own time limits."""

    def __init__(self, box: Box, time_factor: int = 1) -> None:
        self._box = box
        self._time_factor = time_factor
        self._tasks_url = pages.copy_into(box)
        self._origin = self._find_origin()

    def _find_origin(self) -> tuple[int, int]:
        """Return the pixel of the screen at the top left of a page, by the cover that a task shows before it starts."""
        self._box.browser.open(f"{self._tasks_url}/click-test.html")
        self._box.wait_still()
        screen = self._box.shot().image().convert("RGB")
        for patch in vision.blobs(vision.of_colour(screen, COVER_COLOUR)):
            if (patch.width, patch.height) == TASK_SIZE:
                return patch.bounds[:2]
        raise RuntimeError("the browser does not show the task on the screen")

    def play(self, task: str, seed: int, solver: Solver) -> Episode:
        """Play one episode on a freshly loaded page."""
        browser = self._box.browser
        # A pointer left over the page would hover over the next task.
        self._box.move(0, 0)
        browser.open(f"{self._tasks_url}/{task}.html")
        record = Record()
        page = Page(self._box, Witness(browser), record, self._origin)
        instruction = browser.eval(START.format(seed=seed, time_factor=self._time_factor))
        remarks = []
        try:
            solver(page)
        except (OmaboxError, GaveUp) as error:
            remarks.append(str(error))
        except (LookupError, ValueError, StopIteration) as error:
            remarks.append(f"the solver misread the page: {error!r}")
        verdict = browser.eval(VERDICT)
        if verdict["reason"]:
            remarks.append(verdict["reason"])
        reward = verdict["reward"] if verdict["done"] else None
        return Episode(task, seed, " ".join(instruction.split()), reward, "; ".join(remarks), record)
