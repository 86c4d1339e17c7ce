"""Typing 1,000 characters into each toolkit."""

import random
import string
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.core import on_both_screens
from benchmarks.measure import Result, faster, medians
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


def into_the_app(box: Box, send: Callable[[str], object], *, exact: bool) -> float:
    """From the call until the app has the whole line."""
    began = time.perf_counter()
    send(TEXT)
    received = box.run(["cat", TYPED], timeout=30).stdout
    took = time.perf_counter() - began
    if exact and received != TEXT + "\n":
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
            ours = partial(into_the_app, box, lambda line: box.type(f"{line}\n"), exact=True)
            wtype = partial(
                into_the_app, box, lambda line: box.run(["wtype", line, "-k", "Return"], check=True), exact=False
            )
            yield faster(f"1,000 characters into {name}, {screen}", "`wtype`", medians(ours, wtype, 3), 10)
            box.stop_job(job.id)
            while len(box.windows()) != before:
                time.sleep(0.1)

    return on_both_screens(measure)
