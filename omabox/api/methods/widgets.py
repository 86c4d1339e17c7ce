"""The methods for `omabox.actions.widgets`. `python -m tools.generate` writes this file from the declarations."""

from collections.abc import Sequence
from typing import Literal

from omabox.actions.elements import Element, Snapshot
from omabox.actions.input import InputResult
from omabox.actions.widgets import (
    WidgetCheck,
    WidgetClick,
    WidgetDrag,
    WidgetFill,
    WidgetHover,
    WidgetMenu,
    WidgetRead,
    WidgetSeen,
    WidgetSelect,
    WidgetSnapshot,
    WidgetWait,
)
from omabox.api.core import Part


class WidgetsMethods(Part):
    def snapshot(
        self,
        within: str | None = None,
        interactive: bool = False,
        changed: bool = False,
        limit: int = 1000,
        find: str | None = None,
        *,
        window: str | None = None,
        role: str | None = None,
        timeout: float | str = 5.0,
    ) -> Snapshot:
        """Read the widgets on show, one a line. A window with none is read by OCR.

        within: Only this target and what is in it.
        interactive: Only what takes input.
        changed: Only what differs from the last snapshot.
        limit: Cut it at this many lines.
        find: Only what holds this text, in any case, with its row and ancestors.
        window: This window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        role: Only a target of this role.
        timeout: Wait this long for the target.
        """
        return self._perform(WidgetSnapshot, locals())

    def read(
        self,
        target: str = "",
        *,
        window: str | None = None,
        role: str | None = None,
        timeout: float | str = 5.0,
        within: str | None = None,
        nth: int | None = None,
        id: str | None = None,
    ) -> Element:
        """Read a widget's whole value, or for one with none its state or its name.

        target: A ref such as @e12, or a name. With --id or --role it may be empty.
        window: This window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        role: Only a target of this role.
        timeout: Wait this long for the target.
        within: Only a target in this one, or in its row.
        nth: Of several matches, this one, from 0.
        id: Only a target with this id or object name.
        """
        return self._perform(WidgetRead, locals())

    def wait(
        self,
        target: str = "",
        value: str | None = None,
        gone: bool = False,
        *,
        window: str | None = None,
        role: str | None = None,
        timeout: float | str = 10.0,
        within: str | None = None,
        nth: int | None = None,
        id: str | None = None,
    ) -> WidgetSeen:
        """Wait until a widget is there.

        target: A ref such as @e12, or a name. With --id or --role it may be empty.
        value: Wait until it has this value.
        gone: Wait until there is none.
        window: This window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        role: Only a target of this role.
        timeout: Give up after this long.
        within: Only a target in this one, or in its row.
        nth: Of several matches, this one, from 0.
        id: Only a target with this id or object name.
        """
        return self._perform(WidgetWait, locals())

    def click(
        self,
        target: str = "",
        button: Literal["left", "right", "middle"] = "left",
        double: bool = False,
        hold: float | str = 0,
        *,
        window: str | None = None,
        role: str | None = None,
        timeout: float | str = 5.0,
        within: str | None = None,
        nth: int | None = None,
        id: str | None = None,
        wait: bool = False,
        expect: str | None = None,
    ) -> InputResult:
        """Scroll to a widget and click it with the pointer.

        target: A ref such as @e12, or a name. With --id or --role it may be empty.
        button: The mouse button.
        double: Click twice.
        hold: Keep it down this long, for an app that polls.
        window: This window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        role: Only a target of this role.
        timeout: Wait this long for the target.
        within: Only a target in this one, or in its row.
        nth: Of several matches, this one, from 0.
        id: Only a target with this id or object name.
        wait: Return once the screen has settled, and say what changed.
        expect: Then wait until this text shows. Case counts.
        """
        return self._perform(WidgetClick, locals())

    def hover(
        self,
        target: str = "",
        *,
        window: str | None = None,
        role: str | None = None,
        timeout: float | str = 5.0,
        within: str | None = None,
        nth: int | None = None,
        id: str | None = None,
        wait: bool = False,
        expect: str | None = None,
    ) -> InputResult:
        """Scroll to a widget and rest the pointer on it.

        target: A ref such as @e12, or a name. With --id or --role it may be empty.
        window: This window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        role: Only a target of this role.
        timeout: Wait this long for the target.
        within: Only a target in this one, or in its row.
        nth: Of several matches, this one, from 0.
        id: Only a target with this id or object name.
        wait: Return once the screen has settled, and say what changed.
        expect: Then wait until this text shows. Case counts.
        """
        return self._perform(WidgetHover, locals())

    def drag(
        self,
        target: str,
        onto: str,
        *,
        window: str | None = None,
        role: str | None = None,
        timeout: float | str = 5.0,
        within: str | None = None,
        nth: int | None = None,
        id: str | None = None,
        wait: bool = False,
        expect: str | None = None,
    ) -> InputResult:
        """Drag a widget onto another.

        target: A ref such as @e12, or a name. With --id or --role it may be empty.
        onto: Where to drop it: a ref or a name.
        window: This window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        role: Only a target of this role.
        timeout: Wait this long for the target.
        within: Only a target in this one, or in its row.
        nth: Of several matches, this one, from 0.
        id: Only a target with this id or object name.
        wait: Return once the screen has settled, and say what changed.
        expect: Then wait until this text shows. Case counts.
        """
        return self._perform(WidgetDrag, locals())

    def fill(
        self,
        target: str,
        text: str,
        secret: str | bool = "",
        *,
        window: str | None = None,
        role: str | None = None,
        timeout: float | str = 5.0,
        within: str | None = None,
        nth: int | None = None,
        id: str | None = None,
        wait: bool = False,
        expect: str | None = None,
    ) -> InputResult:
        """Type over what a field holds, or set a slider to a number.

        target: A ref such as @e12, or a name. With --id or --role it may be empty.
        text: The new text.
        secret: A name that hides the text in reports.
        window: This window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        role: Only a target of this role.
        timeout: Wait this long for the target.
        within: Only a target in this one, or in its row.
        nth: Of several matches, this one, from 0.
        id: Only a target with this id or object name.
        wait: Return once the screen has settled, and say what changed.
        expect: Then wait until this text shows. Case counts.
        """
        return self._perform(WidgetFill, locals())

    def check(
        self,
        target: str = "",
        off: bool = False,
        *,
        window: str | None = None,
        role: str | None = None,
        timeout: float | str = 5.0,
        within: str | None = None,
        nth: int | None = None,
        id: str | None = None,
        wait: bool = False,
        expect: str | None = None,
    ) -> InputResult:
        """Turn a check box, a switch or a radio button on.

        target: A ref such as @e12, or a name. With --id or --role it may be empty.
        off: Turn it off.
        window: This window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        role: Only a target of this role.
        timeout: Wait this long for the target.
        within: Only a target in this one, or in its row.
        nth: Of several matches, this one, from 0.
        id: Only a target with this id or object name.
        wait: Return once the screen has settled, and say what changed.
        expect: Then wait until this text shows. Case counts.
        """
        return self._perform(WidgetCheck, locals())

    def select(
        self,
        target: str,
        option: str,
        *,
        window: str | None = None,
        role: str | None = None,
        timeout: float | str = 5.0,
        within: str | None = None,
        nth: int | None = None,
        id: str | None = None,
        wait: bool = False,
        expect: str | None = None,
    ) -> InputResult:
        """Choose an option of a drop-down or a list.

        target: A ref such as @e12, or a name. With --id or --role it may be empty.
        option: The option's label.
        window: This window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        role: Only a target of this role.
        timeout: Wait this long for the target.
        within: Only a target in this one, or in its row.
        nth: Of several matches, this one, from 0.
        id: Only a target with this id or object name.
        wait: Return once the screen has settled, and say what changed.
        expect: Then wait until this text shows. Case counts.
        """
        return self._perform(WidgetSelect, locals())

    def menu(
        self,
        path: Sequence[str],
        *,
        window: str | None = None,
        role: str | None = None,
        timeout: float | str = 5.0,
        within: str | None = None,
        nth: int | None = None,
        id: str | None = None,
        wait: bool = False,
        expect: str | None = None,
    ) -> InputResult:
        """Follow labels down a menu, and choose the last.

        path: The menu's labels, in order.
        window: This window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        role: Only a target of this role.
        timeout: Wait this long for the target.
        within: Only a target in this one, or in its row.
        nth: Of several matches, this one, from 0.
        id: Only a target with this id or object name.
        wait: Return once the screen has settled, and say what changed.
        expect: Then wait until this text shows. Case counts.
        """
        return self._perform(WidgetMenu, locals())
