"""A program's log, as the searches for problems read it."""

import asyncio
import os

import pytest

from omabox.session.log import Log

pytestmark = pytest.mark.no_box


def test_a_line_with_no_newline_is_held_back_until_the_log_ends():
    async def play():
        ours, theirs = os.pipe()
        log = Log(ours)
        os.write(theirs, b"one\ntw")
        assert log.lines_since(0) == (b"one\n", 4)
        os.write(theirs, b"o")
        os.close(theirs)
        while not log.has_ended:
            await log.next_change.wait()
        assert log.lines_since(4) == (b"two", 7)

    asyncio.run(play())
