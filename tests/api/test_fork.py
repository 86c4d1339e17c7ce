import pytest
from harness import PATIENCE, WAIT, eventually, scaled

from omabox import Box
from omabox.errors import TimedOut

FORM = """<label>Name <input id=who></label><input type=password aria-label=Key id=key>
<select aria-label=Size id=size><option>Small<option>Large</select><label><input type=checkbox id=gift>Gift</label>
<button onclick="this.innerText = 'Added ' + ++first">Add</button><button onclick=++second>Add</button>
<input type=file aria-label=List id=list><script>first = second = 0</script>"""
PAGE_STATE = "[who.value, key.value, size.value, gift.checked, first, second, list.files[0]?.size]"
SECRETS = {"KEY": "open sesame"}


def state(box):
    files = box.run(["sh", "-c", "tail -n+1 *.txt"]).stdout
    page = box.browser.eval(PAGE_STATE) if box.browser.tabs() else None
    return files, sorted(window.app_class for window in box.windows()), page


def do_the_job(box, url):
    box.put(b"pears\napples\n", "list.txt")
    # The agent's pause before the next step is not on the trace.
    box.start(["sh", "-c", "sleep 1; exec foot"])
    while not (windows := box.windows()):
        pass
    box.wait_still()
    box.click(50, 50, window=windows[0].address)
    box.type("sort list.txt > sorted.txt; echo one >> log.txt\n", wait=True)
    box.run(["sh", "-c", "cat sorted.txt - > both.txt"], input="plums\n")
    box.keys("Up", "Return", wait=True)
    box.set_clipboard("copied")
    box.type("wl-paste > pasted.txt\n", wait=True)
    box.start(["foot", "--app-id", "second"], wait=True)
    middle = box.trace()[-1].seq, state(box)

    box.browser.open(url)
    adds = [element.ref for element in box.browser.snapshot().elements if element.name == "Add"]
    box.browser.fill("Name", "Zoë")
    box.browser.fill("Key", SECRETS["KEY"], "KEY")
    box.browser.select("Size", "Large")
    box.browser.check("Gift")
    for ref in (adds[0], adds[0]):
        box.browser.click(ref)
    box.browser.upload("List", "both.txt")
    box.close_window("second")
    box.type("echo two >> log.txt\n", window="foot", wait=True)
    return middle, (box.trace()[-1].seq, state(box))


@pytest.mark.timeout(900)
def test_a_fork_reaches_the_same_state_half_way_and_at_the_end(host, site):
    with Box.up("job", size="1280x800") as box:
        middle, end = do_the_job(box, site.page(FORM))
    assert end[1][2] == ["Zoë", "open sesame", "Large", True, 2, 0, 19] and "one\none\ntwo" in end[1][0]
    assert len(host.json("-b", "job", "fork", "--dry-run", "--up-to", end[0])) >= 20
    for _ in range(scaled(1, 10)):
        for seq, wanted in (middle, end):
            with box.fork(up_to=seq, secrets=SECRETS) as fork:
                assert (state(fork), fork.info.size) == (wanted, "1280x800")


def test_it_stops_and_says_why_and_leaves_the_box_up(host, site):
    def stopped(*options, **more):
        done = host("-b", "first", "fork", *options, code=1, **more)
        return done.stdout.strip(), done.stderr

    host("up", "seed", "--size", "640x480")
    host.sh("echo saved > log")
    host("save", "s")
    host("down")
    host("up", "first", "--size", "640x480", "--from", "s", "--allow", site.port)
    host.sh("echo $WORD >> log", "--pass", "WORD", env={"WORD": "hello"})
    host("click", 9999, 1, code=1)
    host.sh(f"curl -sf {site.page('up')}")
    host("takeover", "--no-window")
    host("release")
    host.sh("echo later >> log")

    name, said = stopped()
    assert "step 1" in said and "--pass WORD" in said and host.sh("cat log", "-b", name) == "saved\n"
    given = {"env": {"WORD": "again"}}
    name, said = stopped("--pass", "WORD", "--name", "second", **given)
    assert "step 4" in said and "a person" in said and host.sh("cat log", "-b", "second") == "saved\nagain\n"
    site.pages.clear()
    assert "step 3" in (said := stopped("--pass", "WORD", **given)[1]) and "exited with 22" in said
    assert "ends at step 6" in host("-b", "first", "fork", "--up-to", 50, code=2).stderr
    host("-b", "first", "save", "s", "--force")
    assert "has been replaced" in stopped()[1]


def test_widgets_are_found_afresh_and_an_app_that_was_left_running_runs(omabox):
    omabox.form("gtk3", "3")
    omabox("widget", "wait", "Save", *WAIT)
    widget = (box := Box.get()).widget
    widget.fill(widget.read("Notes").ref, "by its ref")
    with box.fork() as fork:
        assert fork.widget.read("Notes", timeout=PATIENCE).value == "by its ref"


def test_commands_wait_for_a_still_screen_only_after_something_has_moved_it(host):
    def pause():
        with pytest.raises(TimedOut):
            box.wait_change(timeout="400ms")

    box = host.up(size="640x480")
    box.wait_still()
    for number in range(100):
        box.run(["echo", str(number)])
    pause()
    empty = box.shot().data
    box.run(["notify-send", "Built"])
    eventually(lambda: box.shot().data != empty)
    pause()
    box.run(["echo", "after a command that drew"])
    box.keys("shift")
    box.run(["echo", "after input"])
    with box.fork() as fork:
        kinds = [step.kind for step in fork.trace() if step.kind in ("run", "keys", "wait_still")]
    assert kinds[1:102] == ["run"] * 101
    assert kinds[102:] == ["wait_still", "run", "wait_still", "keys", "wait_still", "run", "wait_still"]
