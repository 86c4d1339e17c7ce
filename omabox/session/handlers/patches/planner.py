"""Deciding how to spend each update's bytes.

Every update covers every changed tile, so a key's echo never queues behind a large change. Small changes go exactly,
the others go roughly if they must, and the remaining bytes refine tiles that have come to rest.
"""

from omabox.actions.patches import Patch
from omabox.compositor.frame import Frame
from omabox.session.handlers.patches import images
from omabox.session.handlers.patches.tiles import Grid, Quality, Tile, clusters

# A tile is refined once it has not changed for this many seconds.
REST = 0.4
# With a smaller budget than this, bytes are scarcer than the time that it takes to save them.
AMPLE_BUDGET = 128 * 1024
# A tile that takes more bytes than this as PNG is likely part of a photograph, and is made sharp before it is exact.
PHOTOGRAPHIC_SIZE = 4096
# About how many times smaller such a tile is when it is only sharp.
SHARP_SAVING = 10


class Update:
    """The patches chosen so far, and the bytes that are left."""

    def __init__(self, frame: Frame, budget: int) -> None:
        self.frame, self.room = frame, budget
        self.patches: list[Patch] = []
        self._is_compact = budget < AMPLE_BUDGET

    def add(self, patches: list[Patch], tiles: list[Tile], quality: Quality) -> None:
        self.patches += patches
        self.room -= images.size_of(patches)
        for tile in tiles:
            tile.quality = quality

    def exact(self, tiles: list[Tile]) -> list[Patch]:
        return images.exact(self.frame, tiles, compact=self._is_compact)

    def add_exact_if_it_fits(self, tiles: list[Tile], room: int) -> bool:
        if images.estimated_size(tiles) > room:
            return False
        patches = self.exact(tiles)
        if images.size_of(patches) > room:
            return False
        self.add(patches, tiles, Quality.EXACT)
        return True


class Planner:
    def __init__(self) -> None:
        self._grid = Grid()

    def patches_for(self, frame: Frame, budget: int, now: float) -> list[Patch]:
        """Return the next patches for a page that has drawn all the earlier ones, in about `budget` bytes."""
        changed = self._grid.update(frame, now)
        resting = [tile for tile in self._grid.inexact() if now - tile.changed_at >= REST]
        update = Update(frame, budget)
        if changed and not update.add_exact_if_it_fits(changed, budget):
            too_large = _add_small_changes(update, changed)
            if too_large:
                # A video must leave some room, or what lies around it would stay rough.
                room = update.room // 2 if resting else update.room
                update.add([images.rough(frame, too_large, room)], too_large, Quality.ROUGH)
        if resting and update.room > 0:
            _refine(update, resting)
        return update.patches

    def time_until_refinement(self, now: float) -> float | None:
        """Return the seconds until a tile can be refined, or None if the page's picture is exact."""
        return min((max(tile.changed_at + REST - now, 0) for tile in self._grid.inexact()), default=None)


def _add_small_changes(update: Update, changed: list[Tile]) -> list[Tile]:
    """Spend up to half of the room on exact patches of the smallest changes, and return the other tiles."""
    reserved = update.room // 2
    # Typing beside a video touches it, so what is in motion is grouped apart from what is not.
    groups = clusters(tile for tile in changed if not tile.is_in_motion)
    groups += clusters(tile for tile in changed if tile.is_in_motion)
    too_large = []
    for group in sorted(groups, key=len):
        if not update.add_exact_if_it_fits(group, update.room - reserved):
            too_large += group
    return too_large


def _refine(update: Update, resting: list[Tile]) -> None:
    """Improve as many tiles as there is room for, and at least one. Rough ones go first, the newest of them first."""
    if update.add_exact_if_it_fits(resting, update.room):
        return
    to_sharpen: list[Tile] = []
    to_finish: list[Tile] = []
    room = update.room
    for tile in sorted(resting, key=lambda tile: (tile.quality is Quality.SHARP, -tile.changed_at)):
        size = images.estimated_size([tile])
        is_sharpened = tile.quality is Quality.ROUGH and size > PHOTOGRAPHIC_SIZE
        room -= size // SHARP_SAVING if is_sharpened else size
        if room < 0 and (to_sharpen or to_finish):
            break
        if is_sharpened:
            to_sharpen.append(tile)
        else:
            to_finish.append(tile)
    update.add(images.sharp(update.frame, to_sharpen), to_sharpen, Quality.SHARP)
    update.add(update.exact(to_finish), to_finish, Quality.EXACT)
