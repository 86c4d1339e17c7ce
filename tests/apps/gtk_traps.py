"""Widgets that tempt a wrong click, in GTK 3 or 4: gtk_traps.py VERSION. qt_traps.py has the same in Qt."""

import json
import sys

import gi

gi.require_version("Gtk", f"{sys.argv[1]}.0")
from gi.repository import Gio, Gtk  # noqa: E402

FOUR = sys.argv[1] == "4"


def report(*event):
    print(f"EVENT {json.dumps(event)} END", flush=True)


def add(parent, child):
    (parent.add if not FOUR else parent.append if isinstance(parent, Gtk.Box) else parent.set_child)(child)
    return child


def button(label, *about):
    made = Gtk.Button(label=label)
    made.connect("clicked", lambda _: report("pressed", label, *about))
    return made


def build(app):
    window = Gtk.ApplicationWindow(application=app, title="Traps")
    column = add(window, Gtk.Box(orientation=Gtk.Orientation.VERTICAL))

    pages = add(column, Gtk.Stack())
    pages.add_named(button("Keep"), "first")
    pages.add_named(button("Delete"), "second")
    add(column, button("Next page")).connect("clicked", lambda _: pages.set_visible_child_name("second"))

    overlay = add(column, Gtk.Overlay())
    add(overlay, button("Under"))
    overlay.add_overlay(button("Over"))

    for person in ("Ada", "Grace", "Edsger"):
        row = add(column, Gtk.Box())
        add(row, Gtk.Label(label=person, width_chars=10))
        remove = add(row, button("Remove", person))
        if not FOUR:
            remove.get_accessible().set_accessible_id(f"remove_{person.lower()}")

    add(column, button("Help")).set_tooltip_text("Opens the manual")

    scrolled = add(add(column, Gtk.ScrolledWindow(vexpand=True)), Gtk.Box(orientation=Gtk.Orientation.VERTICAL))
    for number in range(40):
        slider = add(scrolled, Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1))
        slider.set_margin_end(40)
        slider.connect("value-changed", lambda _, number=number: report("pressed", "a slider", number))
    add(scrolled, button("Far"))

    window.present() if FOUR else window.show_all()
    report("ready")


application = Gtk.Application(flags=Gio.ApplicationFlags.NON_UNIQUE)
application.connect("activate", build)
application.run([])
