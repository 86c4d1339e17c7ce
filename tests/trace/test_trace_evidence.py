"""What a trace keeps besides the steps themselves: pictures, clicks, and the state of things at a failure."""

import json
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import PATIENCE, coloured_foot, colours, eventually
from traces import all_text, complete_steps, last_step, picture

from omabox import Box
from omabox.actions.people import Drive
from omabox.errors import OmaboxError
from omabox.trace import pictures, store, summaries

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
# Each target is small and has a colour of its own, so a mark that is off by a few pixels misses it.
TARGETS = """<meta name=viewport content="width=500"><style>
  button, iframe { display: block; margin: 20px 90px; padding: 0; border: 0 } button { width: 10px; height: 10px }
</style>
<button aria-label=Red style=background:#f00></button><button aria-label=Blue style=background:#00f></button>
<iframe height=60 srcdoc="<button aria-label=Green style='width:10px;height:10px;border:0;background:#0f0'></button>">
</iframe><p style=height:2000px><input aria-label=Token><input aria-label=Key type=password></p>
<button aria-label=Far style=background:#f0f></button><script>console.error("no stock")</script>"""


def show(box, colour):
    """Open a terminal of one colour, whose cursor does not blink."""
    return box.start([*coloured_foot(colour), "sh", "-c", "cat"], wait=True)


def pictures_before_the_last_step(box):
    """Count them. A click by name gets one as it begins, and another as its button goes down."""
    lines = [json.loads(line) for line in all_text(box).splitlines()]
    last = max(line["seq"] for line in lines)
    return sum("before" in line for line in lines if line["seq"] == last)


def every_colour(box):
    numbers = [each.number for file in pictures.read(store.find(box.record.id)) for each in file]
    return set().union(*(colours(picture(box, number)) for number in numbers))


@pytest.mark.core
def test_pictures_are_the_screens_before_and_after_a_step(host):
    box = host.up(size="640x480", screens=2)
    box.set_screen(1, rotate=90)
    box.move(50, 50, screen=1)
    show(box, "ff0000")

    def check_typing(text):
        before = [box.shot(screen=screen).image() for screen in (0, 1)]
        box.type(text, wait=True)
        step = last_step(box, "keys")
        assert step.before != step.after
        for screen in (0, 1):
            assert picture(box, step.before, screen).tobytes() == before[screen].tobytes()
            assert picture(box, step.after, screen).tobytes() == box.shot(screen=screen).image().tobytes()

    check_typing("on a rotated screen")
    box.move(50, 50)
    show(box, "0000ff")
    check_typing("on an upright one")
    newest = [each for file in pictures.read(store.find(box.record.id)) for each in file if len(file) > 1][-1]
    assert sum(len(screen.patches) for screen in newest.screens) == 1

    box.run(["true"])
    step = last_step(box, "run")
    assert step.before == step.after == last_step(box, "keys").after

    # The last step's picture is taken even if the box goes down at once.
    box.run(["true"])
    box.down()
    assert last_step(box, "run").after is not None


def test_there_are_no_pictures_of_a_persons_turn_and_it_is_no_failure(host):
    box = host.up(size="320x240")
    person = Box.get()
    person.role = "person"
    show(box, "ff0000")
    # The picture after this step is still to come when the person takes over.
    box.run(["true"])
    person.takeover()
    no_events, unused = socket.socketpair()
    with ThreadPoolExecutor() as pool, no_events, unused:
        driving = pool.submit(person.call, Drive(), feed=no_events.fileno())
        job = show(person, "00ff00")
        with pytest.raises(OmaboxError):
            person.click(9999, 1)
        person.stop_job(job.id)
        person.wait_still()
        person.release()
        assert driving.exception(PATIENCE)
    show(box, "0000ff")
    steps = complete_steps(box)
    assert every_colour(box) & {RED, GREEN, BLUE} == {RED, BLUE}
    assert not [step for step in steps if step.actor == "person" and (step.before or step.after or step.tree)]
    assert [(step.kind, summaries.ending(step)) for step in steps if summaries.ending(step)] == [
        ("click", "failed: OmaboxError")
    ]


def test_the_setting_turns_pictures_off_but_not_the_rest(host):
    host("config", "no_trace_pictures", "true")
    box = host.up(size="320x240")
    box.start(["sh", "-c", "echo starting; exec foot"], wait=True)
    box.click(50, 50)
    with pytest.raises(OmaboxError):
        box.click(1, 1, window="nothing")
    step = last_step(box, "click")
    assert "foot" in step.error.hint + step.error.detail and "starting" in step.logs[0].text
    assert step.tree.text.endswith("[no widgets]")
    assert not list(store.find(box.record.id).folder.glob("pictures-*"))


def test_a_native_apps_clicks_and_failures_on_a_scaled_second_screen(host):
    box = host.up(size="1200x900", scale=1.5, screens=2)
    box.click(301, 202, screen=1)
    box.drag(30, 400, 500, 410, screen=1)
    places = [[(each.screen, each.x, each.y, each.down) for each in step.buttons] for step in complete_steps(box)[-2:]]
    assert places == [[(1, 301, 202, True), (1, 301, 202, False)], [(1, 30, 400, True), (1, 500, 410, False)]]

    line = f"printf '\\033[31mtoken\\033[0m %s\\n' $TOKEN; exec /usr/bin/python3 {host.put('qt_form.py')} 3"
    job = box.start(["sh", "-c", line], env={"TOKEN": "tökén-in-a-log"}, wait=True)
    # Nothing has started the accessibility bus before this failure.
    with pytest.raises(OmaboxError):
        box.click(1, 1, window="nothing")
    step = last_step(box, "click")
    assert 'button "Save"' in step.tree.text and "@e2" not in step.tree.text
    assert step.logs[0].text.startswith("token ‹secret›\n")
    assert box.widget.snapshot().elements[0].ref == "@e1"

    box.widget.check("Agree")
    with pytest.raises(OmaboxError):
        box.widget.click("Safe", timeout=0)
    step = last_step(box, "widget_click")
    assert 'button "Save"' in step.error.detail and "[checked]" in step.tree.text
    assert '+   checkbox "Agree"' in box.widget.snapshot(changed=True).text

    box.widget.click("Save")
    press = last_step(box, "widget_click").buttons[0]
    assert press.screen == 1 and box.widget.read("Save").rect.holds(press.x, press.y)

    # A stopped app holds up neither the error nor the page.
    box.send_signal(job.pid, signal.SIGSTOP)
    with pytest.raises(OmaboxError):
        box.click(1, 1, window="nothing")
    assert "[not answering]" in last_step(box, "click").tree.text
    box.send_signal(job.pid, signal.SIGCONT)

    box.widget.click("Password")
    box.type("hidden sécret", secret="WORD")
    assert last_step(box, "keys").after is not None
    box.widget.fill("Name", "shown sécret", "WORD")
    with pytest.raises(OmaboxError):
        box.widget.click("Safe", timeout=0)
    step = last_step(box, "widget_click")
    assert (step.pictures_withheld, step.before, step.after) == (True, None, None)
    assert "‹secret›" in step.tree.text
    assert "sécret" not in all_text(box) and "tökén" not in all_text(box)
    box.stop_job(job.id)
    box.wait_window("title:form", gone=True)
    show(box, "ff0000")
    box.type("typed sécret", secret="OTHER")
    assert last_step(box, "start_job").after is not None and last_step(box, "keys").after is None


def test_the_step_before_a_secret_keeps_its_picture(host):
    # A picture of so much noise takes longer than the first key does.
    box = host.up(size="2560x1440")
    noise = "head -c 60000 /dev/urandom | base64 -w0; exec cat"
    box.start(["foot", "-f", "monospace:size=5", "sh", "-c", noise], wait=True)
    box.type("typed sécret", secret="WORD")
    started, typed = last_step(box, "start_job"), last_step(box, "keys")
    assert started.after is not None and not started.pictures_withheld
    assert (typed.before, typed.after, typed.pictures_withheld) == (started.after, None, True)


def test_the_picture_before_a_click_on_a_page_does_not_wait_for_hyprland(host, site):
    box = host.up(size="640x480")
    box.browser.open(site.page("<button>Go</button>"))
    # A picture asks Hyprland for its screens only if it has sent an event since the last one.
    box.wait_still(timeout=PATIENCE)
    box.browser.hover("Go")
    complete_steps(box)
    hyprland = next(pid for pid, line in host.processes().items() if "bin/Hyprland --config" in line)
    # A Hyprland that is drawing cannot say where the window is, and what it draws may be the result of the click.
    with ThreadPoolExecutor() as pool:
        os.kill(hyprland, signal.SIGSTOP)
        try:
            clicking = pool.submit(box.browser.click, "Go")
            eventually(lambda: pictures_before_the_last_step(box), 2)
        finally:
            os.kill(hyprland, signal.SIGCONT)
        clicking.result()
    assert [place.down for place in last_step(box, "browser_click").buttons] == [True, False]


def test_a_pages_clicks_and_failures_on_a_scaled_second_screen(host, site):
    box = host.up(size="1600x1100", scale=1.25, screens=2)
    browser = box.browser
    box.move(50, 50, screen=1)
    show(box, "202020")
    browser.open(site.page(TARGETS))

    def colours_under_the_pointer(kind):
        step = last_step(box, kind)
        assert {place.screen for place in step.buttons} == {1}
        return [picture(box, step.after, 1).getpixel((place.x, place.y)) for place in step.buttons]

    for name, colour in (("Red", RED), ("Green", GREEN), ("Far", (255, 0, 255))):
        browser.click(name)
        assert colours_under_the_pointer("browser_click") == [colour, colour]
    browser.drag("Red", "Blue")
    assert colours_under_the_pointer("browser_drag") == [RED, BLUE]
    for mobile in (False, True):
        browser.viewport("300x400", mobile=mobile)
        browser.click("Blue")
        assert colours_under_the_pointer("browser_click") == [BLUE, BLUE]
    browser.viewport()

    browser.snapshot()
    browser.fill("Key", "hidden sécret", "WORD")
    with pytest.raises(OmaboxError):
        browser.fill("Tokn", "lost text", timeout=0)
    step = last_step(box, "browser_fill")
    assert (step.tree.of, step.pictures_withheld) == ("page", False) and 'button "Green"' in step.tree.text
    assert "error no stock" in step.logs[0].text
    assert summaries.asked(step) == 'target="Tokn" text=‹not kept›'
    assert '+   textbox "Key"' in browser.snapshot(changed=True).text
    browser.fill("Token", "shown sécret", "WORD")
    assert last_step(box, "browser_fill").after is None and "sécret" not in all_text(box)
