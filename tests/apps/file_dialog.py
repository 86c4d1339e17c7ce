"""Opens a file chooser over a window, and reports the choice: file_dialog.py gtk3|gtk4|qt|portal open|save"""

import json
import sys

toolkit, purpose = sys.argv[1:]


def report(*event):
    print("EVENT", json.dumps(event), "END", flush=True)


def with_gtk(version):
    import gi

    gi.require_version("Gtk", f"{version}.0")
    from gi.repository import GLib, Gtk

    Gtk.init()
    parent = Gtk.Window(title="parent")
    action = Gtk.FileChooserAction.SAVE if purpose == "save" else Gtk.FileChooserAction.OPEN
    dialog = Gtk.FileChooserDialog(title="chooser", transient_for=parent, action=action)
    dialog.add_button("Choose", Gtk.ResponseType.ACCEPT)
    dialog.set_default_response(Gtk.ResponseType.ACCEPT)
    dialog.connect("response", lambda *_: report("chose", dialog.get_file().get_path()))
    # A dialog can name its parent only once that is on the screen.
    parent.connect("notify::is-active", lambda *_: parent.props.is_active and dialog.present())
    parent.present()
    GLib.MainLoop().run()


def with_qt():
    from PyQt6.QtWidgets import QApplication, QFileDialog, QWidget

    app = QApplication([])
    parent = QWidget(windowTitle="parent")
    parent.show()
    dialog = QFileDialog(parent, "chooser")
    dialog.setOption(QFileDialog.Option.DontUseNativeDialog)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave if purpose == "save" else QFileDialog.AcceptMode.AcceptOpen)
    dialog.fileSelected.connect(lambda path: report("chose", path))
    app.focusWindowChanged.connect(lambda window: window and dialog.show())
    app.exec()


def with_portal():
    from gi.repository import Gio, GLib

    def on_response(*signal):
        _, results = signal[-1].unpack()
        report("chose", Gio.File.new_for_uri(results["uris"][0]).get_path())

    bus = Gio.bus_get_sync(Gio.BusType.SESSION)
    bus.signal_subscribe(None, "org.freedesktop.portal.Request", "Response", None, None, 0, on_response)
    portal = ("org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop", "org.freedesktop.portal.FileChooser")
    method = "SaveFile" if purpose == "save" else "OpenFile"
    bus.call_sync(*portal, method, GLib.Variant("(ssa{sv})", ("", "chooser", {})), None, 0, -1)
    GLib.MainLoop().run()


if toolkit == "qt":
    with_qt()
elif toolkit == "portal":
    with_portal()
else:
    with_gtk(toolkit[-1])
