"""A Qt app that lives in the tray, and prints what is done to it."""

import json

from PyQt6.QtGui import QColor, QIcon, QPixmap
from PyQt6.QtWidgets import QApplication, QMenu, QSystemTrayIcon


def report(*event):
    print("EVENT", json.dumps(event), "END", flush=True)


def add(parent, label):
    action = parent.addAction(label)
    action.triggered.connect(lambda checked: report("chose", label, checked))
    return action


app = QApplication(["postbox"])
picture = QPixmap(16, 16)
picture.fill(QColor("#ff00ff"))
icon, menu = QSystemTrayIcon(QIcon(picture), toolTip="3 unread"), QMenu()
add(menu, "&Open all")
add(menu, "Mute").setCheckable(True)
add(menu, "Sync").setEnabled(False)
menu.addSeparator()
recent = menu.addMenu("Recent")
recent.aboutToShow.connect(lambda: recent.isEmpty() and add(recent, "letter.txt"))
menu.addAction("Notify").triggered.connect(lambda: icon.showMessage("New mail", "From the tests"))
menu.addAction("Quit").triggered.connect(app.quit)
icon.setContextMenu(menu)
icon.activated.connect(lambda reason: report("activated", reason.name))
icon.show()
app.exec()
