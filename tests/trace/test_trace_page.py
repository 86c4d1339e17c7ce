"""The trace's page, in a real browser."""

import shutil

import pytest
from harness import PICTURES, ROOT, coloured_foot, eventually

from omabox.actions.evidence import Patch, ScreenChanges
from omabox.errors import OmaboxError
from omabox.trace import format, page, pictures, store, summaries
from omabox.trace.excerpts import Excerpt
from omabox.trace.format import Problem, Step
from omabox.trace.secret_placeholders import Secrets
from omabox.trace.writer import Writer

MARKUP = "</pre></script><img src=x onerror=hacked=1><script>hacked=1</script>"
CHOSEN = "document.querySelector('[aria-current] .seq').innerText"
# The colour in the middle of each picture on show.
COLOURS = """[...document.images].filter(image => image.naturalWidth && image.offsetWidth).map(image => {
  const context = new OffscreenCanvas(640, 480).getContext('2d')
  context.drawImage(image, 0, 0)
  return [...context.getImageData(320, 240, 1, 1).data].slice(0, 3)
})"""
# Where the first ring is, in pixels of its picture.
RING = """(() => {
  const [ring, image] = ['.ring', 'img'].map(name => document.querySelector(name).getBoundingClientRect())
  const scale = 640 / image.width
  return [ring.x + ring.width / 2 - image.x, ring.y + ring.height / 2 - image.y].map(side => Math.round(side * scale))
})()"""
RED, BLUE = [255, 0, 0], [0, 0, 255]


@pytest.mark.xdist_group("pages")
def test_it_opens_at_the_failure_and_works_by_keyboard_with_no_network(page_host, site):
    box = page_host.up("traced", size="640x480")
    turns_blue = f"read line; printf '\\033]11;#0000ff\\007'; echo '{MARKUP}' >&3; cat"
    foot = [*coloured_foot("ff0000"), "--title", MARKUP, "sh", "-c", f"exec 3>log; {turns_blue}"]
    with page_host.acting():
        try:
            box.start(["sh", "-c", 'mkfifo log; cat log & exec "$@"', "sh", *foot])
            box.wait_window("foot")
            box.wait_still()
            box.click(100, 300)
            box.keys("Return", wait=True)
            box.set_clipboard("hello")
            box.run(["sh", "-c", "seq -f 'line %g of the build' 200; printf '\\033[31mlast\\033[0m word' >&2; exit 1"])
            with pytest.raises(OmaboxError):
                box.click(1, 1, window="<b>nothing</b>")
            trace = store.find(box.record.id)
            whole, from_the_click = page.render(trace), page.render(trace, first_seq=8)
        finally:
            box.down()
        browser = page_host.box.browser

        def press(*keys):
            browser.press(list(keys))
            return browser.eval(CHOSEN)

        browser.open(site.page(whole, "/whole"))
        assert browser.eval(CHOSEN) == "7"
        text = browser.text()
        assert "line 1 of the build" in text and "line 200 of the build\nlast word" in text
        assert 'data="hello"' in text and "2 failures" in text
        assert [press("n"), press("n"), press("p"), press("Home"), press("End"), press("k")] == [*"878087"]

        assert press("ArrowUp", "ArrowUp") == "5"
        eventually(lambda: browser.eval(COLOURS), [RED, BLUE])
        for key, shown in (("ArrowLeft", [RED]), ("ArrowRight", [BLUE]), ("Escape", [RED, BLUE])):
            press(key)
            assert browser.eval(COLOURS) == shown
        browser.click(next(each.ref for each in browser.snapshot().elements if each.name.startswith("4 click")))
        eventually(lambda: browser.eval(CHOSEN), "4")
        assert browser.eval(RING) == [100, 300]

        browser.open(site.page(from_the_click, "/later"))
        assert browser.eval(CHOSEN) == "8"
        eventually(lambda: browser.eval(COLOURS)[-1:], [BLUE])
        for part in (".error", ".tree", ".evidence .ends"):
            assert MARKUP[:30] in browser.eval(f"document.querySelector('section:not([hidden]) {part}').innerText")
        assert browser.eval("[typeof hacked, document.querySelectorAll('img[onerror]').length]") == ["undefined", 0]
        assert not [message for message in browser.console() if "/later" in message.source]
        assert browser.eval(f"fetch('{site.page('')}').then(() => 'fetched', () => 'refused')") == "refused"
        browser.eval("document.body.append(Object.assign(document.createElement('script'), {text: 'hacked=1'}))")
        assert browser.eval("typeof hacked") == "undefined"
        browser.viewport("360x700")
        try:
            assert browser.eval("[...document.querySelectorAll('html, main, nav')].every(e => e.scrollWidth <= 360)")
            if PICTURES:
                browser.shot().save(f"{PICTURES}/trace-narrow.png")
        finally:
            browser.viewport()


@pytest.mark.no_box
def test_a_trace_from_before_there_were_pictures_has_a_page(host):
    shutil.copytree(ROOT / "tests/stored/format-1.trace", host.home / ".local/state/omabox/traces/1-stored")
    host("trace", "--html", "-b", "stored")
    text = (host.work / "stored-trace.html").read_text()
    assert "no failures" in text and "The screenshot of step 3" in text


@pytest.mark.no_box
def test_the_oldest_pictures_go_and_the_page_says_so(host, monkeypatch):
    monkeypatch.setattr(format, "MOST_FRAME_BYTES", 10_000)
    monkeypatch.setattr(format, "LARGEST_PICTURE_FILE", 3000)
    writer = Writer(format.Header(format.FORMAT, "id", "long", "", None, False, {}))
    stored = pictures.PictureWriter(writer)
    for seq in range(50):
        number = stored.add([ScreenChanges(8, 8, [Patch(0, bytes(600))])], is_whole=stored.needs_a_whole_one)
        writer.line({"seq": seq, "time": "", "actor": "agent", "kind": "click", "ms": 1, "after": number})
    files = sorted(writer.folder.glob("pictures-*"))
    assert 5000 < sum(path.stat().st_size for path in files) <= 10_000
    # A picture that builds on a damaged one is not shown.
    files[0].write_bytes(b"damaged" + files[0].read_bytes())
    kept = sorted(each.number for file in pictures.read(store.find("long")) for each in file)
    assert kept == list(range(45, 51))
    assert page.render(store.find("long")).count("were dropped") == 44

    # Screenshots share the limit, and may push out the file that is being written.
    writer.frame("frame-50.png", bytes(10_000))
    assert stored.needs_a_whole_one


def step_of(kind, fields=None, actor="agent", ms=1, **more):
    return Step(1, "", actor, kind, fields or {}, ms, **more)


@pytest.mark.no_box
@pytest.mark.parametrize(
    ("step", "ending", "has_failed"),
    [
        (step_of("drive", actor="person", error=Problem("CutOff", "")), "", False),
        (step_of("drive", actor="person", error=Problem("Refused", "")), "", False),
        (step_of("read_log", error=Problem("CutOff", "it was cut off")), "cut off", False),
        (step_of("run", ms=None), "unfinished", False),
        (step_of("stop_job", result={"exit_code": 143}), "", False),
        (step_of("wait_job", result={"exit_code": 3}), "exit 3", True),
        (step_of("died", actor="system"), "", True),
    ],
)
def test_what_counts_as_a_failure(step, ending, has_failed):
    assert (summaries.ending(step), summaries.has_failed(step)) == (ending, has_failed)


@pytest.mark.no_box
@pytest.mark.parametrize(
    ("step", "asked"),
    [
        (step_of("set_clipboard", {"data": "iVBORw0KGgo="}), "data=(8 bytes)"),
        (step_of("set_clipboard", {"data": "90000 bytes"}), "data=(90000 bytes)"),
        (step_of("widget_fill", {"text": ""}), 'text=""'),
        (step_of("widget_fill", {"text": ""}, error=Problem("TimedOut", "no")), 'text=""'),
        (step_of("keys", {"steps": [{"combo": "Tab"}, {"text": ""}]}, ms=None), f"Tab {summaries.NOT_KEPT}"),
    ],
)
def test_fields_are_readable_and_true(step, asked):
    assert summaries.asked(step) == asked


@pytest.mark.no_box
def test_long_output_keeps_both_ends_and_no_part_of_a_secret():
    secrets = Secrets()
    secrets.learn("KEY", "QXZW-JKVY")
    # Each length puts the cuts at another place in the secret, which `grep` has coloured in part.
    for padding in range(30):
        for separator in ("\n", " "):
            excerpt = Excerpt(b"first" + b"." * padding)
            for _ in range(3000):
                excerpt.add(f"QXZW-\x1b[01;31mJKVY\x1b[m{separator}".encode())
            excerpt.add(b"." * padding + b"\n10%\r100%\r\n\x1b]0;title\x07last")
            text = excerpt.text(secrets)
            assert text.startswith("first") and text.endswith("\n100%\nlast") and "is left out" in text
            assert not set(text) & set("QXZWJKVY\x1b")
