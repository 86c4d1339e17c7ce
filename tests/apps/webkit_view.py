"""Shows a page in WebKitGTK, below a button of GTK's own, and gives the window the page's title."""

import sys

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("WebKit2", "4.1")
from gi.repository import Gtk, WebKit2  # noqa: E402

window, column, view = Gtk.Window(), Gtk.VBox(), WebKit2.WebView()
window.add(column)
column.pack_start(Gtk.Button(label="Back"), False, False, 0)
column.pack_start(view, True, True, 0)
view.connect("notify::title", lambda *_: window.set_title(view.get_title() or ""))
view.load_uri(sys.argv[1])
window.show_all()
Gtk.main()
