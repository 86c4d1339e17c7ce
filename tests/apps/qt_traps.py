"""Widgets that tempt a wrong click, in Qt 5 or 6: qt_traps.py VERSION. gtk_traps.py has some of them in GTK."""

import importlib
import json
import sys

W = importlib.import_module(f"PyQt{sys.argv[1]}.QtWidgets")
Qt = importlib.import_module(f"PyQt{sys.argv[1]}.QtCore").Qt


def report(*event):
    print(f"EVENT {json.dumps(event)} END", flush=True)


def button(label, *about):
    made = W.QPushButton(label)
    made.clicked.connect(lambda: report("pressed", label, *about))
    return made


def add(widget):
    column.addWidget(widget)
    return widget


def field(name):
    made = add(W.QLineEdit(accessibleName=name))
    made.textEdited.connect(lambda text: report("typed", name, text))
    return made


app = W.QApplication(sys.argv[:1])
window = W.QWidget(windowTitle="Traps")
column = W.QVBoxLayout(window)

pages = add(W.QStackedWidget(maximumHeight=30))
pages.addWidget(button("Keep"))
pages.addWidget(button("Delete"))
add(button("Next page")).clicked.connect(lambda: pages.setCurrentIndex(1))

overlay = W.QGridLayout()
column.addLayout(overlay)
overlay.addWidget(button("Under"), 0, 0)
overlay.addWidget(button("Over"), 0, 0)

for person in ("Ada", "Grace", "Edsger"):
    row = W.QHBoxLayout()
    column.addLayout(row)
    row.addWidget(W.QLabel(person))
    row.addWidget(button("Remove", person))

add(button("Help")).setToolTip("Opens the manual")

field("Password").setFocus()
field("Title").setFocusPolicy(Qt.FocusPolicy.NoFocus)

folders = add(W.QTreeWidget(maximumHeight=100))
folders.setHeaderLabel("Folder")
folders.setDragDropMode(W.QAbstractItemView.DragDropMode.InternalMove)
folders.addTopLevelItems([W.QTreeWidgetItem([name]) for name in ("Letters", "Archive")])
folders.itemClicked.connect(lambda item: report("pressed", item.text(0)))
folders.model().rowsInserted.connect(lambda parent, *_: report("dropped on", parent.data()))

scrolled = W.QVBoxLayout(content := W.QWidget())
for number in range(40):
    scrolled.addWidget(slider := W.QSlider(Qt.Orientation.Horizontal, value=50))
    slider.valueChanged.connect(lambda _, number=number: report("pressed", "a slider", number))
scrolled.addWidget(button("Far"))
add(W.QScrollArea(widgetResizable=True)).setWidget(content)

window.show()
report("ready")
app.exec()
