"""Captions and cuts in a video, checked by decoding the file and reading its frames."""

import array
import io
import itertools
import os
import re
import subprocess
from typing import Literal, get_args, get_origin

import pytest
from harness import PATIENCE, coloured_foot, colours
from PIL import Image, ImageChops, ImageDraw

from omabox import OmaboxError
from omabox.actions.catalog import every_action
from omabox.actions.fields import fields_of
from omabox.actions.recording import Scenery
from omabox.actions.values import Region
from omabox.box.keeper.caption_strip import CaptionStrip
from omabox.box.keeper.video_idle import is_real_change
from omabox.trace.captions import Caption, caption_of, is_worth_showing
from omabox.trace.format import Problem, Step

RATE = 10
FORM = """
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
window, column = Gtk.Window(), Gtk.Box(orientation="vertical")
for name in ("Name", "Password"):
    column.add(entry := Gtk.Entry(visibility=name == "Name"))
    entry.get_accessible().set_name(name)
column.add(Gtk.Button(label="Save"))
window.add(column)
window.show_all()
Gtk.main()
"""
CLOCK_BAR = '{"layer": "top", "position": "bottom", "modules-center": ["clock"], "clock": %s}'
CLOCK = '{"interval": 1, "format": "{:%A %H:%M:%S}"}'


def decoded(video, *options):
    return subprocess.check_output(["ffmpeg", "-v", "error", "-i", video.path, *options, "-"])


def probed(video, entry):
    command = ["ffprobe", "-v", "error", "-select_streams", "v", "-show_entries", f"stream={entry}", "-of", "csv=p=0"]
    return float(subprocess.check_output([*command, video.path]))


def captions_in(video, width, screen_height):
    """Return the words of each caption, as tesseract reads them, with the seconds for which it stays."""
    size = width, int(probed(video, "height")) - screen_height
    crop = f"crop={width}:{size[1]}:0:{screen_height},fps={RATE}"
    pixels, length = decoded(video, "-vf", crop, "-f", "rawvideo", "-pix_fmt", "gray"), size[0] * size[1]
    stretches = []
    for start in range(0, len(pixels), length):
        strip = Image.frombytes("L", size, pixels[start : start + length])
        if not stretches or ImageChops.difference(strip, stretches[-1][0]).getextrema()[1] > 100:
            stretches.append([])
        stretches[-1].append(strip)
    written = [strips for strips in stretches if strips[0].getextrema()[1] > 200]
    pages = [ImageChops.invert(strips[-1]).resize((2 * size[0], 2 * size[1])) for strips in written]
    pages[0].save(file := io.BytesIO(), "TIFF", save_all=True, append_images=pages[1:])
    command = ["env", "OMP_THREAD_LIMIT=1", "tesseract", "-", "-", "--psm", "7"]
    texts = subprocess.run(command, input=file.getvalue(), capture_output=True, check=True).stdout.decode().split("\f")
    words = [" ".join(re.findall(r"[A-Za-z0-9]+", text)) for text in texts]
    return [(text, len(strips) / RATE) for text, strips in zip(words, written, strict=True)]


def test_each_step_of_a_fast_script_can_be_read_and_no_secret_can(host):
    box = host.up("b", size="1000x500")
    # Python acts as the agent, so a command line with no session is a person's.
    agent = {"OMABOX_SESSION": "agent"}
    os.environ.update(agent)
    box.start(["/usr/bin/python3", "-c", FORM], wait=True)
    save = re.search(r'"Save" (@e\d+)', box.widget.snapshot().text)[1]
    host("-b", "b", "record", "start", "--captions", env=agent)
    box.widget.fill("Name", "hello")
    box.shot()
    box.widget.click("Password")
    box.type("swordfish")
    box.widget.click(save)
    with pytest.raises(OmaboxError):
        box.widget.fill("Nothing", "tuna", timeout=0)
    host("-b", "b", "run", "--", "echo", "private")
    box.run(["false"])
    video = box.stop_recording()

    steps = host.json("-b", "b", "trace")
    assert [step["kind"] for step in steps if step["actor"] == "person"] == ["run"]
    first = next(step["seq"] for step in steps if step["kind"] == "widget_fill")
    captions = captions_in(video, 1000, 500)
    assert [text for text, _ in captions] == [
        f"{first} Fill Name hello",
        f"{first + 2} Click Password",
        f"{first + 3} Type secret PASSWORD",
        f"{first + 4} Click Save",
        f"{first + 5} Failed Fill Nothing",
        f"{first + 7} Failed with exit code 1 Run false",
    ]
    assert min(seconds for _, seconds in captions) >= 1.4
    assert probed(video, "duration") == pytest.approx(video.seconds, abs=0.1)


def test_idle_time_is_cut_despite_a_caret_and_a_clock_and_the_sound_stays_in_step(host):
    box = host.up(size="640x480", fake="audio")
    box.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "sine=d=2", "/tmp/tone.wav"], check=True)
    box.run(["sh", "-c", "cat > /tmp/bar.json"], input=CLOCK_BAR % CLOCK, check=True)
    box.start(["waybar", "-c", "/tmp/bar.json"], wait=True)
    # The pause is the idle time under test. The escapes ask for a blinking bar, and then for a red background.
    script = r"printf '\033[5 q'; read -r _; sleep 4; printf '\033]11;#ff0000\a'; paplay /tmp/tone.wav"
    terminal = box.start([*coloured_foot("000000"), "sh", "-c", script], wait=True)
    box.start_recording(captions=True, cut_idle=True)
    box.move(5, 5)
    box.keys("Return")
    box.wait_job(terminal.id, timeout=PATIENCE)
    video = box.stop_recording()

    centre = f"crop=2:2,scale=1:1,fps={RATE}"
    reds = decoded(video, "-vf", centre, "-f", "rawvideo", "-pix_fmt", "rgb24")[::3]
    samples = array.array("h", decoded(video, "-ac", "1", "-ar", "8000", "-f", "s16le"))
    turned_red = next(index for index, level in enumerate(reds) if level > 128) / RATE
    loud = [index / 8000 for index, level in enumerate(samples) if level > 1000]
    # The two held captions take 3 seconds, and the idle stretch takes 1 in place of 4.
    assert 3.8 < turned_red < 6
    assert loud[0] == pytest.approx(turned_red, abs=0.5)
    assert loud[-1] - loud[0] >= 1.8
    assert len(samples) / 8000 == pytest.approx(video.seconds, abs=0.1)
    assert probed(video, "duration") == pytest.approx(video.seconds, abs=0.1)


@pytest.mark.no_box
@pytest.mark.parametrize(
    ("changes", "is_real"),
    [
        ([(100, 100, 101, 118)], False),
        ([(300, 5, 400, 20), (100, 100, 101, 118)], False),
        ([(100, 100, 108, 118)], True),
        ([(20, 5, 600, 20)], True),
        ([(300, 35, 400, 50)], True),
    ],
    ids=["caret", "clock and caret", "letter", "whole bar", "clock in a window"],
)
def test_what_counts_as_a_change(changes, is_real):
    before, after = Image.new("RGB", (640, 480)), Image.new("RGB", (640, 480))
    for corners in changes:
        ImageDraw.Draw(after).rectangle(corners, "white")
    assert is_real_change(before, after, Scenery(1, [Region(0, 0, 640, 30)])) == is_real


@pytest.mark.no_box
@pytest.mark.parametrize(
    ("kind", "fields", "more", "text"),
    [
        ("widget_click", {"target": "@name=Save role=button"}, {}, 'Click "Save"'),
        ("click", {"x": 3, "y": 4, "button": "right", "timeout": 5.0}, {}, "Click at 3,4 (right)"),
        ("hold_button", {"down": False}, {}, "Pointer up"),
        ("wait_text", {"text": "Done", "gone": True}, {}, 'Wait for text "Done" (gone)'),
        ("browser_click", {"target": "@e1"}, {"stand_ins": {"@e1": "@e1=button 1/1 "}}, "Click the button"),
        ("close_window", {"window": "0x1"}, {"stand_ins": {"0x1": r"class:^a\.b$"}}, 'Close window "a.b"'),
        ("keys", {"steps": [{"type": "text", "text": '5% "a"\\\n'}]}, {}, r'Type "5% "a"\\n"'),
        ("keys", {"steps": [{"type": "text", "text": ""}]}, {"error": Problem("", "")}, "Failed: Type …"),
        ("set_clipboard", {"data": "aGk="}, {}, "Set clipboard"),
        ("run", {"argv": ["a", "b c"], "env": {"A": "b"}, "cwd": "/"}, {}, "Run a 'b c'"),
    ],
)
def test_a_captions_words(kind, fields, more, text):
    assert caption_of(Step(1, "", "agent", kind, fields, ms=1, **more)).text == text


def example_for(field):
    kind = get_origin(field.plain_type) or field.plain_type
    if kind is Literal:
        return get_args(field.plain_type)[-1]
    return {int: 7, float: 7.0, bool: True, list: ["x" * 999], tuple: [1, 2], dict: {"a": "b"}}.get(kind, "x\n" * 999)


@pytest.mark.no_box
def test_every_action_that_does_something_gets_one_short_line():
    captioned = set()
    for name, declared in every_action().items():
        for fields in ({}, {field.name: example_for(field) for field in fields_of(declared)}):
            step = Step(1, "", "agent", name, fields)
            if is_worth_showing(step):
                captioned.add(name)
                assert re.fullmatch(r"[A-Z].{1,160}", caption_of(step).text), name
    assert captioned >= {"click", "keys", "run", "browser_fill", "wait_window"}
    assert captioned.isdisjoint({"shot", "widget_snapshot", "start_recording", "takeover"})


@pytest.mark.no_box
def test_any_text_is_drawn_below_the_screen_and_within_its_width():
    strip, screen = CaptionStrip(), Image.new("RGB", (640, 100), "blue")

    def drawn(text):
        image = strip.below(screen, Caption(1, text, has_failed=False))
        assert colours(image.crop((0, 0, 640, 100))) == {(0, 0, 255)}
        return image.crop((0, 100, *image.size))

    # Characters that no font has would all look the same.
    for one, other in itertools.combinations(["日", "本", "🎉", "🚀", "\U0010fffd"], 2):
        assert drawn(one) != drawn(other)
    assert any(red > blue + 100 for red, _, blue in colours(drawn("🎉")))
    for text in ("W" * 160, "語🎉" * 80, "%{pts} ':\\" * 16, "\u200d\u0301" * 80):
        assert len(colours(drawn(text).crop((630, 0, 640, 32)))) == 1
