"""Mounts that put Swing's widgets on the accessibility bus, in each JVM that has the bridge for it.

The usual ways do harm. ~/.accessibility.properties and JAVA_TOOL_OPTIONS apply to every JVM, and stop one that lacks
the bridge. The variable also makes each JVM print a line. A `java` on the PATH would miss scripts that use JAVA_HOME.
"""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from omabox.actions.plan import Bind, Content, Mount, Symlink
from omabox.system import box_paths

JVMS = Path("/usr/lib/jvm")
BRIDGE = "/usr/share/java/java-atk-wrapper.jar"
BRIDGE_LIBRARY = "lib/libatk-wrapper.so"
BRIDGE_OPTIONS = [
    f"-Xbootclasspath/a:{BRIDGE}",
    "-Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper",
]
# Swing needs X11, so Java is left as it is where there is no display.
LAUNCHER = """#!/bin/sh
if [ -n "$DISPLAY" ]; then
    exec {java} {options} "$@"
fi
exec {java} "$@"
"""


def java_mounts() -> Iterator[Mount]:
    """Cover each JVM's `java` with a script that runs the real one with the bridge's options."""
    if not os.path.isfile(BRIDGE):
        return
    for jvm in JVMS.glob("*"):
        java = jvm / "bin/java"
        # A symlink is another name for a JVM, or leads to one that the box may not see.
        if java.resolve() != java or not os.path.isfile(java) or not os.path.isfile(jvm / BRIDGE_LIBRARY):
            continue
        moved = f"{box_paths.TOOLS}/java/{jvm.name}"
        yield Bind(str(java), f"{moved}/bin/java")
        # The real `java` finds the rest of its JVM from its own place.
        yield Symlink(f"{moved}/lib", str(jvm / "lib"))
        script = LAUNCHER.format(java=shlex.quote(f"{moved}/bin/java"), options=shlex.join(BRIDGE_OPTIONS))
        yield Content(str(java), script, executable=True)
