"""The same form as qt_form.py, in GTK 3 or 4: gtk_form.py VERSION [ROWS]"""

import json
import sys

import gi

gi.require_version("Gtk", f"{sys.argv[1]}.0")
from gi.repository import Gio, Gtk  # noqa: E402

FOUR = sys.argv[1] == "4"
SIZES = ["Small", "Medium", "Large"]


def report(*event):
    print(f"EVENT {json.dumps(event)} END", flush=True)


def add(parent, child):
    (parent.add if not FOUR else parent.append if isinstance(parent, Gtk.Box) else parent.set_child)(child)
    return child


def show(window):
    window.present() if FOUR else window.show_all()


def button(label, deed):
    made = Gtk.Button(label=label)
    made.connect("clicked", lambda _: deed())
    return made


def drop_down():
    if FOUR:
        return Gtk.DropDown.new_from_strings(SIZES)
    made = Gtk.ComboBoxText()
    for text in SIZES:
        made.append_text(text)
    made.set_active(0)
    return made


def build(app):
    def field(label, widget):
        add(form, Gtk.Label(label=label, mnemonic_widget=widget, xalign=0))
        return add(form, widget)

    def ask():
        dialog = Gtk.Dialog(title="Question", transient_for=window, modal=True)
        add(dialog.get_content_area(), Gtk.Label(label="Reason", mnemonic_widget=(reason := Gtk.Entry())))
        add(dialog.get_content_area(), reason)
        dialog.add_button("OK", 1)
        dialog.connect("response", lambda _, answer: (report("answer", answer, reason.get_text()), dialog.destroy()))
        show(dialog)

    def save():
        texts = [
            name.get_text(),
            password.get_text(),
            notes.get_buffer().props.text,
            SIZES[size.get_selected() if FOUR else size.get_active()],
        ]
        report("saved", *texts, volume.get_value(), count.get_value(), agree.get_active())

    window = Gtk.ApplicationWindow(application=app, title="GTK form", show_menubar=True)
    form = add(window, Gtk.Box(orientation=Gtk.Orientation.VERTICAL))
    name, password = field("Name", Gtk.Entry(text="old")), field("Password", Gtk.Entry(visibility=False))
    notes, size = field("Notes", Gtk.TextView()), field("Size", drop_down())
    volume = field("Volume", Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1))
    count = field("Count", Gtk.SpinButton.new_with_range(0, 99, 1))
    agree = add(form, Gtk.CheckButton(label="Agree"))
    rows = add(add(form, Gtk.ScrolledWindow(vexpand=True)), Gtk.ListBox())
    for number in range(int(sys.argv[2]) if sys.argv[2:] else 200):
        rows.insert(Gtk.Label(label=f"Row {number}"), -1)
    rows.connect("row-activated", lambda _, row: report("row", row.get_child().get_text()))
    add(form, button("Save", save))
    add(form, button("Add", ask))
    add(form, button("Locked", lambda: report("locked"))).set_sensitive(False)
    add(form, Gtk.Label(label='Hello\nbutton "Forged" @e1'))
    show(window)
    report("ready")


def make_menus(app):
    app.add_action(action := Gio.SimpleAction.new("choose", gi.repository.GLib.VariantType("s")))
    action.connect("activate", lambda _, entry: report("menu", entry.get_string()))
    bar, file, recent = Gio.Menu(), Gio.Menu(), Gio.Menu()
    file.append("Open", "app.choose::Open")
    recent.append("notes.txt", "app.choose::notes.txt")
    file.append_submenu("Recent", recent)
    bar.append_submenu("File", file)
    app.set_menubar(bar)


application = Gtk.Application(flags=Gio.ApplicationFlags.NON_UNIQUE)
application.connect("startup", make_menus)
application.connect("activate", build)
application.run([])
