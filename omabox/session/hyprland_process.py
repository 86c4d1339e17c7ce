"""Hyprland as a daemon of the box. Its crash report goes with the box, so the error quotes what matters in it."""

import re
from pathlib import Path

from omabox.errors import OmaboxError
from omabox.session.processes import Daemon
from omabox.system import box_paths

REPORTS = Path(box_paths.HOME, ".cache/hyprland")
LOG_LINES, FRAMES = 5, 12


class HyprlandProcess(Daemon):
    def failure(self, when: str = "", *, hint: str = "see `omabox doctor`") -> OmaboxError:
        error = super().failure(when, hint=hint)
        # What follows this line in the log comes from the writing of the report.
        log, has_crashed, _ = error.detail.partition("  Hyprland has crashed")
        report = REPORTS / f"hyprlandCrashReport{self.child.pid}.txt"
        if not (has_crashed and report.is_file()):
            return error
        lines = [*log.splitlines()[-LOG_LINES:], *_summary(report.read_text(errors="replace"))]
        return OmaboxError(error.problem, hint=hint, detail="\n".join(lines))


def _summary(report: str) -> list[str]:
    """Return the report's signal and its innermost frames. Hyprland ends by aborting, whatever the signal was."""
    signal = re.findall(r"^Hyprland received signal.*", report, re.MULTILINE)
    frames = re.findall(r"^\t(#\d+ \| .*)", report, re.MULTILINE)
    return [f"  {line[:300]}" for line in (*signal, *frames[:FRAMES])]
