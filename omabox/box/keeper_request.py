"""What `up` asks of the keeper that it starts."""

from msgspec import Struct

from omabox.box.options.spec import Spec


class KeeperRequest(Struct, kw_only=True):
    name: str
    spec: Spec
    started_in: str
    worktree: str | None
    session: str | None
    # Whether it goes down with its agent, and that agent's process if known.
    owned: bool
    owner_pid: int | None
    # Whether the box ends when the connection that brought this request closes.
    throwaway: bool
    out: str | None
