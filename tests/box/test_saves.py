import os
import resource
import shutil
import signal
import stat
from pathlib import Path

import pytest
import small_omarchy as small
from harness import CHROMIUM, PATIENCE, ROOT, WAIT, App
from servers import Site, serving

pytestmark = pytest.mark.second_pass

WRITER = """import sqlite3
db = sqlite3.connect("/home/box/bank.db", isolation_level=None)
db.executescript("pragma journal_mode=wal; create table a(n, pad); insert into a values (0, ''), (0, '')")
print('EVENT ["writing"] END', flush=True)
while True:
    db.executescript("begin; update a set n = n + 1, pad = randomblob(900000) where rowid = 1;"
                     "update a set n = n - 1 where rowid = 2; commit")"""
AUDIT = """import sqlite3
db = sqlite3.connect("/home/box/bank.db")
print(*db.execute("pragma integrity_check").fetchone(), *db.execute("select sum(n), max(n) > 0 from a").fetchone())"""

CHECK_OUT = """mkdir project && cd project && cp -r /mnt/project/omabox /mnt/project/docs /mnt/project/README.md . &&
git init -q && git add -A && git -c user.name=t -c user.email=t@example.org commit -qm first &&
/usr/bin/python3 -m compileall -q omabox/actions"""
FIREFOX = "firefox-esr" if shutil.which("firefox-esr") else "firefox"


def save_path(host, name):
    return host.home / f".local/share/omabox/saves/{name}.save"


def test_three_boxes_from_one_save_are_all_signed_in(omabox):
    with serving(Site) as site:
        omabox("run", "-d", "--", *CHROMIUM, f"http://127.0.0.1:{site.port}/login")
        omabox.window("title:/login as nobody")
        omabox.sh("printf app-password | secret-tool store --label=App app mail")
        omabox("secret", "set", "mine", input="cli-password")
        assert "cookies" in omabox("save", "signed-in").stderr
        omabox.window("title:/login")
        omabox("down")
        starting = [omabox.start("up", name, "--from", "signed-in", "--size", "1280x800") for name in "abc"]
        assert [process.wait() for process in starting] == [0, 0, 0]
        for name in "abc":
            omabox.env["OMABOX"] = name
            omabox("run", "-d", "--", *CHROMIUM, f"http://127.0.0.1:{site.port}/{name}")
            omabox.window(f"title:/{name} as user=tester")
            assert len(omabox.json("windows")) == 1
            assert omabox.sh("secret-tool lookup app mail") == "app-password"
            assert omabox("secret", "get", "mine").stdout == "cli-password"


def test_a_database_in_use_is_saved_whole(omabox):
    App(omabox.start("run", "/usr/bin/python3", "-c", WRITER)).expect("writing")
    omabox("run", "-d", "sh", "-c", "kill -STOP $$")
    for number in range(3):
        omabox("save", f"bank{number}")
    assert omabox.sh("ps -eo stat,comm | grep ^T | xargs") == "Ts sh\n"
    omabox("down")
    for number in range(3):
        assert omabox("run", "--from", f"bank{number}", "/usr/bin/python3", "-c", AUDIT).stdout == "ok 0 1\n"


def test_what_a_save_holds_and_leaves_out(omabox):
    kept = ["app/Cargo.lock", "app/db/000003.log", "app/run", ".config/foot/foot.ini", "app/src/Cache/Store.php"]
    kept += ["Documents/LOG", ".profile", "app/GPUCache/x", "app/SingletonLock", "app/.cache/x", "app/tag/CACHEDIR.TAG"]
    dropped = [".cache/x", "app/pipe"]
    script = f"cd; for f in {' '.join(kept + dropped[:1])}; do mkdir -p $(dirname $f); echo mine > $f; done"
    omabox.sh(f"{script}; mkfifo app/pipe; chmod 750 app/run; ln -s /etc/passwd app/link")
    said = omabox("save", "s").stderr
    assert "(caches): ~/.cache\n" in said
    assert "(sockets and pipes): ~/app/pipe\n" in said
    path = save_path(omabox, "s")
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert [(save["name"], save["format"]) for save in omabox.json("saves")] == [("s", 1)]
    omabox("up", "new", "--from", "s")
    assert (
        omabox.sh(f"cd; cat {' '.join(kept)}; stat -c %a app/run; readlink app/link", "-b", "new")
        == "mine\n" * len(kept) + "750\n/etc/passwd\n"
    )
    assert omabox.sh(f"cd; ls -d {' '.join(dropped)} 2>/dev/null; true", "-b", "new") == ""
    assert "--force" in omabox("save", "s", code=1).stderr
    omabox("save", "s", "--force")
    omabox("saves", "rm", "s")
    assert "no save" in omabox("saves", "rm", "s", code=1).stderr
    assert "no save" in omabox("up", "third", "--from", "s", code=1).stderr
    assert "../s" in omabox("save", "../s", code=2).stderr


def contents_of(home):
    """Return each file's mode and content, and each symlink's target."""
    found = {}
    for folder, subfolders, files in os.walk(home):
        for path in (Path(folder, name) for name in (*subfolders, *files)):
            mode = path.lstat().st_mode
            content = path.read_bytes() if stat.S_ISREG(mode) else path.readlink() if stat.S_ISLNK(mode) else None
            found[f"~/{path.relative_to(home)}"] = mode, content
    return found


def test_a_checkout_and_real_profiles_are_there_file_by_file_or_named(host, site):
    box = host.up(size="1280x800", ro_bind=[f"{ROOT}:/mnt/project"], allow=[site.port])
    box.run(["sh", "-c", CHECK_OUT], check=True)
    page = site.page(
        "<script>localStorage.kept = document.cookie = 'a=b; max-age=9999'; document.title = 'Set'</script>"
    )
    for argv in ([*CHROMIUM, page], [FIREFOX, "--new-instance", page]):
        job = box.start(argv)
        box.close_window(host.window("title:^Set")["address"], timeout=PATIENCE)
        box.wait_job(job.id, timeout=PATIENCE)
    left_out = [place for places in host.json("save", "s")["left_out"].values() for place in places]
    before = contents_of(Path(box.record.folder, "home"))
    after = contents_of(Path(host.up("new", from_save="s", size="1280x800").record.folder, "home"))

    def is_named(place):
        return any(f"{place}/".startswith(f"{named}/") for named in left_out)

    # Each box writes the first two for itself, and Chromium's preferences are marked as closed cleanly.
    rewritten = ("/waybar/config", "/hyprland/lastVersion", "/Preferences")
    files = [place for place, (mode, _) in before.items() if not stat.S_ISDIR(mode) and not is_named(place)]
    assert [place for place in files if after.get(place) != before[place] and not place.endswith(rewritten)] == []
    for name in ("/.git/HEAD", "/__pycache__/", "/cookies.sqlite", "/Default/Cookies", "/leveldb/LOG", "/Preferences"):
        assert any(name in place and place in after for place in files), name
    assert not [place for place in left_out if place.startswith("~/project")]


def test_the_users_current_theme_wins(host):
    small.four(host)
    host("up", "--theme", "rose", *small.quickshell_binds())
    host.sh("echo kept > ~/file")
    host("save", "s")
    small.theme(host, host.home / ".local/state/omarchy/current/theme", small.COLOURS["mine"])
    host("up", "new", "--from", "s", *small.quickshell_binds())
    assert host.shot("-b", "new").getpixel((400, 5)) == (0x22, 0xAA, 0x44)
    assert host.sh("cat ~/file", "-b", "new") == "kept\n"


@pytest.mark.parametrize("mishap", ["kill", "full disk"])
def test_a_mishap_in_mid_save_leaves_the_old_one_and_a_running_box(omabox, mishap):
    omabox("save", "s")
    path = save_path(omabox, "s")
    old = path.read_bytes()
    omabox.sh("head -c 300000000 /dev/urandom > ~/big")
    omabox("run", "-d", "sleep", "1000")
    if mishap == "kill":
        saver = omabox.start("save", "s", "--force")
        while sum(draft.stat().st_size for draft in path.parent.glob(".*.draft")) < 1_000_000:
            assert saver.poll() is None
        saver.send_signal(signal.SIGKILL)
    else:
        saver = omabox.start(
            "save", "s", "--force", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))
        )
        assert "untouched" in saver.communicate()[1]
    assert saver.wait() != 0
    assert path.read_bytes() == old
    omabox("wait", "cmd", *WAIT, "--", "sh", "-c", "! ps -eo stat | grep ^T")
    omabox.sh("rm ~/big")
    omabox("save", "s", "--force")
    assert list(path.parent.iterdir()) == [path]


def test_a_damaged_or_newer_save_is_refused(omabox):
    omabox.sh("head -c 100000 /dev/urandom > ~/file")
    omabox("save", "good")
    omabox("down")
    good = save_path(omabox, "good").read_bytes()
    flipped = good[:50_000] + bytes([good[50_000] ^ 1]) + good[50_001:]
    for content, word in [
        (good[:-4], "damaged"),
        (flipped, "damaged"),
        (b"", "damaged"),
        (good.replace(b'"format":1', b'"format":2', 1), "newer"),
    ]:
        save_path(omabox, "bad").write_bytes(content)
        assert word in omabox("up", "--from", "bad", code=1).stderr
        assert omabox.leftovers() == []
    assert "newer" in omabox("saves").stdout


def test_a_save_of_format_1_opens(host):
    save_path(host, "old").parent.mkdir(parents=True)
    shutil.copy(ROOT / "tests/stored/format-1.save", save_path(host, "old"))
    assert host.sh("cat ~/notes/link; secret-tool lookup service example", "--from", "old") == "a note\nan example"
