"""record stop."""

from omabox.actions.reports import Report
from omabox.cli.handwritten import OutputFile, command
from omabox.cli.invocation import Invocation
from omabox.grammar.reach import WITHIN_A_BOX


@command("record stop", WITHIN_A_BOX)
def stop_recording(
    call: Invocation,
    output: OutputFile = None,
) -> Report:
    """Finish the video, an .mp4 file, and print its path."""
    video = call.box.stop_recording(output)
    return Report(video, video.path)
