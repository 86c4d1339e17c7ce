"""Small values that people type or read: durations, times, sizes, scales, regions and the names of themes."""

import math
import re
import time
from collections.abc import Iterable

from msgspec import Struct

from omabox.errors import UsageError

UNIT_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}
LONGEST_DURATION = 365 * 86400
SMALLEST_SIDE, LARGEST_SIDE = 64, 8192
MOST_SCREENS = 8
# Wayland expresses a fractional scale in 120ths.
SCALE_STEPS = 120
FAKE_DEVICES = ("battery", "bluetooth", "wifi", "audio", "media")


class Region(Struct, frozen=True):
    x: int
    y: int
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.x},{self.y} {self.width}x{self.height}"

    @property
    def corners(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.x + self.width, self.y + self.height

    @classmethod
    def between(cls, left: int, top: int, right: int, bottom: int) -> "Region":
        return cls(left, top, right - left, bottom - top)

    @classmethod
    def around(cls, regions: Iterable["Region"]) -> "Region":
        """Return the smallest region that holds all of these. There must be at least one."""
        lefts, tops, rights, bottoms = zip(*(region.corners for region in regions), strict=True)
        return cls.between(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def middle(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def grown(self, margin: int) -> "Region":
        return Region(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)

    def moved(self, x: int, y: int) -> "Region":
        return Region(self.x + x, self.y + y, self.width, self.height)

    def overlap(self, other: "Region") -> "Region | None":
        ours, theirs = self.corners, other.corners
        shared = Region.between(*map(max, ours[:2], theirs[:2]), *map(min, ours[2:], theirs[2:]))
        return shared if shared.width > 0 and shared.height > 0 else None

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height


class Mode(Struct, frozen=True):
    width: int
    height: int
    hertz: int = 60

    def __str__(self) -> str:
        return f"{self.width}x{self.height}" + ("" if self.hertz == 60 else f"@{self.hertz}")


def _match(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text.strip(), re.ASCII)


def parse_duration(value: str | float) -> float:
    """Return seconds, from `500ms`, `10s`, `30m`, `2h`, or a number of seconds."""
    if isinstance(value, str):
        match = _match(r"(\d{1,9}(?:\.\d+)?)(ms|s|m|h)?", value)
        seconds = float(match[1]) * UNIT_SECONDS[match[2] or "s"] if match else -1
    else:
        seconds = value
    if not 0 <= seconds <= LONGEST_DURATION:
        raise UsageError(f"{value!r} is not a duration of up to a year", hint="write 500ms, 10s, 30m, 2h or 0")
    return float(seconds)


def format_duration(seconds: float) -> str:
    for unit, length in UNIT_SECONDS.items():
        if seconds >= length and seconds % length == 0:
            return f"{seconds / length:.0f}{unit}"
    return f"{seconds:g}s" if seconds else "0"


def utc_text(seconds: float | None = None) -> str:
    """Return a time as omabox reports it, by default now."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def parse_theme(name: str) -> str:
    """Return the name that Omarchy gives the theme's folder."""
    return name.strip().lower().replace(" ", "-")


def parse_region(text: str) -> Region:
    match = _match(r"(-?\d{1,6}) *, *(-?\d{1,6}) +([1-9]\d{0,5})x([1-9]\d{0,5})", text)
    if not match:
        raise UsageError(f"{text!r} is not a region", hint="write 'X,Y WxH', such as '10,20 300x200'")
    return Region(*map(int, match.groups()))


def parse_point(text: str) -> tuple[int, int]:
    match = _match(r"(-?\d{1,6}) *, *(-?\d{1,6})", text)
    if not match:
        raise UsageError(f"{text!r} is not a point", hint="write X,Y, such as 640,400")
    return int(match[1]), int(match[2])


def parse_scale(value: float | str) -> float:
    if not _match(r"\d{1,3}(\.\d+)?", str(value)):
        raise UsageError(f"{value!r} is not a scale", hint="write a number from 0.5 to 4, such as 1.25")
    return float(value)


def parse_mode(text: str) -> Mode:
    if not (match := _match(r"(\d{1,6})x(\d{1,6})(?:@(\d{1,6}))?", text)):
        raise UsageError(f"{text!r} is not a size", hint="write WxH or WxH@HZ, such as 1280x800")
    mode = Mode(int(match[1]), int(match[2]), int(match[3] or 60))
    if not all(SMALLEST_SIDE <= side <= LARGEST_SIDE for side in (mode.width, mode.height)):
        raise UsageError(
            f"the size {text} is out of range", hint=f"keep each side from {SMALLEST_SIDE} to {LARGEST_SIDE}"
        )
    if not 1 <= mode.hertz <= 240:
        raise UsageError(f"the refresh rate in {text} is out of range", hint="keep it from 1 to 240")
    return mode


def fitting_scales(width: int, height: int) -> list[float]:
    """Return the scales from 0.5 to 4 that give a whole number of logical pixels each way."""
    common = math.gcd(width, height) * SCALE_STEPS
    steps = range(SCALE_STEPS // 2, SCALE_STEPS * 4 + 1)
    return [step / SCALE_STEPS for step in steps if common % step == 0]


def exact_scale(mode: Mode, scale: float) -> float:
    """Return the fitting scale that `scale` stands for, as 1.33 does for 4/3. Hyprland would replace any other."""
    fitting = fitting_scales(mode.width, mode.height)
    for candidate in fitting:
        if abs(candidate - scale) < 0.004:
            return candidate
    choices = ", ".join(f"{candidate:.4g}" for candidate in fitting)
    raise UsageError(
        f"the scale {scale:g} does not divide {mode.width}x{mode.height}",
        hint=f"those that fit are {choices}",
    )


class Change(Struct):
    """What became different on a screen."""

    region: Region | None = None
    opened: list[str] = []
    closed: list[str] = []
    # Where the screen never came to rest, as with a spinner or a video.
    moving: Region | None = None

    def __str__(self) -> str:
        lines = [f"changed {self.region}" if self.region else "nothing changed"]
        lines += [f"opened {window}" for window in self.opened]
        lines += [f"closed {window}" for window in self.closed]
        if self.moving:
            lines.append(f"it keeps moving at {self.moving}")
        return "\n".join(lines)


def parse_fake_device(name: str) -> str:
    if name not in FAKE_DEVICES:
        raise UsageError(f"{name!r} is not a device that can be faked", hint=f"choose from {', '.join(FAKE_DEVICES)}")
    return name
