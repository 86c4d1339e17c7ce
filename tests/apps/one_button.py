"""A window named "one button", with a button named Approve: one_button.py TOOLKIT"""

import sys

TITLE = "one button"


def with_adwaita():
    import gi

    gi.require_version("Adw", "1")
    from gi.repository import Adw, GLib, Gtk

    Adw.init()
    Adw.Window(title=TITLE, content=Gtk.Button(label="Approve")).present()
    GLib.MainLoop().run()


def with_webkit():
    import gi

    gi.require_versions({"Gtk": "3.0", "WebKit2": "4.1"})
    from gi.repository import Gtk, WebKit2

    # Later versions of the API have it always on.
    WebKit2.WebContext.get_default().set_sandbox_enabled(True)
    view = WebKit2.WebView()
    view.load_html("<button>Approve</button>", "file:///")
    window = Gtk.Window(title=TITLE, child=view)
    window.show_all()
    Gtk.main()


def with_qt5():
    from PyQt5.QtWidgets import QApplication, QPushButton

    app = QApplication([])
    button = QPushButton("Approve", windowTitle=TITLE)
    button.show()
    app.exec()


def with_tk():
    import tkinter as tk

    window = tk.Tk()
    window.title(TITLE)
    tk.Button(window, text="Approve").pack()
    window.mainloop()


{"adwaita": with_adwaita, "webkit": with_webkit, "qt5": with_qt5, "tk": with_tk}[sys.argv[1]]()
