import contextlib
import io
import os
import pty
import random

import pytest

from omabox import Box, OmaboxError
from omabox.link import archive

pytestmark = [pytest.mark.second_pass, pytest.mark.shares_box]


def test_a_file_goes_in_and_out_unchanged(omabox):
    data = random.Random(7).randbytes(5_000_000)
    (source := omabox.work / "a b é.bin").write_bytes(data)
    source.chmod(0o750)
    assert omabox("file", "put", source.name, ".").stdout == "/home/box/a b é.bin\n"
    assert [(entry["name"], entry["size"]) for entry in omabox.json("file", "ls") if entry["name"][0] != "."] == [
        (source.name, len(data))
    ]
    (omabox.work / "out").mkdir()
    omabox("file", "get", f"~/{source.name}", "out")
    copy = omabox.work / "out" / source.name
    assert (copy.read_bytes(), copy.stat().st_mode, copy.stat().st_mtime_ns) == (
        data,
        source.stat().st_mode,
        source.stat().st_mtime_ns,
    )
    omabox("file", "put", "-", "/tmp/new/piped", input=b"\xff\0", text=False)
    assert (
        omabox("file", "get", "/tmp/new/piped", "-", text=False).stdout
        == b"\xff\0"
        == Box.get().read_file("/tmp/new/piped")
    )


def test_a_folder_goes_in_and_out(omabox):
    omabox.write(omabox.work / "tree/deep/er/file", "text")
    (omabox.work / "tree/empty").mkdir()
    (omabox.work / "tree/deep/link").symlink_to("../deep/er/file")
    (omabox.work / os.fsdecode(b"tree/caf\xe9")).touch()
    assert omabox.json("file", "put", "tree", "copy")["files"] == 2
    assert omabox.sh("cat ~/copy/deep/link") == "text"
    omabox("file", "get", "copy", "back")
    listing = [
        sorted(str(path.relative_to(root)) for path in root.rglob("*"))
        for root in (omabox.work / "tree", omabox.work / "back")
    ]
    assert listing[0] == listing[1]
    assert os.readlink(omabox.work / "back/deep/link") == "../deep/er/file"


def test_what_comes_out_stays_in_the_destination(omabox):
    outside = omabox.write("outside/file", "mine").parent
    links = f"ln -s {outside} far; ln -s ../.. up; ln -s . here; ln -s here/.. sly"
    omabox.sh(f"mkdir ~/out; cd ~/out; {links}; mkfifo pipe; echo ok > f")
    done = omabox("file", "get", "out", "got")
    assert sorted(os.listdir(omabox.work / "got")) == ["f", "here"]
    for name in ("far", "up", "sly", "pipe"):
        assert f"{name} is left out" in done.stderr
    # Links that are already there are not written through either.
    (omabox.work / "again/out").mkdir(parents=True)
    (omabox.work / "again/out/f").symlink_to(outside / "file")
    (omabox.work / "again/out/sub").symlink_to(outside)
    omabox.sh("mkdir ~/out/sub; echo theirs > ~/out/sub/file")
    assert "in the way" in omabox("file", "get", "out", "again", code=1).stderr
    assert (omabox.work / "again/out/f").read_text() == "ok\n"
    assert [path.read_text() for path in outside.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        *((path, "it names") for path in (b"../escaped", b"/escaped", b"a/../../escaped", b"a//b", b"a\0")),
        (b"link/escaped", "a link is in the way"),
    ],
)
@pytest.mark.no_box
def test_a_stream_made_to_escape_is_refused(tmp_path, path, reason):
    entries = [
        archive.Entry(b"", "folder", 0o755),
        archive.Entry(b"link", "link", 0, target=b".."),
        archive.Entry(path, "file", 0o644),
    ]
    stream = (
        b"".join(piece for entry in entries for piece in archive.pack_entry(entry, io.BytesIO(b"x")))
        + archive.pack_end()
    )
    with pytest.raises((OmaboxError, OSError), match=reason), archive.Unpacker(bytes(tmp_path / "dest")) as unpacker:
        unpacker.feed(stream)
    assert os.listdir(tmp_path) == ["dest"]


@pytest.mark.no_box
def test_a_damaged_stream_writes_only_whole_files_in_its_destination(tmp_path):
    rng = random.Random(8)
    (source := tmp_path / "source/inner").mkdir(parents=True)
    (source / "file").write_bytes(b"content")
    stream = b"".join(archive.pack(bytes(source.parent), print))
    for cut in range(len(stream)):
        with pytest.raises(archive.Damaged), archive.Unpacker(bytes(tmp_path / "cut")) as unpacker:
            unpacker.feed(stream[:cut])
    assert os.listdir(tmp_path / "cut/inner") == []
    for _ in range(500):
        damaged = bytearray(stream)
        damaged[rng.randrange(len(stream))] = rng.choice(b"./\0\x01\x02\xff")
        with contextlib.suppress(OmaboxError, OSError), archive.Unpacker(bytes(tmp_path / "dest")) as unpacker:
            unpacker.feed(bytes(damaged))
    assert sorted(os.listdir(tmp_path)) == ["cut", "dest", "source"]


def test_errors_name_the_path(omabox):
    (omabox.work / "file").write_bytes(bytes(9_000_000))
    assert "missing" in omabox("file", "put", "missing", ".", code=1).stderr
    assert "/usr/file" in omabox("file", "put", "file", "/usr", code=1).stderr
    assert "/home/box/missing" in omabox("file", "get", "missing", "new/place", code=1).stderr
    assert "not a file" in omabox("file", "get", "/dev/zero", "zeros", code=1).stderr
    assert "/home/box/missing" in omabox("file", "ls", "missing", code=1).stderr
    assert os.listdir(omabox.work) == ["file"]


def test_a_terminal_gets_a_progress_bar(omabox):
    (omabox.work / "file").write_bytes(bytes(3_000_000))
    ours, theirs = pty.openpty()
    assert omabox.start("file", "put", "file", ".", stderr=theirs).wait() == 0
    assert b"% of 3 MB" in os.read(ours, 4096)
    assert omabox("file", "put", "file", ".").stderr == ""
