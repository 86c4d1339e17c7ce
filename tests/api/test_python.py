import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from omabox import Box, NoSuchBox, OmaboxError, TimedOut, UsageError

pytestmark = pytest.mark.second_pass


@pytest.mark.core
def test_the_main_job(host):
    with Box.up(size="1280x800") as box:
        assert box.run(["uname", "-s"]).stdout == "Linux\n"
        box.start(["foot", "sh", "-c", "head -n1 > ~/typed"])
        box.wait_window("foot", timeout="60s")
        box.click(100, 100, window="foot")
        box.type("héllo\n")
        box.wait_command(["test", "-s", "/home/box/typed"], timeout=60)
        assert box.run(["cat", "/home/box/typed"]).stdout == "héllo\n"
        assert Image.open(box.shot().save("screen.png")).size == (1280, 800)
        assert Box.get(box.name).info.state == "up"
    assert Box.ls() == []
    with pytest.raises(NoSuchBox):
        box.windows()


@pytest.mark.shares_box
def test_a_block_leaves_up_a_box_that_it_only_joined(omabox):
    with Box.up() as box, Box.get():
        pass
    assert box.run(["cat"], input=b"\xff" * 3_000_000).stdout_bytes == b"\xff" * 3_000_000


def test_a_handle_never_acts_on_a_later_box_of_its_name(host):
    old = Box.up("reused")
    old.down()
    new = Box.up("reused")
    with pytest.raises(OmaboxError, match="another has its name"):
        old.windows()
    old.down()
    assert new.windows() == []


@pytest.mark.shares_box
def test_errors_have_kinds(omabox):
    box = Box.get()
    with pytest.raises(TimedOut):
        box.run(["sleep", "100"], timeout=0.1)
    with pytest.raises(OmaboxError, match="status 1"):
        box.run(["false"], check=True)
    for call in (
        lambda: box.click("left", 1),
        lambda: box.click(1, 1, "thumb"),
        lambda: box.run("ls -l"),
        lambda: box.run([]),
    ):
        with pytest.raises(UsageError):
            call()
    with pytest.raises(UsageError, match="colour"):
        Box.up(colour="red")
    with pytest.raises(UsageError, match="size"):
        Box.up(size=(800, 600))


@pytest.mark.shares_box
def test_threads_share_a_box(omabox):
    box = Box.get()
    with ThreadPoolExecutor(8) as pool:
        echoed = list(pool.map(lambda number: box.run(["echo", str(number)]).stdout, range(100)))
    assert echoed == [f"{number}\n" for number in range(100)]


def test_calls_share_a_connection_but_never_with_a_child_process(omabox):
    box, descriptors = Box.get(), lambda: len(os.listdir("/proc/self/fd"))
    before = descriptors()
    # Its unread input must not reach the next call.
    assert box.run(["echo", "first"], input=b"x" * 5_000_000).stdout == "first\n"
    if not (child := os.fork()):
        os._exit(any(box.run(["echo", "child"]).stdout != "child\n" for _ in range(30)))
    assert {box.run(["cat"], input="parent").stdout for _ in range(30)} == {"parent"}
    assert (os.waitpid(child, 0)[1], descriptors()) == (0, before + 1)
    assert (bool(box.shot_changed()), box.shot_changed()) == (True, None)
    box.down()
    assert descriptors() == before
