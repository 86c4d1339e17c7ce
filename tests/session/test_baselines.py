"""Comparing a picture with its baseline, in real apps."""

import base64
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from clients import Rest, mcp_client, on_stdio
from harness import OMABOX, PATIENCE, WAIT, colours, eventually
from PIL import Image

from omabox import Box, OmaboxError, TimedOut, UsageError

pytestmark = pytest.mark.shares_box

RED = (255, 0, 0)
AT_ONCE = ("--timeout", 0)
SHELL = ["env", "PS1=> ", "bash", "--norc"]


def red_part(diff):
    """Return the corners of what a diff marks as changed."""
    picture = Image.open(diff).convert("RGB")
    red = Image.new("1", picture.size)
    red.putdata([pixel == RED for pixel in zip(*(band.tobytes() for band in picture.split()), strict=True)])
    return red.getbbox()


def test_a_baseline_is_written_compared_and_updated(omabox):
    box, baseline = Box.get(), omabox.work / "baselines/shell.png"
    box.start(["foot", *SHELL], wait=True, timeout=PATIENCE)
    box.type("mail", wait=True)
    compare = ("shot", "--window", "foot", "--compare", "baselines/shell.png")

    missing = omabox.json(*compare, env={"CI": "true"}, code=1)
    assert (missing["outcome"], missing["diff"], baseline.exists()) == ("missing", None, False)
    assert Image.open(missing["actual"]).size == box.windows()[0].size
    assert "nothing was compared" in omabox(*compare).stderr
    first = baseline.read_bytes(), baseline.stat().st_ino
    matched = omabox(*compare, "--update", env={"CI": "true"})
    assert (matched.stdout, matched.stderr) == ("", "")
    assert (baseline.read_bytes(), baseline.stat().st_ino) == first

    box.type(".", wait=True)
    failed = omabox(*compare, *AT_ONCE, "--evidence", "failures", code=1)
    expected, actual, diff = (omabox.work / f"failures/shell-{kind}.png" for kind in ("expected", "actual", "diff"))
    assert failed.stdout == f"{diff}\n"
    assert expected.read_bytes() == baseline.read_bytes() == first[0]
    assert Image.open(actual).tobytes() == box.shot(window="foot").image().tobytes()
    left, top, right, bottom = red_part(diff)
    assert f"within {left},{top} {right - left}x{bottom - top}" in failed.stderr
    step = [step for step in box.trace() if step.kind == "compare_shot"][-1]
    assert step.error.text.startswith("the picture differs from shell.png")
    assert ("baseline" in step.fields, step.all_fields, bool(step.frame)) == (False, None, True)

    assert omabox.json(*compare, *AT_ONCE, "--update")["outcome"] == "written"
    assert box.compare_shot(baseline, window="foot").outcome == "matched"
    smaller = box.compare_shot(baseline, window="foot", region="0,0 300x200", timeout=0)
    assert (smaller.passed, smaller.diff.exists()) == (False, True)
    assert "its size is 300x200, and the baseline's is" in smaller.summary


def test_it_tries_until_the_picture_matches_and_keeps_only_a_still_one(omabox):
    box, baseline = Box.get(), omabox.work / "shell.png"
    box.start(["foot", *SHELL], wait=True, timeout=PATIENCE)
    box.compare_shot(box.shot(window="foot").save(baseline), window="foot")
    box.type("x", wait=True)
    steps = len(box.trace())
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(box.compare_shot, baseline, window="foot", timeout=PATIENCE)
        eventually(lambda: len(box.trace()), steps + 1)
        assert not box.compare_shot(baseline, window="foot", timeout=0).passed
        box.keys("BackSpace")
        assert waiting.result().outcome == "matched"

    box.type("clear; tput civis; while printf '\\r%s' $RANDOM$RANDOM; do read -t 0.02; done\n")
    box.wait_change(window="foot", timeout=PATIENCE)
    before = baseline.read_bytes()
    with pytest.raises(TimedOut, match=r"was not written, since the picture kept changing at .*`mask`"):
        box.compare_shot(baseline, window="foot", update=True, timeout=0)
    assert baseline.read_bytes() == before
    baseline.unlink()
    with pytest.warns(match="wrote the baseline"):
        box.compare_shot(baseline, window="foot", timeout=0, mask=(0, 0, 200, 50))
    assert box.compare_shot(baseline, window="foot", mask=["0,0 200x50"], timeout=0).passed


def check_carets_and_letters(box, folder, **where):
    """With the keyboard in an empty field whose caret blinks, try baselines of two phases against each change."""
    box.type("mail i", wait=True)
    phases = {}

    def count_phases():
        shot = box.shot(**where)
        phases[shot.data] = shot
        return len(phases)

    eventually(count_phases, 2)
    baselines = [shot.save(folder / f"phase-{number}.png") for number, shot in enumerate(phases.values())]

    def passes(*keys):
        # A caret shows for a while after a key, so the phase in which it is hidden is compared with one that is not.
        box.keys(*keys)
        box.wait_still(quiet=0.15, **where)
        return [box.compare_shot(baseline, timeout=0, **where).passed for baseline in baselines]

    def await_failure(*keys):
        box.keys(*keys)
        eventually(lambda: [box.compare_shot(each, timeout=0, **where).passed for each in baselines], [False, False])

    assert passes("Left") == [True, True]
    await_failure("Right", "l")
    assert passes("Left") == [False, False]
    assert passes("Delete", "period") == [False, False]
    assert passes("BackSpace", "BackSpace", "l") == [False, False]
    assert passes("Left") == [False, False]


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt"])
def test_in_an_app_a_caret_never_counts_and_a_letter_always_does(omabox, toolkit):
    omabox.form(toolkit, "3")
    box = Box.get()
    box.widget.fill("Name", "", timeout=PATIENCE)
    box.move(0, 0, wait=True)
    check_carets_and_letters(box, omabox.work, region=box.widget.read("Name").rect)


def test_in_a_terminal_a_caret_never_counts_and_a_letter_always_does(omabox):
    Box.get().start(["foot", "-o", "cursor.blink=yes", *SHELL], wait=True, timeout=PATIENCE)
    check_carets_and_letters(Box.get(), omabox.work, window="foot")


@pytest.mark.xdist_group("pages")
def test_on_a_page_a_caret_never_counts_and_a_letter_always_does(visit, page_host, tmp_path):
    visit("<input aria-label=Name spellcheck=false>").click("Name")
    page_host.box.move(0, 0)
    check_carets_and_letters(page_host.box, tmp_path, window="chromium", region="0,90 400x100")


@pytest.mark.xdist_group("pages")
@pytest.mark.filterwarnings("ignore:omabox. wrote")
def test_a_thin_line_is_no_caret_outside_the_field_or_if_it_is_as_short_as_a_letter(visit, page_host, tmp_path):
    browser = visit("""<input aria-label=Name style='font-size:24px;caret-color:transparent'>
        <div id=line style='position:fixed;width:1px;background:black'></div>""")
    browser.click("Name")

    def passes_with_a_line(style):
        browser.eval(f"Object.assign(line.style, {style})")
        browser.eval("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        page_host.box.wait_still(quiet=0.15)
        return page_host.box.compare_shot(tmp_path / "page.png", window="chromium", timeout=0).passed

    assert passes_with_a_line("{}")
    assert passes_with_a_line("{left: '50px', top: '11px', height: '27px'}")
    assert not passes_with_a_line("{height: '18px'}")
    assert not passes_with_a_line("{top: '100px', height: '27px'}")


@pytest.mark.xdist_group("pages")
@pytest.mark.filterwarnings("ignore:omabox. wrote")
def test_masks_cover_every_match_of_a_page_as_it_was_and_as_it_is(visit, page_host, site, tmp_path):
    frame = site.page("<span id=clock>framed</span>", "/frame", host="localhost")
    browser = visit(f"""<p style=height:2000px></p><section aria-label=Card style=width:500px>
        <p><span id=clock>10:00:00 in the morning</span><p id=word>mail
        <p><button aria-label=Avatar>A</button><p><button aria-label=Avatar>B</button>
        <p><iframe src={frame}></iframe>""")
    card = browser.get("Card")

    def compare(*mask, timeout=0):
        return page_host.box.compare_shot(tmp_path / "card.png", element=card, mask=mask, timeout=timeout)

    masks = "clock", browser.get("Avatar", role="button")
    assert compare(*masks, timeout=PATIENCE).outcome == "written"
    assert Image.open(tmp_path / "card.png").width == 500
    browser.eval("element => element.textContent = 'in a frame, and longer'", id="clock", nth=1)
    browser.eval("clock.textContent = '1:00'; for (const each of document.querySelectorAll('button')) each.append('x')")
    eventually(lambda: compare(masks[0]).passed, False)
    assert not compare(masks[1]).passed
    assert compare(*masks).passed
    browser.eval("word.textContent = 'mall'")
    eventually(lambda: compare(*masks).passed, False)
    with pytest.raises(OmaboxError, match='the mask "Avatars" matches nothing'):
        compare("Avatars")


@pytest.mark.filterwarnings("ignore:omabox. wrote")
def test_a_widget_is_pictured_or_masked(omabox):
    omabox.form("qt", "3")
    box = Box.get()
    box.widget.fill("Name", "Ada", timeout=PATIENCE)
    box.move(0, 0)
    omabox("shot", "--compare", "form.png", "--mask", "Name", *WAIT)
    omabox("shot", "--compare", "save.png", "--widget", "Save", *WAIT)
    save = box.widget.read("Save").rect
    assert Image.open("save.png").size == (save.width, save.height)
    box.type("m", wait=True)
    assert box.compare_shot("form.png", mask=box.widget.get(role="textbox")).passed
    assert box.compare_shot("save.png", element=box.widget.get("Save", window="Qt form")).passed
    unmasked = box.compare_shot("form.png", mask="Save", timeout=0)
    assert box.widget.read("Name").rect.holds(*red_part(unmasked.diff)[:2])
    assert len(colours(Image.open(unmasked.diff).crop(save.corners))) == 1
    with pytest.raises(OmaboxError, match='the mask "Name" matches nothing in the picture'):
        box.compare_shot("save.png", element="Save", mask="Name", timeout=0)


def test_bad_input_is_named_and_changes_no_file(omabox):
    box, good = Box.get(), Box.get().shot(region="0,0 50x50").data
    for name, content, problem in [
        ("text.png", b"hello", "text.png is not a PNG picture"),
        ("empty.png", b"", "empty.png is not a PNG picture"),
        ("cut.png", good[:-40], "cut.png is damaged"),
        ("lfs.png", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ]:
        Path(name).write_bytes(content)
        with pytest.raises(OmaboxError, match=problem):
            box.compare_shot(name, update=True)
        assert Path(name).read_bytes() == content
    Path("good.png").write_bytes(good)
    Path("folder.png").mkdir()
    for options, kind, problem in [
        ({"baseline": "a.jpg"}, UsageError, r"end its name in \.png"),
        ({"baseline": "folder.png"}, OmaboxError, "is not a file"),
        ({"baseline": "/proc/a.png"}, OmaboxError, "cannot write the baseline /proc/a.png"),
        ({"evidence": "/proc/here"}, OmaboxError, "cannot be written to /proc/here"),
        ({"mask": "5000,0 9x9"}, OmaboxError, "is outside the picture"),
        ({"mask": ["0,0 640x800", "640,0 640x800"]}, OmaboxError, "cover the whole picture"),
        ({"mask": (1, 2, 0, 4)}, UsageError, "is not a mask"),
        ({"window": "absent"}, OmaboxError, "no window matches"),
    ]:
        with pytest.raises(kind, match=problem):
            box.compare_shot(**{"baseline": "good.png", "timeout": 0} | options)
    assert "add --compare FILE" in omabox("shot", "--update", code=2).stderr
    assert "does not go with --fit" in omabox("shot", "--compare", "good.png", "--fit", 9, code=2).stderr
    guarded = ("guard", "exec", "--", *OMABOX, "shot", *AT_ONCE, "--compare")
    for words in ([omabox.home / "a.png"], ["good.png", "--evidence", omabox.home]):
        assert "a guard is on" in omabox(*guarded, *words, code=1).stderr
    assert list(omabox.home.glob("*.png")) == []


def test_rest_and_mcp_take_the_baselines_bytes(omabox):
    box, corner = Box.get(), {"x": 0, "y": 0, "width": 60, "height": 60}
    route, rest = f"/boxes/{box.name}/compare_shot", Rest(omabox)
    baseline = rest("POST", route, {"update": True, "region": corner})["shot"]["image"]
    assert base64.b64decode(baseline).startswith(b"\x89PNG")
    assert rest("POST", route, {"baseline": baseline, "region": corner})["outcome"] == "matched"
    with mcp_client(on_stdio(omabox, "-b", box.name)) as call:
        asked = {"do": "picture", "baseline": baseline, "base64": True, "timeout": 0}
        assert call("wait", **asked, region=corner) == "the picture matches the baseline"
        reply = call("wait", **asked, region="5,0 60x60", fails=True)
        assert [part.type for part in reply] == ["image", "image", "text"]
