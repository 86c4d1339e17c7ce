"""A screen with text in two toolkits, which every box with a fixed look must draw alike."""

from harness import APPS, PATIENCE

# It shows the time zone and the locale.
TERMINAL = ["foot", "sh", "-c", "date -d @0; locale | head -n1; echo é 日本 🙂; exec cat"]
OPTIONS = {"size": "800x600", "notify": lambda note: None}


def show(box, name="Emil"):
    box.start(TERMINAL, wait=True, timeout=PATIENCE)
    box.put(APPS / "gtk_form.py", "form.py")
    box.start(["/usr/bin/python3", "/home/box/form.py", "3", "1"], wait=True, timeout=PATIENCE)
    box.type(name, wait=True, timeout=PATIENCE)
    return box


def check_that_it_holds_until_a_letter_changes(box, baseline):
    held = box.compare_shot(baseline, timeout=PATIENCE)
    assert held.outcome == "matched", held
    box.keys("BackSpace", "i")
    box.widget.wait("Name", value="Emii", timeout=PATIENCE)
    box.wait_still(timeout=PATIENCE)
    assert box.compare_shot(baseline, timeout=0).outcome == "differs"
