"""Lists and tables with too many rows to read: finding the rows that are on show, and a row by its name."""

import re
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field

from omabox.actions.values import Region
from omabox.elements.targets import normalize_name
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import Accessible, State, for_each
from omabox.elements.widgets.toolkits.base import Toolkit
from omabox.elements.widgets.widget import Widget

# A widget with more children than this is a long list.
LONG_LIST = 64
# The rows on show end where this many in a row are out of view. A few may be hidden by a filter.
BATCH = 8
MAX_ON_SHOW = 512
MAX_COLUMNS_SEARCHED, MAX_SEARCHED, SEARCH_BATCH = 16, 50_000, 64
MAX_ROW_DEPTH = 8
# The points, as fractions of the view, at which to look for a first cell.
PROBES = [(across, down) for down in (0.5, 0.2, 0.8) for across in (0.5, 0.1, 0.02)]


@dataclass
class LongList:
    """A list is a table with one column."""

    widget: Widget
    toolkit: Toolkit
    rows: int
    columns: int
    is_table: bool
    _cells: dict[tuple[int, int], Accessible | None] = field(default_factory=dict)

    @classmethod
    async def of(cls, widget: Widget, toolkit: Toolkit) -> "LongList":
        # A page's table has rows as its children, and not cells.
        if not toolkit.overflows and await widget.accessible.has("Table"):
            rows, columns = await for_each(widget.accessible.get, ("Table.NRows", "Table.NColumns"))
            if rows and columns and widget.child_count >= rows * min(columns, 2):
                return cls(widget, toolkit, rows, columns, is_table=True)
        return cls(widget, toolkit, widget.child_count, 1, is_table=False)

    async def cell(self, place: tuple[int, int]) -> Accessible | None:
        table = self.widget.accessible
        if place not in self._cells:
            if self.is_table:
                self._cells[place] = table.other(await table.call("Table.GetAccessibleAt", "ii", *place))
            else:
                self._cells[place] = await table.child(place[0])
        return self._cells[place]

    async def on_show(self, view: Region) -> list[Accessible]:
        """Return the column headers and the cells that are in `view`."""
        start = await self._estimate(view) or await self._probe(view) or await self._bisect(view)
        row, column = start

        async def is_in_view(place: tuple[int, int]) -> bool:
            region = await self._region(place)
            return bool(region and region.overlap(view))

        rows = await _run_around(row, self.rows, lambda each: is_in_view((each, column)))
        columns = await _run_around(column, self.columns, lambda each: is_in_view((row, each)))
        headers = await for_each(self._header, columns) if self.is_table else []
        cells = await for_each(self.cell, [(row, column) for row in rows for column in columns])
        return list(dict.fromkeys(filter(None, [*headers, *cells])))

    async def first(self, count: int) -> list[Accessible]:
        """Return the first cells, whether they are on show or not."""
        places = (divmod(index, self.columns) for index in range(min(count, self.rows * self.columns)))
        return list(filter(None, await for_each(self.cell, places)))

    async def named(self, name: str) -> list[Accessible]:
        """Return the first cells that have this normalized name, or hold a widget that has."""
        if cell := await self.toolkit.cell_named(self.widget, name):
            return [cell]
        if self._is_endless:
            return []

        async def if_named(place: tuple[int, int]) -> Accessible | None:
            cell = await self.cell(place)
            return cell if cell and name in await self._names(cell) else None

        # Most long lists are sorted, so look where the name would be before reading them all.
        likely = await self._sorted_row(name)
        if found := await if_named((likely, 0)):
            neighbours = [(row, 0) for row in (likely - 1, likely + 1) if 0 <= row < self.rows]
            return [found, *filter(None, await for_each(if_named, neighbours))]
        for places in self._batches_to_search():
            if matches := list(filter(None, await for_each(if_named, places))):
                return matches
        return []

    @property
    def _is_endless(self) -> bool:
        """Return whether it is too large to search at all. A sheet is, and creates each cell that it is asked for."""
        return self.rows * self.columns > MAX_SEARCHED * MAX_COLUMNS_SEARCHED

    @property
    def _searched_columns(self) -> int:
        return min(self.columns, MAX_COLUMNS_SEARCHED)

    def _batches_to_search(self) -> Iterator[list[tuple[int, int]]]:
        """Yield the row and column of each cell that a search may read, a batch at a time."""
        columns = self._searched_columns
        total = min(self.rows * columns, MAX_SEARCHED)
        for start in range(0, total, SEARCH_BATCH):
            yield [divmod(index, columns) for index in range(start, min(start + SEARCH_BATCH, total))]

    @property
    def is_searched_whole(self) -> bool:
        return self.columns <= MAX_COLUMNS_SEARCHED and self.rows * self.columns <= MAX_SEARCHED

    async def holding(self, part: str) -> list[Accessible]:
        """Return the cells of the rows in which a normalized name holds this text."""
        if self._is_endless:
            return []

        async def holds(place: tuple[int, int]) -> bool:
            cell = await self.cell(place)
            return bool(cell and any(part in name for name in await self._names(cell)))

        rows: dict[int, None] = {}
        for places in self._batches_to_search():
            for place, is_match in zip(places, await for_each(holds, places), strict=True):
                if is_match:
                    rows[place[0]] = None
        cells = await for_each(self.cell, [(row, column) for row in rows for column in range(self._searched_columns)])
        return list(filter(None, cells))

    async def _header(self, column: int) -> Accessible | None:
        table = self.widget.accessible
        # A sheet's headers are its own cells.
        if self.columns > MAX_ON_SHOW:
            return None
        return table.other(await table.call("Table.GetColumnHeader", "i", column))

    async def _region(self, place: tuple[int, int]) -> Region | None:
        cell = await self.cell(place)
        extents = await cell.extents(self.toolkit.relative_to) if cell else None
        return self.widget.space.region(extents) if extents and extents.width and extents.height else None

    async def _estimate(self, view: Region) -> tuple[int, int] | None:
        """Return the place of a row in view, if the list is as tall as all its rows and they are about alike."""
        whole = self.widget.region
        if self.is_table or not whole or whole.height <= view.height:
            return None
        row = int((view.y + view.height / 2 - whole.y) / whole.height * self.rows)
        region = await self._region((row, 0)) if 0 <= row < self.rows else None
        return (row, 0) if region and region.overlap(view) else None

    async def _probe(self, view: Region) -> tuple[int, int] | None:
        """Return the place of some cell in view, by the toolkit's hit test."""
        table = self.widget.accessible
        for across, down in PROBES:
            point = self.widget.space.toolkit_point(view.x + view.width * across, view.y + view.height * down)
            cell = await table.at_point(*point, self.toolkit.relative_to)
            for _ in range(MAX_ROW_DEPTH):
                parent = await cell.parent() if cell and cell != table else None
                if cell and parent == table and (place := await self._place_of(cell)):
                    return place
                cell = parent if parent != table else None
        return None

    async def _place_of(self, cell: Accessible) -> tuple[int, int] | None:
        index = await cell.call("Accessible.GetIndexInParent")
        if index is None or index < 0:
            return None
        if not self.is_table:
            return index, 0
        row = await self.widget.accessible.call("Table.GetRowAtIndex", "i", index)
        column = await self.widget.accessible.call("Table.GetColumnAtIndex", "i", index)
        return None if row is None or column is None or min(row, column) < 0 else (row, column)

    async def _bisect(self, view: Region) -> tuple[int, int]:
        """Return the place of the first row that reaches into the view, by the rows' positions."""

        async def is_above(row: int) -> bool:
            region = await self._region((row, 0))
            return bool(region and region.y + region.height <= view.y)

        return await _first_that_fails(self.rows, is_above), 0

    async def _sorted_row(self, name: str) -> int:
        async def is_before(row: int) -> bool:
            cell = await self.cell((row, 0))
            names = await self._names(cell) if cell else []
            return bool(names) and _sort_key(names[0]) < _sort_key(name)

        return await _first_that_fails(self.rows, is_before)

    async def _names(self, accessible: Accessible, depth: int = 0) -> list[str]:
        """Return the row's own name, or else the names of the widgets in it."""
        widget = Widget(accessible, None, name=await accessible.name())
        if name := self.toolkit.name(widget):
            return [normalize_name(name)]
        if depth == MAX_ROW_DEPTH or not 0 < await accessible.child_count() <= LONG_LIST:
            return []
        return [name for child in await accessible.children() for name in await self._names(child, depth + 1)]


def is_long(widget: Widget) -> bool:
    """Return whether the widget's children are too many to ask for, and can be taken for rows."""
    if widget.child_count <= LONG_LIST:
        return False
    # Anything else with a few hundred children, such as a toolbar or a page, may lay them out in any order.
    return State.MANAGES_DESCENDANTS in widget.state or widget.kind in roles.LISTS or widget.child_count > MAX_ON_SHOW


async def _run_around(start: int, count: int, holds: Callable[[int], Awaitable[bool]]) -> list[int]:
    """Return the indexes near `start` for which `holds` is true."""
    found = []
    for indexes in (range(start, count), range(start - 1, -1, -1)):
        for offset in range(0, min(len(indexes), MAX_ON_SHOW), BATCH):
            batch = indexes[offset : offset + BATCH]
            held = [index for index, is_so in zip(batch, await for_each(holds, batch), strict=True) if is_so]
            if not held:
                break
            found += held
    return sorted(found)


async def _first_that_fails(count: int, holds: Callable[[int], Awaitable[bool]]) -> int:
    """Bisect for the first index for which `holds` is false. Return the last index if there is none."""
    low, high = 0, count - 1
    while low < high:
        middle = (low + high) // 2
        if await holds(middle):
            low = middle + 1
        else:
            high = middle
    return low


def _sort_key(name: str) -> list[str]:
    """Order names as file managers do, with "row 9" before "row 10"."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]
