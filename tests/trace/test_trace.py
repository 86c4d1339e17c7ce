import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import PICTURES, ROOT, WAIT, Exits, coloured_foot, colours
from PIL import Image

from omabox import Box
from omabox.trace import format, store
from omabox.trace.writer import Writer

STORED = ROOT / "tests/stored"


def everything_kept(host):
    return b"".join(path.read_bytes() for path in (host.home / ".local/state/omabox/traces").rglob("*.*"))


def test_it_holds_no_secret(host, site):
    secrets = {name: f"{name.lower()} sécret" for name in ("START_TOKEN", "RUN", "KEYS", "FILL", "RING", "CLIP")}
    host.env |= secrets
    host("up", "--size", "800x600", "--env", f"START_TOKEN={secrets['START_TOKEN']}")
    assert host.sh("echo $RUN $START_TOKEN", "--pass", "RUN") == "run sécret start_token sécret\n"
    host("browser", "open", site.page("<input aria-label=Card><input type=password aria-label=Key>"))
    host("browser", "fill", "Key", "undeclared sécret")
    host("browser", "fill", "Nothing", "failed sécret", "--timeout", "0", code=1)
    host("browser", "fill", "Card", "--pass", "FILL")
    host("keys", "--pass", "KEYS")
    host("browser", "eval", "[...document.querySelectorAll('input')].map(field => field.value)")
    host("secret", "set", "a=b", "--pass", "RING")
    host("secret", "get", "a=b")
    host("clipboard", "set", "--pass", "CLIP")
    host("clipboard", "get")
    host("file", "put", "-", "leak", input=f"key={secrets['RING']}")
    host("run", "echo", secrets["RUN"], "publié")
    host("down")
    # This shows that the search would find a secret, accent and all.
    assert "publié".encode() in everything_kept(host)
    assert "sécret".encode() not in everything_kept(host)
    assert not list((host.home / ".local/state/omabox/traces").rglob("input-*"))
    listed = host("trace").stdout
    assert all(f"‹secret:{name}›" in listed for name in ("RUN", "KEYS", "FILL", "PASSWORD")), listed


def typed_on_the_trace(host):
    steps = (part for step in host.json("trace") if step["kind"] == "keys" for part in step["fields"]["steps"])
    return [part["text"] for part in steps if "text" in part]


@pytest.mark.parametrize("app", ["qt 3", "qt 3 --undumpable", "gtk3 3", "gtk4 3"])
def test_keys_into_an_apps_password_field_are_masked(omabox, app):
    form, box = omabox.form(*app.split()), Box.get()
    omabox.window("title:form")
    omabox.settle()
    omabox("keys", "ctrl+a", "-t", "plain name", "Tab", "-t", "first sécret")
    omabox("keys", "shift+Tab", "-t", "other name\tpin\n")
    box.widget.click("Save")
    assert form.expect("saved")[:2] == ["other name", "pin"]
    assert typed_on_the_trace(omabox) == ["plain name", "‹secret:PASSWORD›", "other name\t‹secret:PASSWORD›\n"]
    assert "sécret".encode() not in everything_kept(omabox)


def test_keys_into_a_page_or_a_terminals_prompt_are_masked(omabox, site):
    box = Box.get()
    box.start(["foot", "bash", "-c", 'read name; read -s word; echo "$name $word" > got; cat'], wait=True)
    box.type("plain name\n", wait=True)
    box.type("prompt sécret\n", wait=True)
    assert box.read_file("got").decode() == "plain name prompt sécret\n"
    frame = site.page("<input type=password aria-label=Key>", "/frame", host="localhost")
    box.browser.open(site.page(f"<input aria-label=User><iframe src={frame}></iframe>"))
    box.browser.click("User")
    box.type("plain user")
    box.browser.click("Key")
    box.computer().anthropic({"id": "1", "input": {"action": "type", "text": "page sécret"}})
    assert typed_on_the_trace(omabox) == ["plain name\n", "‹secret:PASSWORD›\n", "plain user", "‹secret:PASSWORD›"]
    assert "sécret".encode() not in everything_kept(omabox)


def test_it_survives_a_crash_and_its_page_shows_text_as_text(omabox):
    omabox.sh("echo '<img src=x> <script>alert(1)</script>'; exit 3", code=3)
    shot = omabox.shot()
    omabox.start("run", "sleep", "999")
    omabox("wait", "cmd", *WAIT, "--", "pgrep", "-x", "sleep")
    ended = Exits(omabox.processes())
    os.kill(omabox.json("ls")[0]["pid"], signal.SIGKILL)
    assert ended.survivors() == []
    omabox("down")
    (folder,) = (omabox.home / ".local/state/omabox/traces").iterdir()
    with (folder / "steps-0.jsonl").open("a") as steps:
        steps.write('{"seq": 9, "ti')
    steps = omabox.json("trace")
    assert [step["kind"] for step in steps[:3]] == ["up", "run", "shot"]
    assert [step["fields"]["argv"] for step in steps if "ms" not in step] == [["sleep", "999"]]
    assert Image.open(folder / steps[2]["frame"]).convert("RGB").tobytes() == shot.tobytes()
    assert re.search(r"exit 3\n.*shot.*\n(.*\n)*.*unfinished", omabox("trace").stdout)

    page = Path(omabox("trace", "--html").stdout.strip())
    with Box.up("reader", size="1000x900") as reader:
        reader.browser.open(reader.put(page, "page.html").path)
        assert reader.browser.eval("[...document.querySelectorAll('figure > img')].map(i => i.naturalWidth)") == [1280]
        assert "<img src=x> <script>alert(1)</script>" in reader.browser.text()
        if PICTURES:
            reader.browser.shot(full=True).save(f"{PICTURES}/trace.png")


@pytest.mark.no_box
def test_a_trace_is_bounded_and_old_ones_go(host, monkeypatch):
    for limit in ("LARGEST_SEGMENT", "MOST_FRAME_BYTES", "MOST_INPUT_BYTES"):
        monkeypatch.setattr(format, limit, 2000)
    writer = Writer(format.Header(format.FORMAT, "id", "long", "", None, False, {}))
    for seq in range(500):
        writer.line({"seq": seq, "time": "", "actor": "agent", "kind": "windows", "ms": 1})
        writer.frame(f"frame-{seq}.png", bytes(500))
        writer.input(f"input-{seq}", bytes(500))
    assert sum(path.stat().st_size for path in writer.folder.iterdir()) < 5 * 2000 + 200
    numbers = [step["seq"] for step in host.json("-b", "long", "trace")]
    assert (numbers[0], numbers[-1], (writer.folder / "frame-499.png").exists()) == (0, 499, True)
    assert "the trace has lost it" in host("-b", "long", "fork", "--dry-run").stderr

    shutil.copytree(writer.folder, old := writer.folder.with_name("0-old"))
    for path in (*old.iterdir(), *writer.folder.iterdir()):
        os.utime(path, (0, time.time() - 15 * 86400))
    store.sweep()
    assert (old.exists(), writer.folder.exists()) == (False, True)


@pytest.mark.no_box
def test_only_the_newest_hundred_traces_are_kept(host):
    folders = [host.home / f".local/state/omabox/traces/{number:03}-stored" for number in range(103)]
    for folder in folders:
        host.write(folder / "trace.json", "{}")
    store.sweep()
    assert [folder for folder in folders if folder.exists()] == folders[3:]


def test_format_1_opens_and_forks_and_a_later_one_is_refused(host):
    shutil.copytree(STORED / "format-1.trace", folder := host.home / ".local/state/omabox/traces/1-stored")
    assert [step["kind"] for step in host.json("trace")] == ["up", "put_files", "run", "shot", "down"]
    assert host("fork", "--pass", "WORD", env={"WORD": "again"}).stdout == "stored-fork\n"
    assert host.sh("cat copy") == "kept again\n"
    (folder / "trace.json").write_text((folder / "trace.json").read_text().replace('"format":1', '"format":99'))
    assert "upgrade omabox" in host("-b", "stored", "trace", code=1).stderr


def test_a_video_has_the_agents_part_and_none_of_the_persons(host):
    agent = {"OMABOX_SESSION": "a"}
    host("up", "b", "--size", "641x480", env=agent)
    host.env |= {"OMABOX": "b"}
    assert "not being recorded" in host("record", "stop", code=1).stderr
    host("record", "start")

    def show(colour, env):
        job = host("run", "-d", "--wait", "--", *coloured_foot(colour), env=env).stdout.strip()
        host("jobs", "stop", job, env=env)
        host("wait", "still", env=env)

    show("ff0000", agent)
    host("takeover", "--no-window")
    show("00ff00", {})
    host("release")
    show("0000ff", agent)
    video = host.json("record", "stop", "-o", "out/film.mp4")
    command = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        video["path"],
        "-vf",
        "fps=30,crop=2:2,scale=1:1",
        "-f",
        "rawvideo",
        "-pix_fmt",
        "rgb24",
        "-",
    ]
    pixels = subprocess.check_output(command)
    seen = colours(Image.frombytes("RGB", (len(pixels) // 3, 1), pixels).point(lambda level: 255 * (level > 128)))
    assert seen == {(0, 0, 0), (255, 0, 0), (0, 0, 255)}
    assert abs(len(pixels) / 3 / 30 - video["seconds"]) < 1

    host("record", "start")
    host("down")
    (unfinished,) = (host.home / ".local/state/omabox/videos").iterdir()
    probed = json.loads(subprocess.check_output(["ffprobe", "-v", "error", "-show_streams", "-of", "json", unfinished]))
    assert (probed["streams"][0]["codec_name"], probed["streams"][0]["pix_fmt"]) == ("h264", "yuv420p")
