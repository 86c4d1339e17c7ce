"""One box that several tests use in turn, since starting one costs more than most tests do."""

import contextlib
import signal
import tempfile
from pathlib import Path

from harness import PATIENCE, Host

from omabox.system import folders

# Its arguments are the processes to spare. Files that a test made directly in HOME or /tmp go too.
TIDY = """
for pid in $(ps -eo pid=); do
  case " $* $$ " in *" $pid "*) ;; *) kill -KILL "$pid" 2>/dev/null ;; esac
done
rm -rf ~/* /tmp/*
makoctl dismiss --all
"""


class SharedBox:
    """A test may open windows, run commands and write files. One that changes anything else needs its own box."""

    def __init__(self, base_env):
        self._base_env, self._host = base_env, None

    @contextlib.contextmanager
    def lent(self):
        try:
            if not self._host:
                self._start()
            with self._host.acting():
                yield self._host
                self._tidy()
        except BaseException:
            self.end()
            raise

    def _start(self):
        self._host = Host(Path(tempfile.mkdtemp(prefix="omabox-test-")), self._base_env)
        with self._host.acting():
            self._box = self._host.up(size="1280x800", idle="30m", notify=lambda note: None)
            # Apps would have the bus start the accessibility services, which must then stay.
            self._box.widget.snapshot()
            self._own_pids = self._box.run(["ps", "-eo", "pid="]).stdout.split()

    def _tidy(self):
        host, box = self._host, self._box
        host.end_processes()
        for job in box.jobs():
            if job.state == "running":
                box.send_signal(job.pid, signal.SIGKILL)
        box.run(["sh", "-c", TIDY, "sh", *self._own_pids], check=True)
        box.wait_window("class:", gone=True, timeout=PATIENCE)
        box.hyprctl("dispatch", "hl.dsp.focus({workspace = 1})")
        box.move(640, 400)
        # The next test is not to hear of this one's problems.
        box.look(fit=16)
        for path in host.work.iterdir():
            folders.remove_tree(path) if path.is_dir() else path.unlink()

    def end(self):
        if self._host:
            self._host.close()
            folders.remove_tree(self._host.root)
            self._host = None
