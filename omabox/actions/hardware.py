"""Fake hardware: its state, changing it, and hearing what the fake speakers play."""

import shlex
import struct
from collections.abc import Iterable
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from omabox.actions.base import Action, Done, Effect, Names
from omabox.actions.fields import Argument, Field, Meaning, Option, fields_of
from omabox.actions.meanings import DEFAULT_TIMEOUT, TimeoutOption
from omabox.actions.reports import TextResult
from omabox.actions.values import FAKE_DEVICES, parse_fake_device
from omabox.errors import UsageError
from omabox.text.escaping import one_line

# Sound travels as 16-bit little-endian stereo samples.
SAMPLE_RATE, CHANNELS, BYTES_PER_FRAME = 48000, 2, 4
# This is -60 dB. The dither that some players add to silence is far below it.
AUDIBLE = 33
# It precedes each piece of sound that StreamSound sends: the seconds from the call's start to the piece's.
SOUND_HEADER = struct.Struct("<d")

MOST_NAMES, LONGEST_NAME = 50, 32
SWITCH_WORDS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}

# Each description completes the hint "write ...".
Percent = Annotated[int, Meta(ge=0, le=100, description="a whole number from 0 to 100")]
Volume = Annotated[int, Meta(ge=0, le=150, description="a whole number from 0 to 150")]
Seconds = Annotated[int, Meta(ge=0, le=1_000_000, description="a whole number of seconds, up to 1000000")]
Switch = Annotated[bool, Meta(description="true or false")]
Words = Annotated[str, Meta(max_length=1000, pattern=r"^[^\x00]*$", description="a text of up to 1000 characters")]
NameList = Annotated[
    list[Annotated[str, Meta(min_length=1, pattern=r"^[^\x00]*$")]],
    Meta(max_length=MOST_NAMES, description=f"up to {MOST_NAMES} names of up to {LONGEST_NAME} bytes, with commas"),
]
Value = str | int | bool | list[str]


class Battery(Struct):
    percent: Percent
    charging: Switch
    profile: Literal["power-saver", "balanced", "performance"]


class Bluetooth(Struct):
    powered: Switch
    # All that are in range. One that is not paired shows only during a scan.
    devices: NameList
    paired: NameList
    connected: NameList
    # The charge of each connected device.
    battery: Percent


class Wifi(Struct):
    enabled: Switch
    networks: NameList
    # Those of `networks` that need no password.
    open: NameList
    # A network's name, or empty.
    connected: Words
    # That of the connected network. The others are weaker.
    signal: Percent
    # What the other networks accept. If it is empty, they accept any.
    password: Words


class Audio(Struct):
    volume: Volume
    muted: Switch
    mic_volume: Volume
    mic_muted: Switch


class Media(Struct):
    status: Literal["playing", "paused", "stopped"]
    title: Words
    artist: Words
    album: Words
    length: Seconds
    position: Seconds


STATES: dict[str, type[Struct]] = dict(zip(FAKE_DEVICES, (Battery, Bluetooth, Wifi, Audio, Media), strict=True))


def _as_word(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    text = ",".join(value) if isinstance(value, list) else str(value)
    return shlex.quote(one_line(text))


class FakeStates(TextResult, omit_defaults=True):
    battery: Battery | None = None
    bluetooth: Bluetooth | None = None
    wifi: Wifi | None = None
    audio: Audio | None = None
    media: Media | None = None

    def __str__(self) -> str:
        """Return a line for each device, as `fake set` would take it."""
        lines = []
        for device in FAKE_DEVICES:
            if state := getattr(self, device):
                pairs = (f"{key}={_as_word(value)}" for key, value in msgspec.structs.asdict(state).items())
                lines.append(" ".join([device, *pairs]))
        return "\n".join(lines)


def _parse_pairs(words: Iterable[str]) -> dict[str, str]:
    pairs = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals:
            raise UsageError(f"{word!r} sets no key", hint="write KEY=VALUE; `omabox fake` shows the keys")
        pairs[key] = value
    return pairs


def _from_text(field: Field, text: str) -> object:
    """Return the value that a word of a command line stands for, or the word itself if it stands for none."""
    if field.plain_type is bool:
        return SWITCH_WORDS.get(text.lower(), text)
    if field.plain_type is int:
        return msgspec.convert(text.removesuffix("%"), int, strict=False)
    if get_origin(field.plain_type) is list:
        return [name.strip() for name in text.split(",") if name.strip()]
    return text


def _typed_value(field: Field, given: Value) -> Any:
    choices = get_args(field.plain_type) if get_origin(field.plain_type) is Literal else ()
    hint = f"choose from {', '.join(choices)}" if choices else f"write {field.help}"
    refusal = UsageError(f"{field.name} cannot be {given!r}", hint=hint)
    try:
        value = msgspec.convert(_from_text(field, given) if isinstance(given, str) else given, field.annotation)
    except msgspec.ValidationError:
        raise refusal from None
    if not isinstance(value, list):
        return value
    if any(len(name.encode(errors="replace")) > LONGEST_NAME for name in value):
        raise refusal
    return list(dict.fromkeys(value))


class Fakes(Action[FakeStates]):
    """Show the state of the fake hardware that `up --fake` gave the box."""

    names = Names(cli="fake", python="fakes", mcp="services fakes")
    effect = Effect.READ


class SetFake(Action[FakeStates]):
    """Change a fake device, and show its new state."""

    names = Names(cli="fake set", python="set_fake", mcp="services set_fake")
    effect = Effect.CHANGE

    device: Annotated[str, Argument(f"One of {', '.join(FAKE_DEVICES)}.")]
    values: Annotated[
        dict[str, Value],
        Meaning(parse=_parse_pairs, repeats=True, python_type="Mapping[str, str | int | bool | list[str]]"),
        Argument("Such as percent=12. `fake` shows each device's keys.", "KEY=VALUE..."),
    ]

    def check(self) -> None:
        self.changes()

    def changes(self) -> dict[str, Any]:
        """Return the values with the types that the device's state has."""
        fields = {field.name: field for field in fields_of(STATES[parse_fake_device(self.device)])}
        hint = f"choose from {', '.join(fields)}"
        if not self.values:
            raise UsageError("there is no key to set", hint=hint)
        for key in self.values:
            if key not in fields:
                raise UsageError(f"the fake {self.device} has no key {key!r}", hint=hint)
        return {key: _typed_value(fields[key], value) for key, value in self.values.items()}


class Sound(TextResult):
    # The loudest sample, in decibels below full scale. None after a wait for silence.
    peak_db: float | None

    def __str__(self) -> str:
        return "" if self.peak_db is None else f"heard a sound with a peak of {self.peak_db:g} dB"


class WaitSound(Action[Sound]):
    """Wait for a sound that is playing, or that began since the last action. It needs `up --fake audio`."""

    names = Names(cli="wait sound", python="wait_sound", mcp="wait sound")
    effect = Effect.CHANGE

    gone: Annotated[bool, Option("Wait for silence.")] = False
    timeout: TimeoutOption = DEFAULT_TIMEOUT


class StreamSound(Action[Done]):
    """Stream what the speakers play. An empty DATA message marks the start; each later one has a SOUND_HEADER."""

    effect = Effect.INTERNAL

    def deadline(self) -> None:
        return None
