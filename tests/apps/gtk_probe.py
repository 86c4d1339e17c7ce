"""A GTK 3 or 4 window that prints what it receives: a red area that takes the pointer, above a text field."""

import json
import sys

import gi

toolkit, title = sys.argv[1:]
gi.require_version("Gtk", {"gtk3": "3.0", "gtk4": "4.0"}[toolkit])
from gi.repository import GLib, Gtk  # noqa: E402


def report(*event):
    print("EVENT", json.dumps(event), "END", flush=True)


def submit(entry):
    report("text", entry.get_text())
    entry.set_text("")


def pressed(gesture, count, x, y):
    report("press", gesture.get_current_button(), round(x, 1), round(y, 1), count)


window, entry = Gtk.Window(title=title, decorated=False), Gtk.Entry()
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
style = Gtk.CssProvider()
style.load_from_data(b"* { background: #ff0000; }")
if toolkit == "gtk3":
    area = Gtk.EventBox(vexpand=True)
    clicks = Gtk.GestureMultiPress(widget=area, button=0)
    column.add(area)
    column.add(entry)
    window.add(column)
    column.show_all()
else:
    area = Gtk.Box(vexpand=True)
    area.add_controller(clicks := Gtk.GestureClick(button=0))
    column.append(area)
    column.append(entry)
    window.set_child(column)
area.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
clicks.connect("pressed", pressed)
entry.connect("activate", submit)
loop = GLib.MainLoop()
window.connect("destroy" if toolkit == "gtk3" else "close-request", lambda *_: loop.quit())
window.present()
entry.grab_focus()
report("ready")
loop.run()
