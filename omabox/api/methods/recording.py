"""The methods for `omabox.actions.recording`. `python -m tools.generate` writes this file from the declarations."""

from omabox.actions.base import Done
from omabox.actions.recording import StartRecording
from omabox.api.core import BoxCore


class RecordingMethods(BoxCore):
    def start_recording(self, screen: int = 0, captions: bool = False, cut_idle: bool = False) -> Done:
        """Begin a video of a screen. It has the sound of `up --fake audio`, and pauses while a person has the box.

        screen: The screen, counted from 0.
        captions: Caption each step.
        cut_idle: Cut idle time to 1s.
        """
        return self._perform(StartRecording, locals())
