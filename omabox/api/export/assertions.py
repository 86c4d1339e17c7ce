"""A trace's waits, as calls of `expect`."""

from typing import Any

from omabox.actions.assertions import STATES, ExpectThat
from omabox.actions.base import Action
from omabox.actions.browser import BrowserWait
from omabox.actions.descriptions import Description
from omabox.actions.elements import TARGET_TIMEOUT
from omabox.actions.services import WaitNotification
from omabox.actions.text import WaitText
from omabox.actions.widgets import WidgetWait
from omabox.actions.windows import WaitWindow
from omabox.api.export.source import Code, Source

METHODS = {"text": "to_have_text", "contains": "to_contain_text", "value": "to_have_value", "count": "to_have_count"}


class Assertions:
    def __init__(self, source: Source) -> None:
        self._source = source

    def of(self, action: Action[Any], result: dict[str, Any]) -> list[Code]:
        """Return the assertions that say the same as a wait, or none if `expect` has no such thing."""
        if isinstance(action, WaitText) and not action.ocr:
            return [self.shows(action.text, action.timeout, negated=action.gone, window=action.window)]
        if isinstance(action, WaitWindow):
            return [self.has_window(action.window, action.timeout, negated=action.gone, count=action.count)]
        if isinstance(action, WaitNotification) and not action.after:
            return [self._line("box", "to_have_notification", action.timeout, self._source.pattern(action.pattern))]
        if isinstance(action, WidgetWait) and not result.get("by_value"):
            return [self._of_widget_wait(action)]
        if isinstance(action, BrowserWait) and action.tab is None and not (action.script or result.get("by_name")):
            return self._of_browser_wait(action)
        if isinstance(action, ExpectThat) and action.condition != "tree" and (action.target or action.tab is None):
            return [self._of_assertion(action)]
        return []

    def shows(
        self, text: str, timeout: float, *, page: bool = False, negated: bool = False, window: str | None = None
    ) -> Code:
        subject = "box.browser" if page else "box"
        return self._line(subject, "to_contain_text", timeout, text, negated=negated, window=window)

    def has_window(self, selector: str, timeout: float, *, negated: bool = False, count: int = 1) -> Code:
        several = count if count > 1 and not negated else None
        return self._line("box", "to_have_window", timeout, selector, negated=negated, count=several)

    def _line(
        self, subject: str, method: str, timeout: float, *arguments: Any, negated: bool = False, **keywords: Any
    ) -> Code:
        self._source.imports.add("expect")
        if negated:
            method = "to_be_hidden" if method == "to_be_visible" else f"not_{method}"
        longer = timeout if timeout > TARGET_TIMEOUT else None
        return self._source.call(f"expect({subject}).{method}", *arguments, **keywords, timeout=longer)

    def _locator(self, target: Description, *, page: bool, **place: Any) -> Code:
        container = Description.parse(target.within or "")
        return self._source.call(
            "box.browser.get" if page else "box.widget.get",
            *([target.name] if target.name else []),
            role=target.role,
            text=target.text,
            id=target.id,
            within=self._locator(container, page=page) if container else target.within,
            nth=target.nth,
            **place,
        )

    def _of_widget_wait(self, action: WidgetWait) -> Code:
        target = Description(action.target, action.role, None, action.id, action.nth, action.within)
        subject = self._locator(Description.parse(action.target) or target, page=False, window=action.window)
        if action.value is None:
            return self._line(subject, "to_be_visible", action.timeout, negated=action.gone)
        return self._line(subject, "to_have_value", action.timeout, action.value, negated=action.gone)

    def _of_browser_wait(self, action: BrowserWait) -> list[Code]:
        lines = []
        if action.url:
            url = self._source.pattern(action.url)
            lines.append(self._line("box.browser", "to_have_url", action.timeout, url, negated=action.gone))
        if action.text:
            keywords: dict[str, Any] = {"negated": action.gone, "ignore_case": True}
            lines.append(self._line("box.browser", "to_contain_text", action.timeout, action.text, **keywords))
        return lines

    def _of_assertion(self, action: ExpectThat) -> Code:
        expected = action.expected or ""
        text = self._source.pattern(expected) if action.regex else expected
        if not action.target:
            return self.shows(text, action.timeout, page=action.page, negated=action.negated, window=action.window)
        target = Description.parse(action.target) or Description(action.target)
        subject = self._locator(target, page=action.page, window=action.window, tab=action.tab)
        if action.condition in METHODS:
            value = int(expected) if action.condition == "count" else text
            return self._line(subject, METHODS[action.condition], action.timeout, value, negated=action.negated)
        state = expected if expected in STATES else "visible"
        return self._line(subject, f"to_be_{state}", action.timeout, negated=action.negated)
