"""Reading a box's logs. The keeper's own is on the host, and all others are in the box."""

from collections.abc import Callable

from omabox.actions.commands import ReadLog
from omabox.api.core import BoxCore
from omabox.box.registry import Record

OWN_LOG = "box"


def own_log(record: Record) -> str:
    """Return omabox's own log of a box, which a dead box has too."""
    return record.log.read_text(errors="replace") if record.log.exists() else ""


def read_log(box: BoxCore, source: str, write: Callable[[bytes], None], *, follow: bool = False) -> None:
    if source == OWN_LOG:
        write(own_log(box.record).encode())
    else:
        box.call(ReadLog(source, follow), lambda _, data: write(data))
