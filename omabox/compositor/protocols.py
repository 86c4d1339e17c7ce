"""The Wayland protocols that pywayland ships no bindings for, declared as far as omabox uses them.

Each message is its name and its argument types, and their order gives the opcodes.
"""

from typing import Any

from pywayland.protocol.wayland import WlBuffer, WlOutput, WlSeat
from pywayland.protocol_core import Argument, ArgumentType, Interface, Proxy
from pywayland.protocol_core.message import Message

INT, UINT, FIXED = (Argument(kind) for kind in (ArgumentType.Int, ArgumentType.Uint, ArgumentType.Fixed))
STRING, FD = Argument(ArgumentType.String), Argument(ArgumentType.FileDescriptor)

Messages = dict[str, list[Argument]]


class Remote(Proxy[Any]):
    """An object of a protocol declared here."""

    def send(self, request: str, *arguments: object) -> Any:
        requests: list[Message] = self.interface.requests
        opcode = [message.name for message in requests].index(request)
        for argument in requests[opcode].arguments:
            if argument.argument_type is ArgumentType.NewId and argument.interface:
                return self._marshal_constructor(opcode, argument.interface, *arguments)
        return self._marshal(opcode, *arguments)

    def destroy(self) -> None:
        self.send("destroy")
        self._destroy()


def _object(interface: type[Interface]) -> Argument:
    return Argument(ArgumentType.Object, interface=interface)


def _new(interface: type[Interface]) -> Argument:
    return Argument(ArgumentType.NewId, interface=interface)


def _message(name: str, arguments: list[Argument]) -> Message:
    def named() -> None: ...

    named.__name__ = name
    return Message(named, tuple(arguments), None)


def _declare(name: str, version: int, requests: Messages, events: Messages | None = None) -> type[Interface]:
    interface: type[Interface] = type(name, (Interface,), {"name": name, "version": version})
    interface.proxy_class = type(f"{name}_proxy", (Remote,), {"interface": interface})
    interface.requests = [_message(*item) for item in requests.items()]
    interface.events = [_message(*item) for item in (events or {}).items()]
    interface._gen_c()
    return interface


VirtualKeyboard = _declare(
    "zwp_virtual_keyboard_v1",
    1,
    {"keymap": [UINT, FD, UINT], "key": [UINT] * 3, "modifiers": [UINT] * 4, "destroy": []},
)
VirtualKeyboardManager = _declare(
    "zwp_virtual_keyboard_manager_v1",
    1,
    {"create_virtual_keyboard": [_object(WlSeat), _new(VirtualKeyboard)]},
)

VirtualPointer = _declare(
    "zwlr_virtual_pointer_v1",
    1,
    {
        "motion": [UINT, FIXED, FIXED],
        "motion_absolute": [UINT] * 5,
        "button": [UINT] * 3,
        "axis": [UINT, UINT, FIXED],
        "frame": [],
        "axis_source": [UINT],
        "axis_stop": [UINT, UINT],
        "axis_discrete": [UINT, UINT, FIXED, INT],
        "destroy": [],
    },
)
VirtualPointerManager = _declare(
    "zwlr_virtual_pointer_manager_v1", 1, {"create_virtual_pointer": [_object(WlSeat), _new(VirtualPointer)]}
)

InputMethod = _declare(
    "zwp_input_method_v2",
    1,
    {
        "commit_string": [STRING],
        "set_preedit_string": [STRING, INT, INT],
        "delete_surrounding_text": [UINT, UINT],
        "commit": [UINT],
        "get_input_popup_surface": [],  # These two are unused, and only keep the opcodes in order.
        "grab_keyboard": [],
        "destroy": [],
    },
    {
        "activate": [],
        "deactivate": [],
        "surrounding_text": [STRING, UINT, UINT],
        "text_change_cause": [UINT],
        "content_type": [UINT, UINT],
        "done": [],
        "unavailable": [],
    },
)
InputMethodManager = _declare(
    "zwp_input_method_manager_v2", 1, {"get_input_method": [_object(WlSeat), _new(InputMethod)]}
)

ScreencopyFrame = _declare(
    "zwlr_screencopy_frame_v1",
    3,
    {"copy": [_object(WlBuffer)], "destroy": [], "copy_with_damage": [_object(WlBuffer)]},
    {
        "buffer": [UINT] * 4,
        "flags": [UINT],
        "ready": [UINT] * 3,
        "failed": [],
        "damage": [UINT] * 4,
        "linux_dmabuf": [UINT] * 3,
        "buffer_done": [],
    },
)
ScreencopyManager = _declare(
    "zwlr_screencopy_manager_v1", 3, {"capture_output": [_new(ScreencopyFrame), INT, _object(WlOutput)]}
)

ToplevelFrame = _declare(
    "hyprland_toplevel_export_frame_v1",
    1,
    {"copy": [_object(WlBuffer), INT], "destroy": []},
    {
        "buffer": [UINT] * 4,
        "damage": [UINT] * 4,
        "flags": [UINT],
        "ready": [UINT] * 3,
        "failed": [],
        "linux_dmabuf": [UINT] * 3,
        "buffer_done": [],
    },
)
ToplevelManager = _declare(
    "hyprland_toplevel_export_manager_v1", 1, {"capture_toplevel": [_new(ToplevelFrame), INT, UINT]}
)
