"""The exact text of a foot terminal, which it pipes to the server when it gets a certain key."""

import asyncio
import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from omabox.actions.windows import Window
from omabox.desktops import foot
from omabox.errors import TimedOut
from omabox.link.pipes import read_to_end
from omabox.session.session import Session
from omabox.system import box_paths
from omabox.system.deadlines import naming_the_factor, stretched

ANSWER_TIMEOUT = stretched(3.0)


def has_binding(window: Window) -> bool:
    """Return whether foot draws the window, with the box's config. A window of footclient belongs to foot's server."""
    config = Path(box_paths.HOME, foot.CONFIG)
    try:
        if Path(f"/proc/{window.pid}/comm").read_bytes() != b"foot\n":
            return False
        return foot.BINDING.encode() in (_config_named_by(window.pid) or config).read_bytes()
    except OSError:
        return False


def _config_named_by(pid: int) -> Path | None:
    command = os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes())
    for name in re.findall(r"\0(?:-c\0?|--config[\0=])([^\0]+)", command):
        path = os.path.join(f"/proc/{pid}/cwd", name)
        # Otherwise the option belongs to the command in the terminal, as in `foot sh -c LINE`.
        if os.path.exists(path) and not os.access(path, os.X_OK):
            return Path(path) if os.path.isfile(path) else Path(os.devnull)
    return None


async def terminal_text(session: Session, window: Window) -> str:
    compositor = session.compositor
    # Hyprland gives this window the keyboard for the one key, which must not fall among another action's keys.
    async with session.input_lock:
        with _named_pipe(Path(f"{foot.PIPE_PREFIX}{window.pid}")) as pipe:
            await compositor.ipc.command(compositor.dialect.send_key(foot.KEY_CODE, window.address))
            await compositor.keyboard.restore_locks()
            try:
                async with asyncio.timeout(ANSWER_TIMEOUT):
                    text = (await read_to_end(pipe)).decode(errors="replace")
            except TimeoutError:
                raise TimedOut(
                    "foot did not hand over its text, being busy or in its search mode", hint=naming_the_factor()
                ) from None
    return "\n".join(line.rstrip() for line in text.split("\n")).rstrip()


@contextlib.contextmanager
def _named_pipe(path: Path) -> Iterator[int]:
    path.unlink(missing_ok=True)
    os.mkfifo(path)
    pipe = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        yield pipe
    finally:
        path.unlink(missing_ok=True)
        os.close(pipe)
