"""A box cannot take the user's machine down."""

import os
from pathlib import Path

import pytest
from harness import WAIT

from omabox import Box
from omabox.runtimes.cgroups import own_cgroup

SMALL = ("--size", "640x480", "--no-shell")
HOG = "import itertools; kept = [bytearray(b'x') * 2**24 for _ in itertools.count()]"
SPIN = """import time
began, used = time.monotonic(), time.process_time()
while time.process_time() < used + 0.5:
    pass
print(0.5 / (time.monotonic() - began))"""
HAS_CGROUP = os.getuid() == 0 or bool(own_cgroup() and os.access(own_cgroup().parent, os.W_OK))
needs_a_cgroup = pytest.mark.skipif(not HAS_CGROUP, reason="this user may not make a cgroup")


def cgroups_of(box):
    return [link.readlink() for link in Path(box.record.folder).glob("cgroup*")]


@pytest.mark.core
def test_each_folder_in_memory_has_its_stated_size(host):
    host.repo(host.work)
    sizes = host.sh("df -BM --output=target,size -t tmpfs -t overlay /tmp /var/tmp /dev/shm /run/box .", *SMALL)
    found = dict(line.split() for line in sizes.splitlines()[1:])
    quarter = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") / 4 / 2**20
    assert int(found.pop(str(host.work)).rstrip("M")) == pytest.approx(quarter, abs=2)
    assert found == {"/tmp": "1024M", "/var/tmp": "1024M", "/dev/shm": "1024M", "/run/box": "512M"}
    script = "fallocate -l 2G /tmp/big; for place in / /dev /run; do touch $place/file; done; true"
    said = host("run", *SMALL, "--", "sh", "-c", script).stderr
    assert (said.count("No space left"), said.count("Read-only")) == (1, 3)


@pytest.mark.shares_box
def test_the_kernel_would_kill_an_app_before_the_box_and_the_box_before_the_desktop(omabox):
    scores = omabox.sh("cat /proc/self/oom_score_adj /proc/$(pgrep -f bin/Hyprlan[d] | head -1)/oom_score_adj")
    assert scores.split() == ["1000", "250"]


@pytest.mark.core
@needs_a_cgroup
def test_when_memory_runs_out_the_app_dies_and_the_next_command_says_so(host):
    host("up", *SMALL, "--memory", "600m")
    box = Box.get()
    made = cgroups_of(box)
    assert made
    assert all(path.exists() for path in made)
    done = host("run", "--", "python3", "-c", HOG, code=137)
    assert "ran out of memory, and the kernel killed python3" in done.stderr
    # The job waits for a word from outside, so that no command is under way when it dies.
    os.mkfifo(go := Path(box.record.folder, "home/go"))
    box.start(["sh", "-c", f'read word < go; python3 -c "{HOG}"; echo > go'])
    go.write_text("go\n")
    go.read_text()
    assert "ran out of memory" in host("windows").stderr
    assert host("windows").stderr == ""
    host("wait", "still", *WAIT)
    assert host.shot().size == (640, 480)
    host("down")
    assert not [path for path in made if path.exists()]


@pytest.mark.core
@needs_a_cgroup
def test_a_box_gets_no_more_than_its_cpus(host):
    host("up", *SMALL, "--cpus", "0.5")
    assert float(host("run", "--", "python3", "-c", SPIN).stdout) < 0.7


@pytest.mark.second_pass
@pytest.mark.skipif(HAS_CGROUP, reason="this user can have a cgroup")
@pytest.mark.parametrize(("option", "value"), [("--memory", "1g"), ("--cpus", "1")])
def test_with_no_cgroup_a_limit_is_refused_by_name(host, option, value):
    assert f"cannot honour {option}" in host("up", option, value, code=2).stderr
    assert host.leftovers() == []
