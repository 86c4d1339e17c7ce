"""What apps put on the session bus: secrets, notifications and tray items."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from omabox.actions.base import DEFAULT_TIMEOUT, Action, Done, Seconds
from omabox.actions.input import Button

Attributes = Annotated[dict[str, str], Meta(min_length=1, max_length=64)]
LARGEST_SECRET = 1024 * 1024


class SecretInfo(Struct):
    label: str
    attributes: dict[str, str]


class SetSecret(Action[Done]):
    """Store a secret in the box's keyring, in place of one with the same attributes."""

    replays: ClassVar[bool] = True
    secret_field: ClassVar[str] = "value"
    attributes: Attributes
    value: Annotated[bytes, Meta(max_length=LARGEST_SECRET)]
    label: str | None = None
    # What the trace calls it.
    secret: Annotated[str, Meta(min_length=1)] = "SECRET"


class GetSecret(Action[bytes]):
    """Read the one secret that has these attributes."""

    attributes: Attributes


class Secrets(Action[list[SecretInfo]]):
    """List the keyring's secrets, without their values."""


class Notification(Struct):
    id: int
    app: str
    summary: str
    # As the app sent it, with any markup.
    body: str
    urgency: Literal["low", "normal", "critical"]
    # Labels by key.
    actions: dict[str, str]
    time: str
    open: bool = True


class Notifications(Action[list[Notification]]):
    """List the notifications so far, oldest first."""


class WaitNotification(Action[Notification]):
    """Wait for a notification whose app, summary or body matches. An earlier one counts, unless `after` is its id."""

    replays: ClassVar[bool] = True
    pattern: str
    after: int = 0
    timeout: Seconds = DEFAULT_TIMEOUT


class InvokeNotification(Action[Done]):
    """Choose one of a notification's actions, by key or label."""

    drives: ClassVar[bool] = True

    id: int
    action: str = "default"


class DismissNotification(Action[Done]):
    """Close a notification."""

    drives: ClassVar[bool] = True

    id: int


class TrayItem(Struct):
    id: str
    title: str
    tooltip: str
    status: str
    pid: int
    # Its bus name and path.
    address: str
    has_menu: bool


class MenuEntry(Struct):
    label: str
    enabled: bool
    # None unless it is a check box or a radio button.
    checked: bool | None
    # None unless it is a submenu.
    entries: "list[MenuEntry] | None"


class Tray(Action[list[TrayItem]]):
    """List the tray's items."""


class WaitTray(Action[list[TrayItem]]):
    """Wait until an item's id, title or tooltip matches, or with `gone` until none does."""

    replays: ClassVar[bool] = True
    pattern: str
    gone: bool = False
    timeout: Seconds = DEFAULT_TIMEOUT


class ClickTray(Action[Done]):
    """Click an item's icon."""

    drives: ClassVar[bool] = True

    item: str
    button: Button = "left"


class TrayMenu(Action[list[MenuEntry]]):
    """Follow labels down an item's menu. Returns the menu reached, or chooses the entry reached and returns nothing."""

    item: str
    path: list[str] = []

    def is_input(self) -> bool:
        return bool(self.path)
