"""A Qt window that prints what it receives: a blue area that takes the pointer, above a text field."""

import json
import sys

from PyQt6.QtCore import QEvent, Qt
from PyQt6.QtWidgets import QApplication, QLabel, QLineEdit, QVBoxLayout, QWidget

BUTTONS = {Qt.MouseButton.LeftButton: 1, Qt.MouseButton.MiddleButton: 2, Qt.MouseButton.RightButton: 3}
POINTER_EVENTS = {
    QEvent.Type.MouseButtonPress: "press",
    QEvent.Type.MouseButtonDblClick: "double",
    QEvent.Type.MouseButtonRelease: "release",
}


def report(*event):
    print("EVENT", json.dumps(event), "END", flush=True)


def modifiers(event):
    names = ("Control", "Shift", "Alt", "Meta")
    return "+".join(name for name in names if event.modifiers() & Qt.KeyboardModifier[f"{name}Modifier"])


def place(event):
    return round(event.position().x(), 1), round(event.position().y(), 1)


class Area(QLabel):
    def event(self, event):
        if event.type() in POINTER_EVENTS:
            report(POINTER_EVENTS[event.type()], BUTTONS[event.button()], *place(event), modifiers(event))
            return True
        if event.type() == QEvent.Type.MouseMove:
            report("held" if event.buttons().value else "motion", *place(event))
        elif event.type() == QEvent.Type.Wheel:
            report("wheel", event.angleDelta().x(), event.angleDelta().y(), *place(event))
        return super().event(event)


class Field(QLineEdit):
    def keyPressEvent(self, event):
        report("key", Qt.Key(event.key()).name if event.key() in KNOWN_KEYS else "", modifiers(event))
        super().keyPressEvent(event)

    def keyReleaseEvent(self, event):
        report("key-up", event.nativeScanCode())


KNOWN_KEYS = {key.value for key in Qt.Key}
app = QApplication([])
window, area, field = QWidget(windowTitle=sys.argv[2]), Area(mouseTracking=True), Field()
window.setWindowFlag(Qt.WindowType.FramelessWindowHint)
area.setStyleSheet("background: #0000ff")
column = QVBoxLayout(window)
column.setContentsMargins(0, 0, 0, 0)
column.addWidget(area, 1)
column.addWidget(field)
field.returnPressed.connect(lambda: (report("text", field.text()), field.clear()))
window.show()
field.setFocus()
report("ready")
app.exec()
