"""Makes calls of the Python API in a box, and prints what each gave, as JSON: python_calls.py PATIENCE"""

import json
import sys

from promises import traced_values

import omabox
from omabox import Box

PATIENCE = float(sys.argv[1])
PAGE = "data:text/html,<input aria-label=Name><select aria-label=Size><option>Small<option>Large</select>"
OPTIONS_OF_UP = [
    *("size", "scale", "idle", "layout", "ro_bind", "overlay", "env", "desktop", "render", "screens", "theme"),
    *("plugin", "stock_bar", "no_shell", "xwayland", "systemd", "interactive", "from_save", "net", "allow"),
    *("publish", "runtime", "image", "cpus", "memory"),
]

# Each is evaluated in turn. After `#` come the fields of the step that the trace then ends with, whose values show
# which argument went where.
CALLS = """
box.info
Box.ls()
Box.get("absent")
Box.up(**dict.fromkeys(OPTIONS_OF_UP)).name
Box.up(colour=None)
box.run(["cat"], input="text", env={"A": "b"}, cwd="/tmp", timeout="60s", check=True) # argv cwd
box.run(["false"], check=True)
box.run(["sleep", "60"], timeout="100ms")
box.start(["foot"])
box.wait_window("foot", timeout=PATIENCE)
box.wait_window("absent", timeout=0)
box.wait_layer("waybar", timeout=PATIENCE)
box.move_window("foot", 30, 40) # window x y
box.resize_window("foot", 300, 200) # window width height
box.focus_window("foot")
box.wait_still(timeout=PATIENCE)
box.shot(region="10,20 30x40", fit=20, format="jpeg") # fit format
box.shot_changed(window="foot", fit=100) # window fit
box.click(110, 120, "middle") # x y button
box.click("left", 1)
box.move(130, 140) # x y
box.drag(150, 160, 170, 180) # x1 y1 x2 y2
box.scroll("down", 2) # direction notches
box.find_pointer()
box.keys("ctrl+u", "a") # steps
box.type("b", window="foot", timeout="20s") # steps window timeout
box.hold_keys("shift", "50ms") # combo seconds
box.stop_job(1) # id
box.jobs()
box.screens()
box.put(b"content", "note")
box.read_file("note")
box.get_file("note", "note")
box.list_files(".")
box.set_clipboard("copied", "text/html") # type
box.get_clipboard("text/html")
box.set_secret({"site": "shop"}, "hidden") # attributes
box.get_secret({"site": "shop"})
box.secrets()
box.run(["notify-send", "-t", "0", "Built"])
box.wait_notification("Built", timeout=PATIENCE)
box.dismiss_notification(1) # id
box.save("kept", force=True)
box.browser.open(PAGE, timeout=PATIENCE)
box.browser.snapshot()
box.browser.fill("Name", "Zoe") # target text
box.browser.select("Size", "Large") # target options
box.browser.press("End") # keys
box.browser.click("Name", "left", True) # target double
box.browser.text("Name", role="textbox") # target role
box.browser.eval("field => field.value", target="Name") # script target
box.browser.shot(full=True) # full
box.browser.tabs()
box.trace()
box.handover("Sign in", timeout=0)
box.takeover()
box.shot()
box.release()
box.down()
box.windows()
"""


def facts_of_result(result):
    if isinstance(result, list):
        return [f"each item {fact}" for item in result for fact in facts_of_result(item)]
    if isinstance(result, str | bytes):
        return [f"value = {result!r}"]
    if result is None:
        return []
    return [f"has .{name}" for name in attributes_of(result)]


def attributes_of(thing):
    return [name for name in dir(thing) if not name.startswith("_") and not callable(getattr(thing, name))]


def facts_of_error(error):
    kinds = [kind.__name__ for kind in type(error).__mro__ if kind.__name__ in omabox.__all__]
    attributes = [name for name in ("problem", "hint") if hasattr(error, name)]
    return [
        f"exit_code = {error.exit_code}",
        *(f"raises {kind}" for kind in kinds),
        *(f"has .{name}" for name in attributes),
    ]


def observe(box):
    names = {"Box": Box, "box": box, "PAGE": PAGE, "OPTIONS_OF_UP": OPTIONS_OF_UP, "PATIENCE": PATIENCE}
    surface = {}
    for entry in CALLS.strip().splitlines():
        call, _, traced = entry.partition(" # ")
        try:
            facts = ["succeeds", *facts_of_result(eval(call, names))]
        except omabox.OmaboxError as error:
            facts = facts_of_error(error)
        if traced:
            facts += traced_values(box.trace()[-1].fields, traced.split())
        surface[call] = facts
    return surface


if __name__ == "__main__":
    with Box.up(size="800x600") as box:
        print(json.dumps(observe(box)))
