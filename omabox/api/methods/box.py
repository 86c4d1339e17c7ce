"""All of a box's generated methods. `python -m tools.generate` writes this file from the declarations."""

from omabox.api.methods.assertions import AssertionsMethods
from omabox.api.methods.commands import CommandsMethods
from omabox.api.methods.desktop import DesktopMethods
from omabox.api.methods.hardware import HardwareMethods
from omabox.api.methods.input import InputMethods
from omabox.api.methods.look import LookMethods
from omabox.api.methods.network import NetworkMethods
from omabox.api.methods.people import PeopleMethods
from omabox.api.methods.plugins import PluginsMethods
from omabox.api.methods.recording import RecordingMethods
from omabox.api.methods.screen import ScreenMethods
from omabox.api.methods.services import ServicesMethods
from omabox.api.methods.text import TextMethods
from omabox.api.methods.transfers import TransfersMethods
from omabox.api.methods.windows import WindowsMethods


class DeclaredMethods(
    AssertionsMethods,
    CommandsMethods,
    DesktopMethods,
    HardwareMethods,
    InputMethods,
    LookMethods,
    NetworkMethods,
    PeopleMethods,
    PluginsMethods,
    RecordingMethods,
    ScreenMethods,
    ServicesMethods,
    TextMethods,
    TransfersMethods,
    WindowsMethods,
):
    pass
