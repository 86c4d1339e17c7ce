"""Locators: descriptions of elements, which are looked for anew each time that they are used."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import msgspec

from omabox.actions import browser, widgets
from omabox.actions.assertions import Condition, ExpectThat
from omabox.actions.base import Action
from omabox.actions.browser_results import Outcome
from omabox.actions.descriptions import Description
from omabox.actions.elements import TARGET_TIMEOUT
from omabox.actions.input import InputResult
from omabox.api.core import BoxCore
from omabox.errors import UsageError

Result = InputResult | Outcome


@dataclass(frozen=True)
class Scope:
    """Where elements are looked for: among the widgets of one window or of all, or in a page."""

    box: BoxCore
    page: bool = False
    window: str | None = None
    tab: int | None = None

    def get(
        self, name: str, role: str | None, text: str | None, id: str | None, within: "Locator | str | None", nth: Any
    ) -> "Locator":
        scope = self
        if isinstance(within, Locator):
            self.check_holds(within)
            scope = replace(self, window=self.window or within.scope.window, tab=self.tab or within.scope.tab)
            within = within.target
        try:
            given = {"name": name, "role": role, "text": text, "id": id, "nth": nth, "within": within}
            description = msgspec.convert(given, Description)
        except msgspec.ValidationError as error:
            hint = "give nth as a number, and the others as plain text"
            raise UsageError(f"bad value for a locator: {error}".replace("`$.", "`"), hint=hint) from None
        description.check()
        return Locator(scope, description)

    def of_window(self, window: str | None) -> "Scope":
        return replace(self, window=window or self.window)

    def check_holds(self, other: "Locator") -> None:
        if other.scope.page != self.page or other.scope.box.name != self.box.name:
            hint = "get both from `box.widget` or both from `box.browser`, of one box"
            raise UsageError(f"{other!r} cannot be combined with this locator", hint=hint)

    def expect_that(self, condition: Condition, expected: str | None = None, **fields: Any) -> str:
        action = ExpectThat(condition, expected, page=self.page, window=self.window, tab=self.tab, **fields)
        return self.box.call(action).text


@dataclass(frozen=True, repr=False)
class Locator:
    """A widget or an element of a page, from `box.widget.get` or `box.browser.get`.

    Each action waits until exactly one element fits and can take it.
    """

    scope: Scope
    description: Description

    def __repr__(self) -> str:
        given = ", ".join(f"{key}={value!r}" for key, value in msgspec.to_builtins(self.description).items())
        return f"{'browser' if self.scope.page else 'widget'}.get({given})"

    def __bool__(self) -> bool:
        raise TypeError(f"{self!r} only describes an element, and is neither true nor false; use `expect`")

    @property
    def target(self) -> str:
        """The description as one text, which any command or method takes as its target."""
        return str(self.description)

    def get(
        self,
        name: str = "",
        *,
        role: str | None = None,
        text: str | None = None,
        id: str | None = None,
        nth: int | None = None,
    ) -> "Locator":
        """Describe an element in this one, or in its row if this is a label or a cell."""
        return self.scope.get(name, role, text, id, self, nth)

    def nth(self, index: int) -> "Locator":
        """Describe one of several matches, counted from 0."""
        fields = self.description
        return self.scope.get(fields.name, fields.role, fields.text, fields.id, fields.within, index)

    def click(
        self,
        button: Literal["left", "right", "middle"] = "left",
        *,
        double: bool = False,
        timeout: float | str = TARGET_TIMEOUT,
    ) -> Result:
        """Scroll to it and click it."""
        return self._act(widgets.WidgetClick, browser.BrowserClick, button=button, double=double, timeout=timeout)

    def hover(self, *, timeout: float | str = TARGET_TIMEOUT) -> Result:
        """Scroll to it and rest the pointer on it."""
        return self._act(widgets.WidgetHover, browser.BrowserHover, timeout=timeout)

    def fill(self, text: str, *, secret: str | bool = "", timeout: float | str = TARGET_TIMEOUT) -> Result:
        """Replace what it holds. With `secret`, which may be a name for it, the text stays out of reports."""
        return self._act(widgets.WidgetFill, browser.BrowserFill, text=text, secret=secret, timeout=timeout)

    def check(self, *, timeout: float | str = TARGET_TIMEOUT) -> Result:
        """Turn a check box, a switch or a radio button on."""
        return self._act(widgets.WidgetCheck, browser.BrowserCheck, timeout=timeout)

    def uncheck(self, *, timeout: float | str = TARGET_TIMEOUT) -> Result:
        """Turn a check box or a switch off."""
        return self._act(widgets.WidgetCheck, browser.BrowserCheck, off=True, timeout=timeout)

    def select(self, option: str, *, timeout: float | str = TARGET_TIMEOUT) -> Result:
        """Choose an option of a drop-down or a list."""
        choice = {"options": [option]} if self.scope.page else {"option": option}
        return self._act(widgets.WidgetSelect, browser.BrowserSelect, **choice, timeout=timeout)

    def drag_to(self, other: "Locator", *, timeout: float | str = TARGET_TIMEOUT) -> Result:
        """Drag it onto another element."""
        self.scope.check_holds(other)
        return self._act(widgets.WidgetDrag, browser.BrowserDrag, onto=other.target, timeout=timeout)

    def text(self, *, timeout: float | str = TARGET_TIMEOUT) -> str:
        """Return what it shows now, on one line. To wait for a text, use `expect`."""
        return self.scope.expect_that("text", target=self.target, read=True, timeout=timeout)

    def value(self, *, timeout: float | str = TARGET_TIMEOUT) -> str:
        """Return what a field holds now."""
        return self.scope.expect_that("value", target=self.target, read=True, timeout=timeout)

    def count(self) -> int:
        """Return how many elements fit now."""
        return int(self.scope.expect_that("count", target=self.target, read=True))

    def _act(self, on_widget: type[Action[InputResult]], on_page: type[Action[Outcome]], **fields: Any) -> Result:
        scope, fields = self.scope, fields | {"target": self.target}
        if scope.page:
            return scope.box.call(on_page(**fields, tab=scope.tab))
        return scope.box.call(on_widget(**fields, window=scope.window))
