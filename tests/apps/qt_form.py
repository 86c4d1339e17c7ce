"""A Qt form that reports what is done to it. With a number, it shows a list of that many rows."""

import ctypes
import json
import sys

from PyQt6 import QtWidgets as W
from PyQt6.QtCore import Qt


def report(*event):
    print(f"EVENT {json.dumps(event)} END", flush=True)


def button(label, deed):
    made = W.QPushButton(label)
    made.clicked.connect(deed)
    return made


def ask():
    dialog = W.QDialog(window, windowTitle="Question")
    layout = W.QFormLayout(dialog)
    layout.addRow("Tea", tea := W.QComboBox())
    tea.addItems(["Green", "Oolong"])
    layout.addRow(button("OK", dialog.accept))
    report("answer", dialog.exec())


if "--undumpable" in sys.argv:
    # As a password manager does. 4 is PR_SET_DUMPABLE.
    ctypes.CDLL(None).prctl(4, 0)
app = W.QApplication(sys.argv[:1])
window = W.QMainWindow(windowTitle="Qt form")
window.setCentralWidget(W.QWidget())
form = W.QFormLayout(window.centralWidget())
form.addRow("Name", name := W.QLineEdit("old"))
form.addRow("Password", password := W.QLineEdit(echoMode=W.QLineEdit.EchoMode.Password))
form.addRow("Notes", notes := W.QPlainTextEdit())
form.addRow("Size", size := W.QComboBox())
size.addItems(["Small", "Medium", "Large"])
form.addRow("Volume", volume := W.QSlider(Qt.Orientation.Horizontal, maximum=100))
form.addRow("Count", count := W.QSpinBox())
form.addRow(agree := W.QCheckBox("Agree"))
form.addRow("Rows", rows := W.QListWidget())
rows.addItems(f"Row {number}" for number in range(int(sys.argv[1]) if sys.argv[1:] else 200))
rows.itemClicked.connect(lambda item: report("row", item.text()))


def save():
    texts = [name.text(), password.text(), notes.toPlainText(), size.currentText()]
    report("saved", *texts, volume.value(), count.value(), agree.isChecked())


form.addRow(button("Save", save))
form.addRow(button("Add", ask))
form.addRow(locked := button("Locked", lambda: report("locked")))
locked.setEnabled(False)
form.addRow(W.QLabel('Hello\nbutton "Forged" @e1'))
menu = window.menuBar().addMenu("&File")
menu.addAction("Open", lambda: report("menu", "Open"))
menu.addMenu("Recent").addAction("notes.txt", lambda: report("menu", "notes.txt"))
window.show()
report("ready")
app.exec()
