"""A video of a screen. The keeper answers these."""

from msgspec import Struct

from omabox.actions.base import Action, Done, ScreenIndex


class Video(Struct):
    # On the host.
    path: str
    seconds: float
    frames: int


class StartRecording(Action[Done]):
    """Begin a video of a screen. It pauses while a person has the box."""

    screen: ScreenIndex = 0


class StopRecording(Action[Video]):
    """Finish the video, an MP4 file."""

    def deadline(self) -> float:
        return 120
