"""Each toolkit's quirks, which are kept here and nowhere else."""

import re

from omabox.elements.widgets.atspi import Accessible
from omabox.elements.widgets.toolkits.base import Toolkit
from omabox.elements.widgets.toolkits.browsers import Chromium, Gecko, WebKit
from omabox.elements.widgets.toolkits.gtk3 import Gtk3, LibreOffice
from omabox.elements.widgets.toolkits.gtk4 import EarlyGtk4, Gtk4
from omabox.elements.widgets.toolkits.java import Java
from omabox.elements.widgets.toolkits.qt import Qt


async def toolkit_of(application: Accessible) -> Toolkit:
    name = str(await application.get("Application.ToolkitName") or "")
    if name == "GTK":
        version = re.findall(r"\d+", str(await application.get("Application.Version") or ""))
        return EarlyGtk4() if tuple(map(int, version)) < (4, 10) else Gtk4()
    if name in ("gtk", "VCL"):
        return LibreOffice() if await application.name() in ("soffice", "soffice.bin") else Gtk3()
    by_name = {"Qt": Qt, "Gecko": Gecko, "Chromium": Chromium, "WebKitGTK": WebKit, "J2SE-access-bridge": Java}
    return by_name.get(name, Toolkit)()
