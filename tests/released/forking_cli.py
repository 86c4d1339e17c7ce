"""Runs omabox's command lines in forked children, which is several times faster than starting Python for each.

Each line of stdin is a JSON list of the words and the text for stdin. Each answer is a line of JSON too.
"""

import json
import os
import runpy
import sys
import tempfile
import traceback

# These are loaded once here, and not in every child.
import typer  # noqa: F401

from omabox import Box  # noqa: F401


def become_omabox(words):
    """Do what `python -m omabox` does, and exit."""
    sys.argv = ["omabox", *words]
    status = 0
    try:
        runpy.run_module("omabox", run_name="__main__")
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
    except BaseException:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def run(words, text):
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        os.pwrite(stdin.fileno(), text.encode(), 0)
        child = os.fork()
        if child == 0:
            for descriptor, file in enumerate((stdin, stdout, stderr)):
                os.dup2(file.fileno(), descriptor)
            become_omabox(words)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        stdout.seek(0)
        stderr.seek(0)
        return status, stdout.read().decode(errors="replace"), stderr.read().decode(errors="replace")


if __name__ == "__main__":
    for request in sys.stdin:
        print(json.dumps(run(*json.loads(request))), flush=True)
