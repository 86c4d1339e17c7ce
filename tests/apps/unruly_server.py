"""In place of a runtime's program: a box that misuses its link, in the way that $UNRULY names."""

import contextlib
import os
import random
import sys
import threading

from omabox.link import framing
from omabox.link.framing import Kind


def frames(way):
    rng, piece = random.Random(1), bytes(framing.MAX_PAYLOAD)
    if way == "garbage":
        yield rng.randbytes(100_000)
    elif way == "flood":
        yield from (framing.frame(1, Kind.PART, piece) for _ in range(4000))
    elif way == "opens":
        yield from (framing.frame(2 * number, Kind.OPEN) for number in range(1, 200_000))
    elif way == "long calls":
        yield from (framing.frame(2 * number, Kind.OPEN) for number in range(1, 500))
        yield from (framing.frame(2 * number, Kind.PART, piece) for _ in range(4) for number in range(1, 500))
    else:
        for _ in range(20_000):
            yield framing.frame(
                rng.randrange(8),
                rng.choice(range(Kind.PART, Kind.SECRET + 1)),
                rng.randbytes(rng.choice([0, 1, 4, 40])),
            )


def discard_input():
    while os.read(0, 2**20):
        pass


threading.Thread(target=discard_input, daemon=True).start()
with contextlib.suppress(OSError):
    sys.stdout.buffer.write(framing.GREETING)
    sys.stdout.buffer.writelines(frames(os.environ["UNRULY"]))
    sys.stdout.buffer.flush()
# Its parent is the shell that the keeper started.
with open(f"/proc/{os.getppid()}/stat") as stat, open(f"/proc/{stat.read().split()[3]}/status") as keeper:
    peak = next(line.split()[1] for line in keeper if line.startswith("VmHWM"))
with open(os.path.expanduser("~/peak"), "w") as report:
    report.write(peak)
os._exit(0)
