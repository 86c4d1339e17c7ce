"""Redraws on each frame, and tells a port of the host's loopback when its frames have slowed down.

It turns from red to blue between two of those frames, when the next one that Hyprland would draw is still red.
"""

import socket
import sys
import time

from PyQt6.QtCore import QTimer
from PyQt6.QtGui import QColor, QPainter, QRasterWindow
from PyQt6.QtWidgets import QApplication

SLOW_FRAME, SLOW_FRAMES_IN_A_ROW = 0.15, 4


class Animation(QRasterWindow):
    colour, slow_frames, painted_at = "red", 0, 0

    def paintEvent(self, event):
        painter = QPainter(self)
        painter.fillRect(event.rect(), QColor(self.colour))
        painter.end()
        now = time.monotonic()
        self.slow_frames = self.slow_frames + 1 if now - self.painted_at > SLOW_FRAME else 0
        self.painted_at = now
        if self.slow_frames == SLOW_FRAMES_IN_A_ROW and self.colour == "red":
            QTimer.singleShot(50, self.turn_blue)
        self.update()

    def turn_blue(self):
        self.colour = "blue"
        socket.create_connection(("127.0.0.1", int(sys.argv[1]))).close()


application = QApplication([])
window = Animation()
window.show()
application.exec()
