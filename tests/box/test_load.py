"""Many boxes, many lives and many actions. tests/soak runs these at their full size."""

import gc
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import PATIENCE, Exits, coloured_foot, colours, memory_of, scaled

from omabox import Box, OmaboxError

pytestmark = pytest.mark.timeout(scaled(180, 1800))


def descriptors_of(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))


def test_boxes_that_are_started_and_driven_at_once_each_do_their_own_job(host):
    def job(number):
        name, colour, patience = f"box{number}", (5 * number, 200, 99), {"timeout": 4 * PATIENCE}
        box = Box.up(name, size=scaled("640x480", "1920x1080"))
        box.start([*coloured_foot(bytes(colour).hex()), "sh", "-c", "head -n1 > ~/typed; sleep 999"])
        box.wait_window("foot", **patience)
        box.set_clipboard(name)
        box.set_secret({"a": "b"}, name.upper())
        box.type(f"I am {name}\n")
        box.wait_command(["test", "-s", "typed"], **patience)
        box.wait_still(**patience)
        return box, colour

    with ThreadPoolExecutor(count := scaled(4, 50)) as pool:
        done = list(pool.map(job, range(count)))
    for box, colour in done:
        held = [box.read_file("typed"), box.get_clipboard().data, box.get_secret({"a": "b"})]
        assert held == [f"I am {box.name}\n".encode(), box.name.encode(), box.name.upper().encode()]
        assert colours(box.shot().image()) & {each for _, each in done} == {colour}
        assert [step.fields["steps"][0]["text"] for step in box.trace() if step.kind == "keys"] == [
            f"I am {box.name}\n"
        ]


def test_up_and_down_leave_nothing_behind(host):
    def one_life():
        with Box.up("again", size="640x480") as box:
            box.start(["sleep", "999"])
            box.shot()
            exits = Exits(host.processes())
        assert exits.survivors(timeout=PATIENCE) == []

    def holdings():
        gc.collect()
        files = {path for path in host.root.rglob("*") if "traces" not in path.parts}
        mounts = [line for line in Path("/proc/mounts").read_text().splitlines() if str(host.root) in line]
        return files, mounts, descriptors_of("self")

    one_life()
    before, memory = holdings(), memory_of("self")
    more_lives = scaled(4, 200)
    for _ in range(more_lives):
        one_life()
    assert holdings() == before
    assert memory_of("self") - memory < 5_000_000
    assert len(host.json("trace", "--list")) == min(1 + more_lives, 100)


def test_actions_without_number_leave_nothing_behind(omabox):
    box = Box.get()
    box.start(["foot", "sh", "-c", "stty -echo; cat > /dev/null"], wait=True)

    def miss():
        with pytest.raises(OmaboxError):
            box.click(9999, 0)

    deeds = [
        lambda: box.run(["sh", "-c", "cat; echo >&2"], input="x"),
        lambda: box.shot(region=(0, 0, 99, 99)),
        lambda: box.move(200, 200),
        lambda: box.type("é\n"),
        lambda: box.set_clipboard("x"),
        box.get_clipboard,
        lambda: box.put(b"x", "file"),
        lambda: box.read_file("file"),
        box.windows,
        miss,
    ]

    def after(count):
        for number in range(count):
            deeds[number % len(deeds)]()
        box.windows()
        processes = omabox.processes()
        return processes, {pid: descriptors_of(pid) for pid in processes}, {pid: memory_of(pid) for pid in processes}

    processes, descriptors, memory = after(scaled(200, 1000))
    later = after(scaled(600, 10_000))
    assert later[0] == processes
    # A call that has just ended may hold one or two for a moment.
    assert [processes[pid] for pid in processes if later[1][pid] > descriptors[pid] + 3] == []
    assert [
        (processes[pid][-40:], later[2][pid] - memory[pid]) for pid in processes if later[2][pid] > memory[pid] + 5e6
    ] == []


@pytest.mark.no_box
def test_the_library_is_never_replaced_under_a_box_that_is_starting(host):
    build = "from omabox.runtimes.hyprland import build_library; print(build_library().stat().st_ino)"
    cache = host.root / "cold"
    builders = [host.spawn([sys.executable, "-c", build], {"XDG_CACHE_HOME": str(cache)}, stdout=-1) for _ in range(4)]
    seen = {int(builder.communicate()[0]) for builder in builders}
    assert list(seen) == [library.stat().st_ino for library in cache.glob("omabox/*")]
