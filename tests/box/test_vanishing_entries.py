"""Files, threads and descriptors that go away between the listing of their folder and the look at them."""

import os
import threading

import pytest
from harness import App, copy_of_source

from omabox import Box
from omabox.runtimes import host_system
from omabox.session import process_table

RENAMER = """import itertools, os
os.mkdir("downloads")
for name in ["finished", *(f"{number}-0.part" for number in range(200))]:
    open(f"downloads/{name}", "w").close()
print('EVENT ["renaming"] END', flush=True)
for turn in itertools.count():
    for number in range(200):
        os.rename(f"downloads/{number}-{turn}.part", f"downloads/{number}-{turn + 1}.part")"""
# At any moment, the first file is as long as the last or one byte longer. The idle threads take long enough to read
# that a short-lived one ends meanwhile.
THREADED_WRITER = """import threading, time
open("between", "wb").write(bytes(20_000_000))
first, last = open("a", "wb", buffering=0), open("z", "wb", buffering=0)
for _ in range(300):
    threading.Thread(target=threading.Event().wait).start()
print('EVENT ["writing"] END', flush=True)
while True:
    threading.Thread(target=time.sleep, args=[0.001]).start()
    first.write(b".")
    last.write(b".")"""


def test_a_first_box_starts_while_another_python_writes_bytecode(host):
    source = copy_of_source(host.root / "source")
    host.env |= {"PYTHONPATH": str(source)}
    (folder := source / "omabox/__pycache__").mkdir()
    has_started = threading.Event()

    def write_bytecode():
        while not has_started.is_set():
            drafts = [folder / f"unused.cpython-311.pyc.{os.urandom(4).hex()}" for _ in range(100)]
            for draft in drafts:
                draft.touch()
            for draft in drafts:
                draft.rename(folder / "unused.cpython-311.pyc")

    (writer := threading.Thread(target=write_bytecode)).start()
    try:
        host("up", "--size", "320x200", "--no-shell")
    finally:
        has_started.set()
        writer.join()
    assert host("run", "echo", "started").stdout == "started\n"


@pytest.mark.no_box
def test_private_files_are_hidden_though_one_is_removed_meanwhile(tmp_path):
    for name in "abc":
        (tmp_path / name).touch(mode=0o600)
    mounts = host_system._hide_private_files(str(tmp_path))
    next(mounts)
    (tmp_path / os.listdir(tmp_path)[1]).unlink()
    assert len(list(mounts)) == 1


@pytest.mark.shares_box
def test_a_folder_is_listed_while_an_app_renames_its_files(omabox):
    App(omabox.start("run", "/usr/bin/python3", "-c", RENAMER)).expect("renaming")
    box = Box.get()
    for _ in range(30):
        assert "finished" in [file.name for file in box.list_files("downloads")]


def test_a_save_pauses_an_app_whose_threads_come_and_go(omabox):
    App(omabox.start("run", "/usr/bin/python3", "-c", THREADED_WRITER)).expect("writing")
    for number in range(3):
        omabox("save", f"moment{number}")
    omabox("down")
    for number in range(3):
        first, last = map(int, omabox("run", "--from", f"moment{number}", "stat", "-c%s", "a", "z").stdout.split())
        assert first - last in (0, 1)


@pytest.mark.no_box
def test_a_descriptor_that_closes_does_not_hide_the_later_ones(tmp_path):
    # Listing our own descriptors opens one, which takes the lowest free number and is closed before it is looked at.
    with open(tmp_path / "closed", "w") as closed, open(tmp_path / "kept", "w") as kept:
        closed.close()
        assert process_table.open_files(os.getpid())[kept.fileno()] == kept.name
