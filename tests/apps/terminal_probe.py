"""Runs in a terminal, and reports each line typed into it."""

import json
import os
import tty

tty.setraw(0)
with open("/tmp/events", "w", buffering=1) as events:
    print('EVENT ["ready"] END', file=events)
    typed = b""
    while data := os.read(0, 4096):
        *lines, typed = (typed + data).split(b"\r")
        for line in lines:
            print("EVENT", json.dumps(["text", line.decode()]), "END", file=events)
