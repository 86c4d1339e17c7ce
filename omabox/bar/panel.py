"""Every box, with a live preview and the bar's actions, in a terminal."""

import asyncio
import contextlib
import os
import threading
from typing import ClassVar

from rich.color import Color
from rich.style import Style
from rich.text import Text
from textual import work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.widgets import Button, DataTable, Footer, Static

from omabox.actions.link import ChannelClosed
from omabox.actions.people import Watch
from omabox.api import streams
from omabox.api.streams import Picture
from omabox.bar import actions, feed
from omabox.box import registry
from omabox.box.registry import BoxInfo
from omabox.errors import OmaboxError, explained

KEYS = dict(zip(actions.NAMES, "pstrkiod", strict=True))
# A terminal redraws slowly, and a preview needs no more.
PREVIEW_INTERVAL = 0.3


def half_blocks(picture: Picture) -> Text:
    """Two pixels to a character."""

    def colour(x: int, y: int) -> Color:
        blue, green, red = picture.pixels[(at := min(y, picture.height - 1) * picture.stride + x * 4) : at + 3]
        return Color.from_rgb(red, green, blue)

    lines = (
        Text.assemble(*(("▀", Style(color=colour(x, y), bgcolor=colour(x, y + 1))) for x in range(picture.width)))
        for y in range(0, picture.height, 2)
    )
    return Text("\n", no_wrap=True).join(lines)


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
        Binding("q", "quit", "quit"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._boxes: list[BoxInfo] = []
        self._previewed: object = None

    def compose(self) -> ComposeResult:
        yield Static(f"{feed.MARK} omabox", id="title")
        yield DataTable(cursor_type="row")
        with HorizontalGroup(id="buttons"):
            yield from (Button(name, id=name, compact=True) for name in actions.NAMES)
        yield Static(id="preview")
        yield Footer()

    def on_mount(self) -> None:
        self.theme = "tokyo-night"
        self.query_one(DataTable).add_columns("Box", "State", "Size", "Repo")
        ended, self._running_marker = os.pipe()

        def follow() -> None:
            with contextlib.suppress(RuntimeError):  # The panel has closed.
                for boxes in feed.follow(ended):
                    self.call_from_thread(self._list, boxes)

        threading.Thread(target=follow, daemon=True).start()

    def on_unmount(self) -> None:
        os.close(self._running_marker)

    @property
    def chosen(self) -> BoxInfo | None:
        row = self.query_one(DataTable).cursor_row
        return self._boxes[row] if 0 <= row < len(self._boxes) else None

    def _list(self, boxes: list[BoxInfo]) -> None:
        table, before = self.query_one(DataTable), self.chosen
        self._boxes = boxes
        table.clear()
        for box in boxes:
            state = Text(
                " ".join(filter(str.isprintable, feed.state_of(box).split()))[:70],
                "bold red" * (box.control == "requested"),
            )
            table.add_row(Text(box.name), state, box.size, Text(box.repo or ""))
        # At first, the box that needs a person.
        rows = (
            row for row, box in enumerate(boxes) if (box.name == before.name if before else box.control == "requested")
        )
        table.move_cursor(row=next(rows, 0))
        self._show_chosen()

    def on_data_table_row_highlighted(self) -> None:
        self._show_chosen()

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_chosen)

    def _show_chosen(self) -> None:
        box, preview = self.chosen, self.query_one("#preview", Static)
        labels = feed.actions_for(box) if box else {}
        for button in self.query(Button):
            button.display, button.label = button.id in labels, labels.get(button.id or "", "")
        self.refresh_bindings()
        wanted = box and box.state == "up" and (box.name, box.pid, preview.size)
        if wanted != self._previewed or not wanted:
            self._previewed = wanted
            preview.update(Text(box.reason or "" if box else "No boxes. Start one with `omabox up`."))
            self._preview(
                box.name if box and wanted else None, (max(preview.size.width, 1), max(preview.size.height * 2, 1))
            )

    @work(exclusive=True, group="preview")
    async def _preview(self, name: str | None, within: tuple[int, int]) -> None:
        with contextlib.suppress(OmaboxError, OSError, ChannelClosed), contextlib.ExitStack() as cleanup:
            if name:
                cleanup.callback((link := streams.connect(registry.running(name))).end)
                async for picture in streams.pictures(link, Watch(within=within)):
                    self.query_one("#preview", Static).update(half_blocks(picture))
                    await asyncio.sleep(PREVIEW_INTERVAL)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "do" or bool(self.chosen and parameters[0] in feed.actions_for(self.chosen))

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.action_do(event.button.id or "")
        self.query_one(DataTable).focus()

    def action_do(self, action: str) -> None:
        if self.chosen:
            self._do(action, self.chosen.name)

    @work
    async def _do(self, action: str, name: str) -> None:
        try:
            if said := await asyncio.to_thread(actions.perform, action, name):
                self.notify(said, markup=False)
        except (OmaboxError, OSError) as error:
            self.notify(str(explained(error)), severity="error", markup=False)
