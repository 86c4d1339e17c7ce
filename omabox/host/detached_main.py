"""The start of a process that outlives its command. Importing this forks, then runs `main` of the module in argv[2].

Its stdin is a socket to the command, for one line of JSON each way.
"""

import importlib
import os
import sys

from omabox.system import gc_tuning

# This is not left to posix_spawn, which cannot do it in some builds of Python.
os.setsid()
# Close only up to the highest open descriptor, since some builds of Python try each number in turn.
os.closerange(3, max(map(int, os.listdir("/proc/self/fd"))) + 1)
os.chdir("/")
# The command waits for the parent, which exits at once, and so is left with no child to reap.
if os.fork():
    os._exit(0)
os.dup2(1, 2)
gc_tuning.start()
try:
    importlib.import_module(sys.argv[2]).main()
except BaseException:
    import traceback

    traceback.print_exc()
os._exit(0)
