"""A box that tests are using: its crashes, and the evidence of a failure."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path

from omabox.api.box import Box
from omabox.errors import OmaboxError
from omabox.system import folders
from omabox.system.deadlines import stretched
from omabox.trace import store

SETTLING_TIMEOUT = stretched(2.0)


@dataclass
class BoxInUse:
    box: Box
    # The step of the trace with which the current test began.
    first_seq: int = 0
    # The jobs whose crashes earlier tests have been told of.
    reported: set[int] = field(default_factory=set)

    def begin_test(self) -> None:
        with contextlib.suppress(OmaboxError):
            self.first_seq = self.box.trace()[-1].seq + 1

    def let_apps_react(self) -> None:
        """Give an app the time to crash from a test's last step."""
        with contextlib.suppress(OmaboxError):
            if any(job.state == "running" for job in self.box.jobs()):
                self.box.wait_still(timeout=SETTLING_TIMEOUT)

    def new_crashes(self) -> list[str]:
        """Return how each job has crashed, unless the test has waited for it or an earlier test has heard of it."""
        # The test may have taken its box down, or handed it to a person.
        with contextlib.suppress(OmaboxError):
            crashed = {job.id: job.crash for job in self.box.jobs() if job.crash and not job.awaited}
            new = [crash for job, crash in crashed.items() if job not in self.reported]
            self.reported.update(crashed)
            return new
        return []

    def keep_evidence(self, folder: Path) -> list[Path]:
        from omabox.trace import page

        folder.mkdir(parents=True, exist_ok=True)
        box, kept = self.box, []
        logs: dict[str, str] = {}
        # The test may have failed because the box died.
        with contextlib.suppress(OmaboxError):
            logs["trace.html"] = page.render(store.find(box.record.id), first_seq=self.first_seq)
        with contextlib.suppress(OmaboxError):
            for screen in range(box.info.screens):
                kept.append(box.shot(screen=screen).save(folder / f"screen-{screen}.png"))
        with contextlib.suppress(OmaboxError):
            logs |= {f"job-{job.id}.log": box.log(job.id) for job in box.jobs()}
            logs["hyprland.log"] = box.log("hyprland")
            if box.browser.tabs():
                logs["console.log"] = "".join(f"{each.level} {each.text}\n" for each in box.browser.console())
        for name, text in logs.items():
            folders.write_private(folder / name, text.encode())
            kept.append(folder / name)
        return kept
