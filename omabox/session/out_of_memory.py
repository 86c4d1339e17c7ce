"""Having the kernel kill the box's apps first when memory runs out, and noticing that it has."""

import contextlib
import os
import re
from collections.abc import Iterator

from omabox.system import box_paths

# The kernel kills the process with the highest score first. Apps on the user's desktop have 0 to 200.
BOX_SCORE, APP_SCORE = 250, 1000
# The OOM kill counters of the box's own cgroup: under bubblewrap, and in a container on cgroup v2 or v1.
OWN_COUNTERS = (box_paths.MEMORY_EVENTS, "/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control")
MACHINE_COUNTER = "/proc/vmstat"


def set_score(score: int) -> None:
    """Set this process's score, which its children inherit. It cannot go below what the box was started with."""
    with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "wb", buffering=0) as file:
        file.write(b"%d" % score)


@contextlib.contextmanager
def starting_an_app() -> Iterator[None]:
    set_score(APP_SCORE)
    try:
        yield
    finally:
        set_score(BOX_SCORE)


class KillWatch:
    def __init__(self) -> None:
        self._counter = next(filter(os.path.exists, OWN_COUNTERS), MACHINE_COUNTER)
        self._seen = self._count()
        # The server's children that have died of SIGKILL since the last call to `news`.
        self.killed: list[str] = []

    def _count(self) -> int:
        with contextlib.suppress(OSError), open(self._counter, "rb", buffering=0) as file:
            if found := re.search(rb"\boom_kill (\d+)", file.read()):
                return int(found[1])
        return 0

    def news(self) -> str | None:
        """Return a message about the processes that the OOM killer has killed since the last call, or None."""
        count = self._count()
        kills, killed = count - self._seen, self.killed
        self._seen, self.killed = count, []
        victims = ", ".join(killed) or ("one of its processes" if kills == 1 else f"{kills} of its processes")
        if kills and self._counter != MACHINE_COUNTER:
            return f"the box ran out of memory, and the kernel killed {victims}"
        # The machine's count may have risen because of another box, so report it only if a child of ours died.
        return f"the machine ran out of memory, and the kernel killed {victims}" if kills and killed else None
