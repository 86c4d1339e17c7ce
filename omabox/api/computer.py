"""Carrying out the actions of Anthropic's and OpenAI's computer tools on a box."""

import base64
import contextlib
import io
import math
import time
from collections.abc import Mapping, Sequence
from typing import Any

from omabox.actions.base import Action
from omabox.actions.input import Click, Combo, Drag, FindPointer, HoldButton, HoldKeys, Keys, Move, Scroll, Text
from omabox.actions.screen import Shot, WaitStill
from omabox.actions.values import Region
from omabox.api.core import BoxCore
from omabox.api.shots import Screenshot
from omabox.errors import OmaboxError, TimedOut, UsageError
from omabox.system.deadlines import stretched

PIXELS_A_NOTCH = 100
LONGEST_WAIT = 300
MOST_REPEATS = 1000
OPENAI_WAIT = 1.0
# For the screen to come to rest before the model sees it.
SETTLING = stretched(2.0)
CLICKS = {"left_click", "right_click", "middle_click", "double_click", "triple_click"}


def _plain(given: Any) -> Mapping[str, Any]:
    """Return an SDK's object as a dict, unless it is one already."""
    return given.model_dump(exclude_none=True) if hasattr(given, "model_dump") else given  # type: ignore[no-any-return]


def _combo(keys: Sequence[str] | None) -> str:
    return "+".join("plus" if key == "+" else key.lower() for key in keys or ())


class Computer:
    """One screen as a model sees it: `size` pixels, which is at most `fit` on the longer side."""

    def __init__(self, box: BoxCore, *, screen: int = 0, fit: int = 1280) -> None:
        self._box, self._screen, self._fit = box, screen, fit
        self._view = self._shot().view

    @property
    def size(self) -> tuple[int, int]:
        return self._view.width, self._view.height

    def _point(self, x: float, y: float) -> tuple[int, int]:
        return self._view.locate(int(x), int(y))

    def _shot(self, region: Region | None = None) -> Screenshot:
        return Screenshot.of(self._box.call(Shot(self._screen, region=region, fit=self._fit)))

    def _pointer(self) -> tuple[int, int]:
        place = self._box.call(FindPointer())
        return place.x, place.y

    def _picture(self, region: Region | None = None) -> str:
        with contextlib.suppress(TimedOut):
            self._box.call(WaitStill(screen=self._screen, timeout=SETTLING))
        shot = self._shot(region)
        if region:
            return base64.b64encode(self._enlarged(shot)).decode()
        self._view = shot.view
        return base64.b64encode(shot.data).decode()

    def _enlarged(self, shot: Screenshot) -> bytes:
        """Scale a part of the screen to fill the model's screen, as Anthropic's `zoom` does."""
        from PIL import ImageOps

        encoded = io.BytesIO()
        ImageOps.contain(shot.image(), self.size).save(encoded, "PNG", compress_level=1)
        return encoded.getvalue()

    def anthropic(self, tool_use: Any) -> dict[str, Any]:
        """Carry out a `tool_use` block, and return its `tool_result`. A failure is told to the model there."""
        block = _plain(tool_use)
        result = {"type": "tool_result", "tool_use_id": block["id"]}
        if block.get("toolset_name"):
            result["toolset_name"] = block["toolset_name"]
        given = block.get("input") or {}
        try:
            return result | {"content": [self._for_anthropic(given.get("action") or block["name"], given)]}
        except (KeyError, TypeError, ValueError) as error:
            problem = f"a field is missing or malformed: {error}"
        except OmaboxError as error:
            problem = str(error)
        return result | {"content": [{"type": "text", "text": problem}], "is_error": True}

    def _for_anthropic(self, name: str, given: Mapping[str, Any]) -> dict[str, Any]:
        if name in ("screenshot", "zoom"):
            source = {"type": "base64", "media_type": "image/png"}
            picture = self._picture(self._zoomed(*given["region"]) if name == "zoom" else None)
            return {"type": "image", "source": source | {"data": picture}}
        if name == "cursor_position":
            (x, y), whole = self._pointer(), self._view.region
            return {"type": "text", "text": f"X={x * self.size[0] // whole.width},Y={y * self.size[1] // whole.height}"}
        if name == "wait":
            if not 0 <= given["duration"] <= LONGEST_WAIT:
                raise UsageError("that wait is too long", hint=f"ask for up to {LONGEST_WAIT} seconds")
            time.sleep(given["duration"])
        else:
            self._box.call(self._anthropic_action(name, given))
        return {"type": "text", "text": "OK"}

    def _zoomed(self, left: int, top: int, right: int, bottom: int) -> Region:
        if not (left < right and top < bottom):
            raise UsageError("the region is empty", hint="write [left, top, right, bottom]")
        across, down = self._view.region.width / self.size[0], self._view.region.height / self.size[1]
        return Region.between(round(left * across), round(top * down), round(right * across), round(bottom * down))

    def _anthropic_action(self, name: str, given: Mapping[str, Any]) -> Action[Any]:
        screen, text = self._screen, given.get("text") or ""
        at = self._point(*given["coordinate"]) if given.get("coordinate") else None
        if name in CLICKS:
            kind: Any = name.removesuffix("_click")
            button: Any = "left" if kind in ("double", "triple") else kind
            return Click(*(at or self._pointer()), button, kind == "double", text, screen, triple=kind == "triple")
        match name:
            case "mouse_move":
                return Move(*self._point(*given["coordinate"]), screen)
            case "left_click_drag":
                start = self._point(*given["start_coordinate"]) if given.get("start_coordinate") else self._pointer()
                return Drag(*start, *self._point(*given["coordinate"]), mods=text, screen=screen)
            case "left_mouse_down" | "left_mouse_up":
                return HoldButton(name == "left_mouse_down")
            case "scroll":
                return Scroll(given["scroll_direction"], given["scroll_amount"], at, text, screen)
            case "type":
                return Keys([Text(given["text"])])
            case "key":
                repeats = min(given.get("repeat") or 1, MOST_REPEATS)
                return Keys([Combo(combo) for combo in given["text"].split() * repeats])
            case "hold_key":
                return HoldKeys(given["text"], given["duration"])
        raise UsageError(f"there is no action {name!r}", hint="use one of the computer tool's")

    def openai(self, computer_call: Any) -> dict[str, Any]:
        """Carry out a `computer_call`, and return its output. That has no place for a failure, so one is raised.

        Pending safety checks are the caller's to acknowledge.
        """
        call = _plain(computer_call)
        try:
            for given in call.get("actions") or [call["action"]]:
                for action in self._openai_actions(given):
                    self._box.call(action)
        except (KeyError, TypeError, ValueError) as error:
            raise UsageError(f"a field is missing or malformed: {error}", hint="pass a whole computer_call") from None
        output = {"type": "computer_screenshot", "image_url": f"data:image/png;base64,{self._picture()}"}
        return {"type": "computer_call_output", "call_id": call["call_id"], "output": output}

    def _openai_actions(self, given: Mapping[str, Any]) -> list[Action[Any]]:
        screen, mods = self._screen, _combo(given.get("keys"))
        match given["type"]:
            case "click" | "double_click":
                button: Any = "middle" if given.get("button") == "wheel" else given.get("button", "left")
                is_double = given["type"] == "double_click"
                return [Click(*self._point(given["x"], given["y"]), button, is_double, mods, screen)]
            case "move":
                return [Move(*self._point(given["x"], given["y"]), screen)]
            case "drag":
                start, *via, end = (self._point(each["x"], each["y"]) for each in given["path"])
                return [Drag(*start, *end, mods=mods, screen=screen, via=via)]
            case "scroll":
                at, down, across = self._point(given["x"], given["y"]), given["scroll_y"], given["scroll_x"]
                ways: dict[Any, int] = {"down": down, "up": -down, "right": across, "left": -across}
                return [
                    Scroll(way, math.ceil(far / PIXELS_A_NOTCH), at, mods, screen)
                    for way, far in ways.items()
                    if far > 0
                ]
            case "keypress":
                return [Keys([Combo(mods)])]
            case "type":
                return [Keys([Text(given["text"])])]
            case "wait":
                time.sleep(OPENAI_WAIT)
                return []
            case "screenshot":
                return []
        raise UsageError(f"there is no action {given['type']!r}", hint="use one of the computer tool's")
