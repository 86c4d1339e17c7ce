import json

import pytest
from harness import RENDER, succeed

from omabox import OmaboxError
from omabox.runtimes.hyprland import LIBRARY_FOLDER, build_library
from omabox.runtimes.renderers import Ladder, Node

# A stand-in for udev that reports /dev/zero as a render node. Hyprland really fails on it.
FALSE_GPU = """
from types import SimpleNamespace as Thing

def Context():
    card = Thing(device_node="/dev/zero", parent=Thing(driver="false", sys_name="0"))
    return Thing(list_devices=lambda **match: [card])
"""

# What to change in the library to make a driver that cannot draw, and what `up` then says.
FAULTS = {
    "allocates nothing, as NVIDIA's": (
        "struct bo *bo = calloc(1, sizeof *bo);",
        "struct bo *bo = NULL;",
        "Hyprland could not allocate a screen",
    ),
    "schedules no frame": ("schedule_at_pace(real_schedule_frame, output, reason);", ";", "Hyprland sat idle"),
    "hangs": ("    if (being_drawn) publish(being_drawn, output);", "    pause();", "Hyprland sat idle"),
}

SOCKETS_OF_THE_BOX = r"ls -l /proc/*/fd | sed -n 's/.*socket:\[\(.*\)]/\1/p' | grep -wFf - /proc/net/unix"


@pytest.mark.core
def test_the_renderer_draws_with_no_device_but_a_render_node(host):
    host("up", "--size", "800x600")
    assert host.json("ls")[0]["renderer"] == RENDER
    files = host.sh("ls -l /proc/$(pgrep -f 'bin/[H]yprland' | head -n1)/fd")
    assert ("omabox-frame" in files, "/dev/dri/renderD" in files) == (RENDER == "cpu", RENDER != "cpu")
    nodes = host.sh("ls /dev/dri /dev/input 2>/dev/null | grep -v : ; true").split()
    assert [node[:7] for node in nodes] == ([] if RENDER == "cpu" else ["renderD"])
    assert [screen["size"] for screen in host.json("screen", "list")] == [[800, 600]]
    assert "@/tmp/.X11-unix/" not in host.sh(SOCKETS_OF_THE_BOX)


@pytest.fixture
def false_gpu(host, monkeypatch):
    host.write("stand-ins/pyudev.py", FALSE_GPU)
    host.env |= {"PYTHONPATH": f"{host.home}/stand-ins:{host.env['PYTHONPATH']}", "OMABOX_RENDER_NODE": "/dev/zero"}
    host.env["XDG_CACHE_HOME"] = str(host.home / ".cache")
    monkeypatch.setenv("XDG_CACHE_HOME", host.env["XDG_CACHE_HOME"])
    host("config", "render", "auto")


@pytest.mark.second_pass
@pytest.mark.parametrize("fault", FAULTS)
def test_a_gpu_that_never_shows_a_screen_is_noticed_told_and_remembered(host, false_gpu, fault):
    correct, faulty, told = FAULTS[fault]
    source = (LIBRARY_FOLDER / "preload.c").read_text()
    assert source.count(correct) == 1
    # Built for the CPU but given to the gpu renderer, it is a driver on which the real Hyprland starts.
    compiling = ["gcc", "-shared", "-fPIC", "-o", build_library("gpu"), "-I", LIBRARY_FOLDER]
    compiling += [LIBRARY_FOLDER / "resting.c", "-xc", "-", "-ldl"]
    succeed(*compiling, input=source.replace(correct, faulty), env=host.env)

    impatient = host.start("up", "first", "--size", "640x480")
    note = impatient.stderr.readline()
    impatient.kill()
    assert note.startswith(f"omabox: gpu on /dev/zero (false) failed: {told}") and note.endswith("; trying cpu\n")
    done = host("up", "second", "--size", "640x480", "--json")
    assert (json.loads(done.stdout)["renderer"], done.stderr) == ("cpu", "")
    assert told in json.loads(done.stdout)["renderer_reason"]


def test_a_failing_gpu_is_tried_once(host, false_gpu):
    for name, tried in (("first", True), ("second", False)):
        box = host.json("up", name)
        assert box["renderer"] == "cpu"
        assert "gpu on /dev/zero (false) failed: Hyprland" in box["renderer_reason"]
        assert ("gpu on" in host("log", "box", "-b", name).stdout) == tried
    assert "gpu on /dev/zero (false) failed" in host("ls").stdout
    assert "gpu on /dev/zero (false) failed" in host("doctor").stdout
    assert "Hyprland" in host("up", "third", "--render", "gpu", code=1).stderr
    assert len(host.leftovers()) == 4


@pytest.mark.no_box
def test_the_ladder(host, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(host.home / ".cache"))
    nodes = [Node("/dev/dri/renderD128", "amdgpu"), Node("/dev/dri/renderD129", "nvidia")]

    def rungs(wanted, hyprland="1", has_labwc=True):
        return [
            str(rung).replace("/dev/dri/", "") for rung in Ladder(wanted, hyprland, nodes, has_labwc=has_labwc).rungs
        ]

    everything = [f"{way} on renderD{node}" for way in ("gpu", "labwc") for node in ("128 (amdgpu)", "129 (nvidia)")]
    assert rungs("auto") == [*everything, "cpu"]
    ladder = Ladder("auto", "1", nodes, has_labwc=True)
    ladder.failed(ladder.rungs[0], "no frame", is_to_blame=False)
    assert rungs("auto")[0] == everything[0], "it is not to blame until another has worked"
    ladder.worked(ladder.rungs[1])
    assert rungs("auto")[0] == everything[1]
    assert rungs("gpu")[0] == rungs("auto", hyprland="2")[0] == everything[0]
    with pytest.raises(OmaboxError, match="labwc is not installed"):
        rungs("labwc", has_labwc=False)


@pytest.mark.no_box
def test_a_gpu_that_is_not_there_is_refused(host):
    assert "no render node" in host("up", "--render", "gpu", env={"OMABOX_RENDER_NODE": "/dev/null"}, code=1).stderr
