"""Snapshots and clicks by name, beside agent-browser, and on very long pages and lists."""

import json
import re
import shutil
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.core import NAME, OPTIONS, fresh_box, timed_inside
from benchmarks.measure import Result, at_most, faster, medians, timed
from omabox import Box
from omabox.actions.elements import MOST_LINES

RIVAL_ENV = {
    "AGENT_BROWSER_HEADED": "1",
    "AGENT_BROWSER_ARGS": "--ozone-platform=wayland,--disable-gpu,--password-store=basic",
    "AGENT_BROWSER_EXECUTABLE_PATH": shutil.which("chromium") or "chromium",
}
FORM = """<nav><a href=#a>Home</a> <a href=#b>Shop</a> <a href=#c>Cart</a></nav><h1>Checkout</h1><form>
<p><label>Email <input type=email></label><p><label>Card <input></label>
<p><label>Size <select><option>Small<option>Large</select></label><p><label><input type=checkbox> Gift wrap</label>
</form><button onclick="document.title = ++clicks">Count</button><script>clicks = 0</script>"""
ROW = "<tr><td>{0}<td><a href=#{0}>Item {0}</a><td>In <b>stock</b><td><button>Add {0}</button>"
ELEMENTS_A_ROW = 8
QT_FORM = Path(__file__).parent.parent / "tests/apps/qt_form.py"


def page(box: Box, rows: int) -> str:
    table = "<table>" + "".join(map(ROW.format, range(rows))) + "</table>" if rows else ""
    return "file://" + box.put(f"<!doctype html><title>Shop</title>{FORM}{table}".encode(), f"{rows}.html").path


def rival_program() -> Path:
    """The native program, without the Node script that would start it."""
    if not (script := shutil.which("agent-browser")):
        sys.exit("agent-browser is not on the PATH; see docs/benchmarks.md")
    (program := Path(script).resolve().with_name("agent-browser-linux-x64")).chmod(0o755)
    return program


def browser() -> Iterator[Result]:
    program = rival_program()
    with Box.up(NAME, ro_bind=[program.parent], env=RIVAL_ENV, **OPTIONS) as box:  # type: ignore[arg-type]
        for title, rows in (("a form", 0), ("a table of 100 rows", 100)):
            yield from side_by_side(box, str(program), title, page(box, rows))


def side_by_side(box: Box, program: str, title: str, url: str) -> Iterator[Result]:
    def ask(*arguments: str) -> str:
        return box.run([program, *arguments], check=True).stdout

    box.browser.open(url)
    ask("open", url)
    box.wait_still()
    rival = partial(timed_inside, box, program)
    times = medians(partial(timed, box.browser.snapshot), partial(rival, "snapshot"), 21)
    yield faster(f"snapshot of {title}", "agent-browser", times, 1)

    for kind, flags in (("snapshot", []), ("interactive snapshot", ["-i"])):
        ours = len(box.browser.snapshot(interactive=bool(flags)).text)
        theirs = len(ask("snapshot", *flags))
        sizes = f"{ours:,} characters", f"agent-browser, {theirs:,}"
        yield Result(f"{kind} of {title}", *sizes, f"{ours / theirs:.2f}x the size", "at most 1x", ours <= theirs)

    our_ref = next(each.ref or "" for each in box.browser.snapshot().elements if each.name == "Count")
    (their_ref,) = re.findall(r'button "Count".*ref=(e\d+)', ask("snapshot"))
    times = medians(partial(timed, partial(box.browser.click, our_ref)), partial(rival, "click", f"@{their_ref}"), 21)
    if box.browser.eval("clicks") != 22 or json.loads(ask("eval", "clicks")) != 22:
        sys.exit("a click was lost")
    yield faster(f"click in {title}", "agent-browser", times, 1)


def long_pages() -> Iterator[Result]:
    def read_page(box: Box, elements: int) -> float:
        box.browser.open(page(box, elements // ELEMENTS_A_ROW))
        return timed(partial(box.browser.snapshot, limit=MOST_LINES))

    def read_list(box: Box, rows: int) -> float:
        job = box.start(["/usr/bin/python3", box.put(QT_FORM, "form.py").path, str(rows)], wait=True)
        ref = next(each.ref for each in box.widget.snapshot().elements if each.role == "list")
        began = time.perf_counter()
        text = box.widget.snapshot(within=ref, limit=MOST_LINES).text
        took = time.perf_counter() - began
        if text.count("listitem") != rows:
            sys.exit("the snapshot lacks some rows")
        box.stop_job(job.id)
        return took

    with fresh_box() as box:
        times = medians(partial(read_page, box, 10_000), partial(read_page, box, 1000), 3)
        yield at_most("whole snapshot of a page of 10,000 elements", "of 1,000", times, 12)
        box.browser.close()
        times = medians(partial(read_list, box, 10_000), partial(read_list, box, 1000), 3)
        yield at_most("whole snapshot of a Qt list of 10,000 rows", "of 1,000", times, 12)
