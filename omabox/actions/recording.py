"""A video of a screen. The keeper answers these."""

from typing import Annotated

from msgspec import Struct

from omabox.actions.base import Action, Done, Effect, Handwritten, Names
from omabox.actions.fields import Option
from omabox.actions.meanings import ScreenOption
from omabox.actions.values import Region
from omabox.system.deadlines import stretched


class Video(Struct):
    # On the host.
    path: str
    seconds: float
    frames: int


class StartRecording(Action[Done]):
    """Begin a video of a screen. It has the sound of `up --fake audio`, and pauses while a person has the box."""

    names = Names(cli="record start", python="start_recording", mcp="box start_recording")
    effect = Effect.CONTROL

    screen: ScreenOption = 0
    captions: Annotated[bool, Option("Caption each step.")] = False
    cut_idle: Annotated[bool, Option("Cut idle time to 1s.")] = False


class StopRecording(Action[Video]):
    """Finish the video, an MP4 file."""

    names = Names(cli=Handwritten("record stop"), python=Handwritten("stop_recording"), mcp="box stop_recording")
    effect = Effect.CONTROL

    def deadline(self) -> float:
        return stretched(120.0)


class Scenery(Struct):
    scale: float
    # In pixels of the screen.
    bars: list[Region]


class DescribeScenery(Action[Scenery]):
    """Describe what a recording needs to know to tell a caret or a bar's clock from a real change."""

    effect = Effect.INTERNAL

    screen: int
