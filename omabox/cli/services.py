"""secret, notifications and tray."""

import getpass
import os
import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from omabox.actions.input import Button
from omabox.actions.services import LARGEST_SECRET, MenuEntry
from omabox.cli.attached import Attached
from omabox.cli.framework import From, Group, Json, command
from omabox.cli.options import passed
from omabox.cli.output import Report, table, write
from omabox.errors import UsageError


def _attributes(
    words: Annotated[list[str], typer.Argument(metavar="NAME|KEY=VALUE...", help="A bare NAME means service=NAME.")],
) -> dict[str, str]:
    if sum("=" not in word for word in words) > 1 or any(word.startswith("=") for word in words):
        raise UsageError(
            "a secret is named by one NAME, or by KEY=VALUE pairs", hint="give its value on stdin or with --pass"
        )
    return dict(word.partition("=")[::2] if "=" in word else ("service", word) for word in words)


Attributes = Annotated[dict[str, str], From(_attributes)]


@command()
def _set(
    attributes: Attributes,
    box: Attached,
    label: Annotated[str | None, typer.Option(metavar="TEXT", help="What a keyring manager shows.")] = None,
    variable: Annotated[
        str | None, typer.Option("--pass", metavar="VAR", help="Take the value from this variable.")
    ] = None,
) -> Report:
    """Store a secret, read from stdin without its last newline."""
    if variable is not None:
        value = os.fsencode(passed(variable))
    elif sys.stdin.isatty():
        value = getpass.getpass("Secret: ").encode()
    else:
        value = sys.stdin.buffer.read(LARGEST_SECRET + 3)
        value = value.removesuffix(b"\r\n" if value.endswith(b"\r\n") else b"\n")
    if not value:
        raise UsageError("the secret is empty", hint="give its value on stdin or with --pass")
    return Report(box.set_secret(attributes, value, label, variable or "SECRET"))


@command()
def _get(attributes: Attributes, box: Attached, as_json: Json = False) -> Report:
    """Print a secret."""
    value = box.get_secret(attributes)
    if not as_json:
        write(1, value + b"\n" * os.isatty(1))
    return Report({"value": value.decode(errors="replace")})


@command()
def _list(box: Attached) -> Report:
    """List the secrets, without their values."""
    found = box.secrets()
    rows = ((info.label, " ".join(f"{key}={value}" for key, value in info.attributes.items())) for info in found)
    return Report(found, table(["LABEL", "ATTRIBUTES"], rows))


secret = Group("The box's keyring.", {"set": _set, "get": _get, "list": _list})

NotificationId = Annotated[int, typer.Argument(metavar="ID", min=0)]


@command()
def _notifications(box: Attached) -> Report:
    found = box.notifications()
    rows = (
        (n.id, "open" if n.open else "closed", n.app, n.summary, n.body, ", ".join(n.actions.values())) for n in found
    )
    return Report(found, table(["ID", "STATE", "APP", "SUMMARY", "BODY", "ACTIONS"], rows))


@command()
def _invoke(
    number: NotificationId, box: Attached, action: Annotated[str, typer.Argument(metavar="[ACTION]")] = "default"
) -> Report:
    """Choose one of a notification's actions, by key or label."""
    return Report(box.invoke_notification(number, action))


@command()
def _dismiss(number: NotificationId, box: Attached) -> Report:
    """Close a notification."""
    return Report(box.dismiss_notification(number))


notifications = Group("List the notifications so far.", {"invoke": _invoke, "dismiss": _dismiss}, _notifications)

Item = Annotated[str, typer.Argument(metavar="ITEM", help="Its id, title or address, or a regular expression.")]


@command()
def _items(box: Attached) -> Report:
    """List the tray's items."""
    found = box.tray()
    rows = ((item.id, item.pid, item.status, item.title, item.tooltip) for item in found)
    return Report(found, table(["ID", "PID", "STATUS", "TITLE", "TOOLTIP"], rows))


@command()
def _click(
    item: Item, box: Attached, button: Annotated[Button, typer.Argument(metavar="[left|right|middle]")] = "left"
) -> Report:
    """Click an item's icon."""
    return Report(box.click_tray(item, button))


def _menu_lines(entries: list[MenuEntry], depth: int = 0) -> Iterator[str]:
    for entry in entries:
        marks = {None: "", True: " [checked]", False: " [unchecked]"}[entry.checked] + (
            "" if entry.enabled else " [disabled]"
        )
        yield "  " * depth + " ".join(entry.label.split()) + marks
        yield from _menu_lines(entry.entries or [], depth + 1)


@command()
def _menu(
    item: Item, box: Attached, path: Annotated[list[str] | None, typer.Argument(metavar="[LABEL]...")] = None
) -> Report:
    """Print an item's menu, or choose the entry that the labels lead to."""
    entries = box.tray_menu(item, path or [])
    return Report(entries, "\n".join(_menu_lines(entries)))


tray = Group("The items in the bar's tray.", {"list": _items, "click": _click, "menu": _menu}, _items)
