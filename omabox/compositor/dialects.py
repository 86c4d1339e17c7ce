"""Hyprland's two config languages. Which one it was started with also decides what its socket accepts."""

import re
from typing import ClassVar

from omabox.actions.plan import ScreenPlan
from omabox.compositor import lua


def _mode(screen: ScreenPlan) -> tuple[str, str]:
    position = "{}x{}".format(*screen.at or (0, 0))
    return f"{screen.mode.width}x{screen.mode.height}@{screen.mode.hertz}", position


class Lua:
    """The methods up to `live` give lines of a config; those after it give commands for the socket."""

    suffix = "lua"
    example = (
        "a box's config is Lua, as in `omabox hyprctl dispatch 'hl.dsp.focus({workspace=2})'`"
        " or `omabox hyprctl eval LUA`"
    )
    # Returns a line for each layer that asks for keys: its keyboard interactivity, a space, and its name.
    keyboard_layers: ClassVar[str | None] = """
        local lines = {}
        for _, layer in ipairs(hl.get_layers()) do
            -- Hyprland 0.57 renamed `interactivity`.
            local interactivity = layer.keyboard_interactivity or layer.interactivity
            if layer.mapped and interactivity > 0 then
                table.insert(lines, interactivity .. " " .. layer.namespace:gsub("\\n", " "))
            end
        end
        return table.concat(lines, "\\n")
    """

    def include(self, path: str) -> str:
        # An error in the desktop's config must not skip the lines that follow.
        return f"local loaded, problem = pcall(dofile, {lua.literal(path)})"

    def ending(self) -> str:
        return "if not loaded then error(problem, 0) end"

    def option(self, name: str, value: bool | str) -> str:
        section, key = name.split(":")
        return lua.call("hl.config", {section: {key: value}})

    def env(self, name: str, value: str) -> str:
        return lua.call("hl.env", name, value)

    def monitor(self, name: str, screen: ScreenPlan | None) -> str:
        if screen is None:
            return lua.call("hl.monitor", {"output": name, "disabled": True})
        mode, position = _mode(screen)
        fields = {"mode": mode, "position": position, "scale": screen.scale, "transform": screen.rotate // 90}
        return lua.call("hl.monitor", {"output": name, **fields})

    def live(self, line: str) -> str:
        return f"eval {line}"

    def execute(self, shell_line: str) -> str:
        return self._dispatch("exec_cmd", shell_line)

    def focus_screen(self, name: str) -> str:
        return self._dispatch("focus", {"monitor": name})

    def focus_workspace(self, number: int) -> str:
        return self._dispatch("focus", {"workspace": number})

    def window(self, verb: str, address: str, x: int = 0, y: int = 0) -> str:
        pair: dict[str, object] = {"x": x, "y": y, "relative": False}
        dispatchers: dict[str, tuple[str, dict[str, object]]] = {
            "focus": ("focus", {}),
            "raise": ("window.alter_zorder", {"mode": "top"}),
            "close": ("window.close", {}),
            "float": ("window.float", {"action": "enable"}),
            "move": ("window.move", pair),
            "resize": ("window.resize", pair),
        }
        dispatcher, arguments = dispatchers[verb]
        return self._dispatch(dispatcher, {"window": f"address:{address}", **arguments})

    def send_key(self, code: int, address: str) -> str:
        return self._dispatch("send_shortcut", {"mods": "", "key": f"code:{code}", "window": f"address:{address}"})

    def _dispatch(self, dispatcher: str, argument: object) -> str:
        return f"dispatch {lua.call(f'hl.dsp.{dispatcher}', argument)}"


class Hyprlang:
    """The older language, which Omarchy 3 is written in."""

    suffix = "conf"
    example = (
        "this box's config is hyprlang, as in `omabox hyprctl dispatch workspace 2`"
        " or `omabox hyprctl keyword NAME VALUE`"
    )
    keyboard_layers: ClassVar[str | None] = None

    def include(self, path: str) -> str:
        return f"source = {path}"

    def ending(self) -> str:
        return ""

    def option(self, name: str, value: bool | str) -> str:
        return f"{name} = {str(value).lower() if isinstance(value, bool) else value}"

    def env(self, name: str, value: str) -> str:
        # hyprlang has no quoting. Skip a value that it would alter; Hyprland has already inherited the variable.
        return "" if re.search(r"[$#{}\\\n]|^\s|\s$", value) else f"env = {name},{value}"

    def monitor(self, name: str, screen: ScreenPlan | None) -> str:
        if screen is None:
            return f"monitor = {name},disable"
        return f"monitor = {name},{','.join(_mode(screen))},{screen.scale},transform,{screen.rotate // 90}"

    def live(self, line: str) -> str:
        return f"keyword {line.replace(' = ', ' ', 1)}"

    def execute(self, shell_line: str) -> str:
        return f"dispatch exec {shell_line}"

    def focus_screen(self, name: str) -> str:
        return f"dispatch focusmonitor {name}"

    def focus_workspace(self, number: int) -> str:
        return f"dispatch workspace {number}"

    def window(self, verb: str, address: str, x: int = 0, y: int = 0) -> str:
        start = {
            "focus": "focuswindow ",
            "raise": "alterzorder top,",
            "close": "closewindow ",
            "float": "setfloating ",
            "move": f"movewindowpixel exact {x} {y},",
            "resize": f"resizewindowpixel exact {x} {y},",
        }[verb]
        return f"dispatch {start}address:{address}"

    def send_key(self, code: int, address: str) -> str:
        return f"dispatch sendshortcut ,code:{code},address:{address}"


Dialect = Lua | Hyprlang
