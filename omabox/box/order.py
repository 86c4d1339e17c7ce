"""What passes between `up` and the keeper that it starts: a line of JSON each way."""

from msgspec import Struct

from omabox.actions.base import Failure
from omabox.box.spec import Spec


class Order(Struct, kw_only=True):
    name: str
    spec: Spec
    started_in: str
    worktree: str | None
    session: str | None
    # Whether it goes down with its agent, and that agent's process if known.
    owned: bool
    owner_pid: int | None
    # It ends when the connection that brought this order closes.
    throwaway: bool
    out: str | None


class Outcome(Struct):
    # With no id and no failure, another box took the name first.
    id: str | None = None
    failure: Failure | None = None
    notes: list[str] = []
