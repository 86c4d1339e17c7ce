"""Seeded property tests: good input comes back whole, and any other gets an error of ours."""

import contextlib
import os
import random
import shlex
import shutil
import subprocess

import pytest
from harness import ROOT, scaled

from omabox.actions.base import Caller, decode_call, encode_call
from omabox.actions.catalog import every_action
from omabox.actions.input import Click
from omabox.actions.people import ControlAction
from omabox.actions.values import (
    Region,
    format_duration,
    parse_duration,
    parse_mode,
    parse_point,
    parse_region,
)
from omabox.actions.windows import Window
from omabox.api import repeatable_steps
from omabox.box import saves
from omabox.box.options import parsers as option_parsers
from omabox.cli.batch_files import split_line
from omabox.compositor import xkb
from omabox.compositor.layout import Layout
from omabox.compositor.scene import select_windows
from omabox.errors import OmaboxError
from omabox.guard import shell
from omabox.link import archive, framing
from omabox.net.allow_list import parse_publish, parse_target
from omabox.net.http_listener import parse_listen
from omabox.text.env_files import parse_env_file
from omabox.trace import page, store

pytestmark = pytest.mark.no_box

ROUNDS = scaled(3000, 100_000)
PIECES = [*"0129xX@,.:+-_ \t'\"\\#()[]*é٣İ🙂\0", "ms", "s", "h", "ctrl", "title:", "pid:", "0x", "nan", "99999999999"]


def junk(rng):
    return "".join(rng.choices(PIECES, k=rng.randrange(7)))


def test_no_text_crashes_a_parser():
    rng, layout = random.Random(3), Layout(xkb.Names(layout="de"))
    windows = [Window("0x1", 1, 0, (0, 0), (1, 1), "app", "title", 1, True, True, False, False, False)]
    parsers = [parse_duration, parse_mode, parse_point, parse_region, split_line, layout.combo, layout.text]
    parsers += [parse_target, parse_publish, lambda text: parse_env_file(text, "file")]
    parsers += [parse_listen, option_parsers.memory, option_parsers.cpus, option_parsers.image, option_parsers.layout]
    for parse in [*parsers, lambda text: select_windows(windows, text)]:
        refused = 0
        for _ in range(ROUNDS):
            try:
                parse(junk(rng))
            except OmaboxError:
                refused += 1
        assert refused


def test_values_survive_a_round_trip():
    rng = random.Random(4)
    for _ in range(500):
        region = Region(rng.randint(-9999, 9999), rng.randint(-9999, 9999), rng.randint(1, 9999), rng.randint(1, 9999))
        assert parse_region(str(region)) == region
        seconds = rng.randrange(5000) * rng.choice([0.001, 1, 60, 3600])
        assert parse_duration(format_duration(seconds)) == pytest.approx(seconds)
        words = [junk(rng) for _ in range(rng.randrange(5))]
        assert split_line(shlex.join(words) + rng.choice(["", " # a comment's end"])) == words


def test_messages_survive_any_cutting_of_the_stream():
    rng = random.Random(5)
    sizes = [0, 1, framing.MAX_PAYLOAD - 1, framing.MAX_PAYLOAD, framing.MAX_PAYLOAD + 1, 3 * framing.MAX_PAYLOAD]
    sent = [(framing.Kind.DATA, rng.randbytes(size)) for size in sizes]
    stream = framing.GREETING + b"".join(
        framing.frame(1, *part) for message in sent for part in framing.split(*message)
    )
    parser, inbox, received = framing.Parser(), framing.Inbox(), []
    while stream:
        cut = rng.choice([1, 7, 100_000])
        received += filter(None, (inbox.take(kind, payload) for _, kind, payload in parser.feed(stream[:cut])))
        stream = stream[cut:]
    assert received == sent


def test_garbage_on_the_link_is_an_error_of_ours():
    rng, call = random.Random(6), encode_call(Click(1, 2, window="w"), Caller())
    assert decode_call(call)[0] == Click(1, 2, window="w")
    with pytest.raises(OmaboxError, match="another version"):
        list(framing.Parser().feed(b"omabox\xff\xff"))
    with pytest.raises(framing.BrokenLink):
        list(framing.Parser().feed(framing.GREETING + framing.HEADER.pack(1, 1, framing.MAX_PAYLOAD + 1)))
    refused = 0
    for _ in range(ROUNDS):
        damaged = bytearray(call)
        damaged[rng.randrange(len(call))] = rng.randrange(256)
        try:
            decode_call(bytes(damaged))
        except OmaboxError:
            refused += 1
        with contextlib.suppress(framing.BrokenLink):
            list(framing.Parser().feed(framing.GREETING + rng.randbytes(40)))
    assert ROUNDS / 2 < refused < ROUNDS


def mutated(rng, original):
    damaged = bytearray(original)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(damaged))
        damaged[at : at + rng.choice([0, 1, 1, 1, 9])] = rng.choice([rng.randbytes(1), b"../", b"/", b"\xff" * 4, b"0"])
    return bytes(damaged)


def test_a_damaged_save_is_an_error_of_ours_and_writes_nowhere_else(host):
    rng, (source, outside) = random.Random(7), (host.root / name for name in ("source", "outside"))
    host.write(source / "a/b/file", "content")
    host.write(outside / "kept", "kept")
    (source / "a/link").symlink_to(outside)
    stream, refused = b"".join(archive.pack(bytes(source), print)), 0
    header = (ROOT / "tests/stored/format-1.save").read_bytes().partition(b"\n")[0]
    before = set(host.root.iterdir())
    for _ in range(ROUNDS // 3):
        try:
            with archive.Unpacker(bytes(host.work / "home")) as unpacker:
                unpacker.feed(mutated(rng, stream))
        except (OmaboxError, OSError):
            refused += 1
        host.write(".local/share/omabox/saves/s.save", "").write_bytes(mutated(rng, header))
        assert (info := saves.describe("s")).problem or info.format == 1
        assert [path.name for path in host.work.iterdir()] in ([], ["home"])
        shutil.rmtree(host.work / "home", ignore_errors=True)
        if os.path.lexists(host.work / "home"):
            subprocess.run(["rm", "-rf", host.work / "home"], check=True)
    assert refused and set(host.root.iterdir()) == before and [path.name for path in outside.iterdir()] == ["kept"]


def test_no_shell_line_crashes_its_parser():
    rng, words = random.Random(8), [*PIECES, *"$`&|;<>{}!~=\n", "ls ", "$(", "<<", "\\\n", "\udcff"]
    understood = 0
    for _ in range(ROUNDS):
        with contextlib.suppress(shell.Unclear):
            understood += bool(shell.commands_in("".join(rng.choices(words, k=rng.randrange(12)))))
    assert 0 < understood < ROUNDS


def test_a_damaged_trace_shows_what_is_left_of_it(host):
    rng, stored = random.Random(9), ROOT / "tests/stored/format-1.trace"
    steps = shutil.copytree(stored, host.home / ".local/state/omabox/traces/1-stored") / "steps-0.jsonl"
    whole = steps.read_bytes()
    for _ in range(ROUNDS // 10):
        steps.write_bytes(mutated(rng, whole))
        assert "<li" in page.render(trace := store.find("stored"))
        with contextlib.suppress(OmaboxError):
            assert len(list(repeatable_steps.plan(trace, None))) <= 4


def test_every_action_has_a_handler():
    from omabox.session.handlers import handler_for

    by_the_keeper = {name for name, action in every_action().items() if issubclass(action, ControlAction)}
    by_the_keeper |= {"await_ready", "allow", "start_recording", "stop_recording", "browser_cdp"}
    answered_elsewhere = {"start", "renew", *by_the_keeper}
    assert all(handler_for(action) for name, action in every_action().items() if name not in answered_elsewhere)
