"""The live page's picture, on slow links and fast ones.

The benchmarks are imported inside the tests, since the second pass collects this file in a copy without them.
"""

import asyncio
import io
import math
import random

import pytest
from harness import PATIENCE, eventually
from PIL import Image
from websockets.asyncio.client import connect as open_page
from websockets.asyncio.server import serve
from websockets.frames import Opcode
from websockets.protocol import CLIENT, Protocol

from omabox.actions.patches import Patch, PatchUpdate
from omabox.actions.values import Region
from omabox.api.streams import connect
from omabox.box import registry
from omabox.compositor.frame import XRGB, Frame
from omabox.session.handlers.patches.images import size_of
from omabox.session.handlers.patches.planner import REST, Planner
from omabox.session.handlers.people import changed_bands
from omabox.watch.frames import UPDATES_IN_FLIGHT, FrameSender, messages_of
from omabox.watch.link_speed import UPDATE_SECONDS, LinkSpeed

BYTES_A_SECOND = 1_000_000 // 8
SLOW_BUDGET = int(BYTES_A_SECOND * UPDATE_SECONDS)


def frame_of(image):
    return Frame(image.convert("RGB").tobytes("raw", "BGRX"), *image.size, image.width * 4, XRGB)


def noise(size, seed):
    return Image.frombytes("RGB", size, random.Random(seed).randbytes(size[0] * size[1] * 3))


def pictures_sent(relay):
    """Return the binary messages that have been sent on the page's WebSocket."""
    download = next(bytes(each) for each in relay.downloads if each.startswith(b"HTTP/1.1 101"))
    reader = Protocol(CLIENT, max_size=None)
    reader.receive_data(download.partition(b"\r\n\r\n")[2])
    return [frame.data for frame in reader.events_received() if frame.opcode is Opcode.BINARY]


def test_a_page_on_a_slow_link_gets_small_messages_and_ends_up_exact(host):
    from benchmarks.live_page import SHOW_PICTURE, photograph, shows_exactly
    from benchmarks.slow_relay import slow_relay

    box, viewer = host.up("watched", size="650x410"), host.up("viewer", size="640x480")
    box.put(photograph((640, 800)), "/tmp/photograph.png")
    box.start([*SHOW_PICTURE, "/tmp/photograph.png"])
    box.wait_window("beside", timeout=PATIENCE)
    box.start(["foot", "cat"], wait=True, timeout=PATIENCE)

    def wait_until_exact():
        box.wait_still(timeout=PATIENCE)
        eventually(lambda: shows_exactly(viewer, box, Region(0, 0, *box.shot().size)))

    with slow_relay(box.watch()) as relay:
        viewer.browser.open(relay.url, timeout=PATIENCE)
        wait_until_exact()
        loading = pictures_sent(relay)
        assert any(b"JFIF" in message for message in loading), "the photograph never came roughly"

        before = box.shot().image()
        box.type("hello", wait=True, timeout=PATIENCE)
        wait_until_exact()
        echo = pictures_sent(relay)[len(loading) :]
        whole_rows = changed_bands(frame_of(before), frame_of(box.shot().image()))
        assert 0 < sum(map(len, echo)) < sum(len(band.pixels) for band in whole_rows) / 4

        # On a fast link an update is larger than a message may be, and the page puts it together.
        relay.bits_per_second, relay.round_trip = math.inf, 0
        box.set_screen(0, size="1280x800")
        wait_until_exact()
        assert max(map(len, pictures_sent(relay))) < BYTES_A_SECOND


def test_a_page_that_draws_nothing_is_sent_nothing_more(host):
    box = host.up("watched", size="640x480")
    box.start(["foot", "sh", "-c", "while :; do date +%N; sleep 0.02; done"])
    box.wait_window("foot", timeout=PATIENCE)

    async def send_frames(page):
        link = connect(registry.running("watched"))
        sender = FrameSender(page, link)
        sending = asyncio.create_task(sender.send(0))
        async for _ in page:
            sender.note_drawn()
        sending.cancel()
        link.end()

    async def count_updates_while_hidden():
        async with serve(send_frames, "127.0.0.1", 0) as server:
            url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            async with open_page(url, proxy=None) as hidden, open_page(url, proxy=None) as shown:
                await hidden.recv()
                for _ in range(20):
                    await shown.recv()
                    await shown.send("drawn")
                await hidden.close()
                return 1 + len([message async for message in hidden])

    assert asyncio.run(count_updates_while_hidden()) <= UPDATES_IN_FLIGHT


class Page:
    """Draws a planner's patches with Pillow, on a clock of its own."""

    def __init__(self, size):
        self.picture, self.planner, self.now = Image.new("RGB", size), Planner(), 0.0

    def update(self, screen, budget):
        self.now += UPDATE_SECONDS
        patches = self.planner.patches_for(frame_of(screen), budget, self.now)
        for patch in patches:
            image = Image.open(io.BytesIO(patch.image)).resize((patch.area.width, patch.area.height))
            for part in patch.parts:
                self.picture.paste(image.crop(part.moved(-patch.area.x, -patch.area.y).corners), part.corners)
        return patches

    def shows(self, screen, corners=None):
        return self.picture.crop(corners).tobytes() == screen.crop(corners).tobytes()


@pytest.mark.no_box
def test_a_key_beside_a_video_is_exact_in_the_next_update_and_the_video_once_it_stops():
    screen = Image.new("RGB", (650, 330), "navy")
    page, letter = Page(screen.size), (300, 100, 310, 116)
    for number in range(6):
        screen.paste(noise((330, 330), number), (320, 0))
        if number == 5:
            screen.paste(noise((10, 16), number), letter)
        assert size_of(page.update(screen, SLOW_BUDGET)) <= SLOW_BUDGET
    assert page.shows(screen, (0, 0, 320, 330))
    assert not page.shows(screen)
    assert page.planner.time_until_refinement(page.now) == pytest.approx(REST)

    for _ in range(60):
        assert size_of(page.update(screen, SLOW_BUDGET)) <= 1.5 * SLOW_BUDGET
    assert page.shows(screen)
    assert page.planner.time_until_refinement(page.now) is None
    assert page.update(screen, SLOW_BUDGET) == []


@pytest.mark.no_box
def test_with_an_ample_budget_every_update_is_exact():
    page = Page((333, 217))
    for number in range(6):
        screen = noise((333, 217), number)
        page.update(screen, 1_000_000)
        assert page.shows(screen)


@pytest.mark.no_box
def test_the_budget_follows_the_links_speed_whatever_its_delay():
    speed, now, round_trip = LinkSpeed(), 0.0, 0.2
    speed.note_delivery(0, -round_trip, now)
    for bytes_a_second in (BYTES_A_SECOND, 100 * BYTES_A_SECOND, BYTES_A_SECOND / 2):
        for _ in range(4):
            sent_at, now = now, now + round_trip + speed.budget / bytes_a_second
            speed.note_delivery(speed.budget, sent_at, now)
        assert speed.budget == pytest.approx(bytes_a_second * UPDATE_SECONDS, rel=0.01)

    budget = speed.budget
    speed.note_delivery(300, now, now + 2)
    assert speed.budget == budget, "a small update that was held up says nothing about the speed"


@pytest.mark.no_box
def test_no_message_takes_a_second_at_a_megabit_whatever_the_box_sends():
    area, image = Region(0, 0, 1, 1), random.Random(0).randbytes(1_000_000)
    messages = list(messages_of(PatchUpdate(1, 1, [Patch(area, [area] * 10_000, image)], None)))
    assert max(map(len, messages)) < BYTES_A_SECOND
    assert b"".join(message.partition(b"\n")[2] for message in messages).endswith(image)
