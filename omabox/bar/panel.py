"""Every box, with a live preview and the bar's actions, in a terminal."""

import asyncio
import contextlib
import os
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from rich.color import Color
from rich.style import Style
from rich.text import Text
from textual import work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.widgets import Button, DataTable, Footer, Static

from omabox.actions.people import Watch
from omabox.api import streams
from omabox.bar import buttons, feed
from omabox.box import registry
from omabox.box.live_picture import Picture
from omabox.box.registry import BoxInfo
from omabox.errors import OmaboxError, explained
from omabox.guard import Guarded
from omabox.link.channels import ChannelClosed
from omabox.text.escaping import shortened

# The key for each button.
KEYS = {
    "peek": "p",
    "shot": "s",
    "takeover": "t",
    "release": "r",
    "keys": "k",
    "clip-in": "i",
    "clip-out": "o",
    "down": "d",
    "approve": "a",
    "always": "A",
    "prefix": "P",
    "deny": "n",
}
# Seconds within which the second Esc must come.
DOUBLE_PRESS_INTERVAL = 1.0
TOO_LONG = "This command is cut off. Enlarge the window, or read it with `omabox approvals`, to approve it.\n"
# A terminal redraws slowly, and a preview needs no more.
PREVIEW_INTERVAL = 0.3


def half_blocks(picture: Picture) -> Text:
    """Draw a picture as text, with two pixels, one above the other, in each character."""

    def colour(x: int, y: int) -> Color:
        offset = min(y, picture.height - 1) * picture.stride + x * 4
        blue, green, red = picture.pixels[offset : offset + 3]
        return Color.from_rgb(red, green, blue)

    lines = (
        Text.assemble(*(("▀", Style(color=colour(x, y), bgcolor=colour(x, y + 1))) for x in range(picture.width)))
        for y in range(0, picture.height, 2)
    )
    return Text("\n", no_wrap=True).join(lines)


def _name(row: BoxInfo | Guarded) -> str:
    return row.id if isinstance(row, Guarded) else row.name


def _needs_person(row: BoxInfo | Guarded) -> bool:
    return isinstance(row, Guarded) or row.control == "requested"


def _labels(row: BoxInfo | Guarded | None) -> dict[str, str]:
    if isinstance(row, Guarded):
        return feed.answers_for(row)
    return feed.actions_for(row) if row else {}


def _description(row: BoxInfo | Guarded | None) -> Text:
    if isinstance(row, Guarded):
        return Text.assemble((row.command, "bold white"), f"\n\nin {row.cwd}\nheld since {row.reason}")
    return Text((row.reason or "") if row else "No boxes. Start one with `omabox up`.")


class Panel(App[None]):
    ENABLE_COMMAND_PALETTE = False
    CSS = """
    #title { padding: 0 1; color: $primary; text-style: bold; }
    DataTable { height: auto; max-height: 10; margin: 1 1 0 1; }
    #buttons { margin: 1; height: 1; }
    Button { margin-right: 1; min-width: 8; }
    #preview { height: 1fr; content-align: center middle; color: $text-muted; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key, f"do('{name}')", name.replace("-", " ")) for name, key in KEYS.items()),
        Binding("escape", "stop", "stop all (twice)"),
        Binding("R", "resume", "resume agents"),
        Binding("q", "quit", "quit"),
    ]

    def __init__(self, held: str | None = None) -> None:
        """With `held`, the panel lists only the command with that id, and ends once that no longer waits."""
        super().__init__()
        self._only_held = held
        self._rows: list[BoxInfo | Guarded] = []
        self._escaped_at = -DOUBLE_PRESS_INTERVAL
        self._previewed: object = None
        self._agents_stopped = False
        # Kept here, since a query fails once the panel has begun to close.
        self._heading, self._details = Static(f"{feed.MARK} omabox", id="title"), Static(id="preview")
        self._table: DataTable[Text | str] = DataTable(cursor_type="row")

    def compose(self) -> ComposeResult:
        yield self._heading
        yield self._table
        with HorizontalGroup(id="buttons"):
            yield from (Button(name, id=name, compact=True) for name in KEYS)
        yield self._details
        yield Footer()

    def on_mount(self) -> None:
        self.theme = "tokyo-night"
        self._table.add_columns("Name", "State", "Size", "Repo")
        ended, self._feed_stop_pipe = os.pipe()

        def follow() -> None:
            with contextlib.suppress(RuntimeError):  # The panel has closed.
                for overview in feed.follow(ended):
                    self.call_from_thread(self._show_overview, overview)

        threading.Thread(target=follow, daemon=True).start()

    def on_unmount(self) -> None:
        os.close(self._feed_stop_pipe)

    @property
    def chosen(self) -> BoxInfo | Guarded | None:
        row = self._table.cursor_row
        return self._rows[row] if 0 <= row < len(self._rows) else None

    def _show_overview(self, overview: feed.Overview) -> None:
        if self._only_held:
            overview = overview._replace(boxes=[], held=[held for held in overview.held if held.id == self._only_held])
            if not overview.held:
                self.exit()
                return
        table, before = self._table, self.chosen
        self._rows, self._agents_stopped = [*overview.held, *overview.boxes], overview.agents_stopped
        notice = (f"   {feed.STOPPED}, with R", "bold red") if overview.agents_stopped else ""
        self._heading.update(Text.assemble(f"{feed.MARK} omabox", notice))
        table.clear()
        for held in overview.held:
            table.add_row(Text(held.id), Text(f"waits: {shortened(held.command, 50)}", "bold red"), "", Text(held.cwd))
        for box in overview.boxes:
            state = Text(shortened(feed.state_of(box), 70), "bold red" if _needs_person(box) else "")
            table.add_row(Text(box.name), state, box.size, Text(box.repo or ""))
        # A new row never moves the cursor, so that a key press cannot approve what nobody has read.
        same = [index for index, row in enumerate(self._rows) if before and _name(row) == _name(before)]
        waiting = [index for index, row in enumerate(self._rows) if _needs_person(row)]
        table.move_cursor(row=(same or waiting or [0])[0])
        self._show_chosen()
        # A new row takes room from the preview.
        self.call_after_refresh(self._show_chosen)

    def on_data_table_row_highlighted(self) -> None:
        self._show_chosen()

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_chosen)

    def _is_cut(self, row: BoxInfo | Guarded | None) -> bool:
        """Return whether this is a held command of which the panel cannot show every character."""
        room = self._details.size
        return isinstance(row, Guarded) and len(Text(row.command).wrap(self.console, room.width or 1)) > room.height

    def _offered(self) -> dict[str, str]:
        return {"deny": "Deny"} if self._is_cut(self.chosen) else _labels(self.chosen)

    def _show_chosen(self) -> None:
        # An event may still arrive while the panel closes.
        if not self.screen_stack:
            return
        row, preview = self.chosen, self._details
        box = row if isinstance(row, BoxInfo) else None
        labels = self._offered()
        for button in self.query(Button):
            button.display, button.label = button.id in labels, Text(labels.get(button.id or "", ""))
        self.refresh_bindings()
        wanted = box and box.state == "up" and (box.name, box.pid, preview.size)
        if wanted != self._previewed or not wanted:
            self._previewed = wanted
            preview.update(Text.assemble((TOO_LONG, "bold red") if self._is_cut(row) else "", _description(row)))
            self._preview(
                box.name if box and wanted else None, (max(preview.size.width, 1), max(preview.size.height * 2, 1))
            )

    @work(exclusive=True, group="preview")
    async def _preview(self, name: str | None, within: tuple[int, int]) -> None:
        with contextlib.suppress(OmaboxError, OSError, ChannelClosed), contextlib.ExitStack() as cleanup:
            if name:
                link = streams.connect(registry.running(name))
                cleanup.callback(link.end)
                async for picture in streams.pictures(link, Watch(within=within)):
                    self._details.update(half_blocks(picture))
                    await asyncio.sleep(PREVIEW_INTERVAL)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "resume":
            return self._agents_stopped
        return action != "do" or parameters[0] in self._offered()

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.action_do(event.button.id or "")
        self._table.focus()

    def action_do(self, action: str) -> None:
        if self.chosen:
            self._do(partial(buttons.perform, action, _name(self.chosen)))

    def action_stop(self) -> None:
        if time.monotonic() - self._escaped_at > DOUBLE_PRESS_INTERVAL:
            self._escaped_at = time.monotonic()
            self.notify("Esc again stops every agent", timeout=DOUBLE_PRESS_INTERVAL)
        else:
            self._escaped_at = -DOUBLE_PRESS_INTERVAL
            self._do(partial(buttons.perform, "stop", None))

    def action_resume(self) -> None:
        self._do(partial(buttons.perform, "resume", None))

    @work
    async def _do(self, operation: Callable[[], str]) -> None:
        try:
            if message := await asyncio.to_thread(operation):
                self.notify(message, markup=False)
        except (OmaboxError, OSError) as error:
            self.notify(str(explained(error)), severity="error", markup=False)
