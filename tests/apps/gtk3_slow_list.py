"""A drop-down of GTK 3 whose app is busy when it is clicked, so that its list opens late."""

import json
import time

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, Gtk  # noqa: E402

# Longer than omabox waits for an app to catch up with a click.
BUSY_SECONDS = 1.5


def report(*event):
    print(f"EVENT {json.dumps(event)} END", flush=True)


def be_busy_on_press(_widget, event):
    if event.type == Gdk.EventType.BUTTON_PRESS:
        time.sleep(BUSY_SECONDS)


sizes = Gtk.ComboBoxText()
sizes.get_accessible().set_name("Size")
for size in range(8, 14):
    sizes.append_text(f"{size} points")
sizes.set_active(0)
sizes.connect("changed", lambda _: report("chosen", sizes.get_active_text()))
sizes.get_child().get_ancestor(Gtk.ToggleButton).connect("event", be_busy_on_press)

column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
column.add(sizes)
window = Gtk.Window(title="Slow list")
window.add(column)
window.show_all()
Gtk.main()
