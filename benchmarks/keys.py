"""Typing 1,000 characters into each toolkit."""

import random
import statistics
import string
import sys
import time
from collections.abc import Iterator

from benchmarks.core import on_both_screens, timed_inside
from benchmarks.measure import Result, faster
from omabox import Box

TEXT = "".join(random.Random(1).choices(string.ascii_letters + string.digits + " .,", k=1000))
# Each writes every line that it is given to this FIFO.
TYPED = "/tmp/typed"
GTK = f"""import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
entry = Gtk.Entry()
entry.connect("activate", lambda _: (print(entry.get_text(), file=open("{TYPED}", "w")), entry.set_text("")))
Gtk.Window(child=entry).show_all()
Gtk.main()
"""
QT = f"""from PyQt6.QtWidgets import QApplication, QLineEdit
app, entry = QApplication([]), QLineEdit()
entry.returnPressed.connect(lambda: (print(entry.text(), file=open("{TYPED}", "w")), entry.clear()))
entry.show()
app.exec()
"""
SUBMIT = "console.log(`TYPED`, field.value); field.value = ``; return false"
PAGE = f"data:text/html,<form onsubmit='{SUBMIT}'><input id=field autofocus>"
CHROMIUM = "chromium --ozone-platform=wayland --no-first-run --disable-gpu --password-store=basic"
LOGGED = r"""sed -un 's/.*"TYPED \(.*\)", source.*/\1/p'"""
EACH_LINE = f'while IFS= read -r line; do printf "%s\\n" "$line" > {TYPED}; done'
APPS = {
    "foot": ["foot", "sh", "-c", EACH_LINE],
    "GTK": ["/usr/bin/python3", "-c", GTK],
    "Qt": ["/usr/bin/python3", "-c", QT],
    "Chromium": [
        "sh",
        "-c",
        f'{CHROMIUM} "--app=$0" --enable-logging=stderr 2>&1 | {LOGGED} | {EACH_LINE}',
        PAGE,
    ],
}


def by_omabox(box: Box) -> float:
    """From the call until the app has the whole line."""
    began = time.perf_counter()
    box.type(f"{TEXT}\n")
    received = box.run(["cat", TYPED], timeout=30).stdout
    took = time.perf_counter() - began
    if received != f"{TEXT}\n":
        sys.exit(f"omabox lost characters: the app got {len(received) - 1} of {len(TEXT)}")
    return took


def typing() -> Iterator[Result]:
    def measure(box: Box, screen: str) -> Iterator[Result]:
        box.run(["sh", "-c", f"rm -f {TYPED}; mkfifo {TYPED}"], check=True)
        for name, argv in APPS.items():
            before, job = len(box.windows()), box.start(argv)
            while len(box.windows()) == before:
                time.sleep(0.1)
            # A busy screen never says when the app is ready.
            time.sleep(3)
            ours = statistics.median(by_omabox(box) for _ in range(5))
            # Once, since it takes up to a minute, and only until it has sent the keys: GTK ignores its Return.
            theirs = timed_inside(box, "wtype", TEXT)
            yield faster(f"1,000 characters into {name}, {screen}", "`wtype`", (ours, theirs), 10)
            box.stop_job(job.id)
            while len(box.windows()) != before:
                time.sleep(0.1)

    return on_both_screens(measure)
