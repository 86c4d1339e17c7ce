"""Prints the name of every accessible object of a process, as a JSON list: accessible_names.py PID"""

import json
import sys

import pyatspi

# A spreadsheet claims millions.
MOST_CHILDREN = 100


def names_under(node):
    yield node.name
    if node.childCount <= MOST_CHILDREN:
        for child in node:
            # The child may have gone since it was counted.
            if child is not None:
                yield from names_under(child)


apps = [app for app in pyatspi.Registry.getDesktop(0) if app.get_process_id() == int(sys.argv[1])]
print(json.dumps([name for app in apps for name in names_under(app)]))
