"""`expect`: assertions that wait."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import Any, overload

from omabox.actions.assertions import Condition
from omabox.actions.baselines import Locating
from omabox.actions.browser import BrowserWait
from omabox.actions.elements import TARGET_TIMEOUT
from omabox.actions.services import WaitNotification
from omabox.actions.values import Region
from omabox.actions.windows import WaitWindow
from omabox.api import named_baselines
from omabox.api.baselines import Mask
from omabox.api.by_name import Browser, Widgets
from omabox.api.core import BoxCore
from omabox.api.locators import Locator, Scope
from omabox.errors import TimedOut, UsageError

Text = str | re.Pattern[str]
Timeout = float | str | None

INLINE_FLAGS = {re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x", re.ASCII: "a"}


def _pattern_text(pattern: re.Pattern[str]) -> str:
    flags = "".join(letter for flag, letter in INLINE_FLAGS.items() if pattern.flags & flag)
    return f"(?{flags}){pattern.pattern}" if flags else pattern.pattern


def _in_any_case(text: Text) -> re.Pattern[str]:
    if isinstance(text, re.Pattern):
        return re.compile(text.pattern, text.flags | re.IGNORECASE)
    return re.compile(re.escape(" ".join(text.split())), re.IGNORECASE)


class Assertions:
    def __init__(self, scope: Scope, target: str | None, message: str, timeout: float | str) -> None:
        self._scope, self._target, self._message, self._default_timeout = scope, target, message, timeout

    def _timeout(self, given: Timeout) -> Any:
        return self._default_timeout if given is None else given

    def _failure(self, text: str) -> AssertionError:
        return AssertionError(f"{self._message}\n{text}" if self._message else text)

    @contextlib.contextmanager
    def _failing_at_the_timeout(self) -> Iterator[None]:
        try:
            yield
        except TimedOut as error:
            raise self._failure(str(error)) from None

    def _that(
        self, condition: Condition, expected: Text | None, timeout: Timeout, *, negated: bool, window: str | None = None
    ) -> None:
        is_pattern = isinstance(expected, re.Pattern)
        text = _pattern_text(expected) if isinstance(expected, re.Pattern) else expected
        with self._failing_at_the_timeout():
            self._scope.of_window(window).expect_that(
                condition, text, target=self._target, negated=negated, regex=is_pattern, timeout=self._timeout(timeout)
            )

    def _match_tree(self, name: str, mask: Sequence[Locator | str], timeout: Timeout, window: str | None) -> None:
        scope = self._scope.of_window(window)
        with self._failing_at_the_timeout():
            if problem := named_baselines.check_tree(scope, self._target, name, mask, self._timeout(timeout)):
                raise self._failure(problem)

    def _match_screenshot(self, name: str, mask: Sequence[Mask], timeout: Timeout, **subject: Any) -> None:
        with self._failing_at_the_timeout():
            problem = named_baselines.check_picture(self._scope, name, mask, timeout=self._timeout(timeout), **subject)
        if problem:
            raise self._failure(problem)


class LocatorAssertions(Assertions):
    """A text may be a compiled pattern, which is searched for. In a plain text, spacing does not count."""

    def to_be_visible(self, *, timeout: Timeout = None) -> None:
        """At least one element fits, on show or where scrolling would show it."""
        self._that("visible", None, timeout, negated=False)

    def to_be_hidden(self, *, timeout: Timeout = None) -> None:
        """No element fits, or only hidden ones do."""
        self._that("visible", None, timeout, negated=True)

    not_to_be_visible = to_be_hidden

    def to_have_count(self, count: int, *, timeout: Timeout = None) -> None:
        self._that("count", str(count), timeout, negated=False)

    def not_to_have_count(self, count: int, *, timeout: Timeout = None) -> None:
        self._that("count", str(count), timeout, negated=True)

    def to_have_text(self, text: Text, *, timeout: Timeout = None) -> None:
        self._that("text", text, timeout, negated=False)

    def not_to_have_text(self, text: Text, *, timeout: Timeout = None) -> None:
        self._that("text", text, timeout, negated=True)

    def to_contain_text(self, text: Text, *, timeout: Timeout = None) -> None:
        self._that("contains", text, timeout, negated=False)

    def not_to_contain_text(self, text: Text, *, timeout: Timeout = None) -> None:
        self._that("contains", text, timeout, negated=True)

    def to_have_value(self, value: Text | float, *, timeout: Timeout = None) -> None:
        self._that("value", str(value) if isinstance(value, int | float) else value, timeout, negated=False)

    def not_to_have_value(self, value: Text | float, *, timeout: Timeout = None) -> None:
        self._that("value", str(value) if isinstance(value, int | float) else value, timeout, negated=True)

    def to_be_checked(self, *, timeout: Timeout = None) -> None:
        self._that("state", "checked", timeout, negated=False)

    def not_to_be_checked(self, *, timeout: Timeout = None) -> None:
        self._that("state", "checked", timeout, negated=True)

    def to_be_enabled(self, *, timeout: Timeout = None) -> None:
        self._that("state", "enabled", timeout, negated=False)

    def to_be_disabled(self, *, timeout: Timeout = None) -> None:
        self._that("state", "disabled", timeout, negated=False)

    not_to_be_enabled, not_to_be_disabled = to_be_disabled, to_be_enabled

    def to_be_editable(self, *, timeout: Timeout = None) -> None:
        self._that("state", "editable", timeout, negated=False)

    def not_to_be_editable(self, *, timeout: Timeout = None) -> None:
        self._that("state", "editable", timeout, negated=True)

    def to_be_focused(self, *, timeout: Timeout = None) -> None:
        self._that("state", "focused", timeout, negated=False)

    def not_to_be_focused(self, *, timeout: Timeout = None) -> None:
        self._that("state", "focused", timeout, negated=True)

    def to_be_selected(self, *, timeout: Timeout = None) -> None:
        self._that("state", "selected", timeout, negated=False)

    def not_to_be_selected(self, *, timeout: Timeout = None) -> None:
        self._that("state", "selected", timeout, negated=True)

    def to_be_expanded(self, *, timeout: Timeout = None) -> None:
        self._that("state", "expanded", timeout, negated=False)

    def not_to_be_expanded(self, *, timeout: Timeout = None) -> None:
        self._that("state", "expanded", timeout, negated=True)

    def to_match_tree(self, name: str, *, mask: Sequence[Locator | str] = (), timeout: Timeout = None) -> None:
        """It and all that is in it have the roles, names, values and states of the baseline."""
        self._match_tree(name, mask, timeout, None)

    def to_match_screenshot(self, name: str, *, mask: Sequence[Mask] = (), timeout: Timeout = None) -> None:
        """It looks like the baseline, apart from a caret and the masks."""
        scope = self._scope
        element = Locating("page" if scope.page else "widget", self._target or "", scope.window, scope.tab)
        self._match_screenshot(name, mask, timeout, element=element)


class BoxAssertions(Assertions):
    """With no `window`, each is about all that is on show, apart from the bar."""

    def to_contain_text(self, text: Text, *, window: str | None = None, timeout: Timeout = None) -> None:
        self._that("contains", text, timeout, negated=False, window=window)

    def not_to_contain_text(self, text: Text, *, window: str | None = None, timeout: Timeout = None) -> None:
        self._that("contains", text, timeout, negated=True, window=window)

    def to_have_window(self, window: str, *, count: int = 1, timeout: Timeout = None) -> None:
        """At least `count` windows match the selector."""
        with self._failing_at_the_timeout():
            self._scope.box.call(WaitWindow(window, timeout=self._timeout(timeout), count=count))

    def not_to_have_window(self, window: str, *, timeout: Timeout = None) -> None:
        with self._failing_at_the_timeout():
            self._scope.box.call(WaitWindow(window, gone=True, timeout=self._timeout(timeout)))

    def to_have_notification(self, text: Text, *, timeout: Timeout = None) -> None:
        """A notification has come, now or earlier, whose app, summary or body holds the text."""
        pattern = _pattern_text(text) if isinstance(text, re.Pattern) else re.escape(text)
        with self._failing_at_the_timeout():
            self._scope.box.call(WaitNotification(pattern, timeout=self._timeout(timeout)))

    def to_match_tree(
        self, name: str, *, window: str | None = None, mask: Sequence[Locator | str] = (), timeout: Timeout = None
    ) -> None:
        """The widgets on show have the roles, names, values and states of the baseline."""
        self._match_tree(name, mask, timeout, window)

    def to_match_screenshot(
        self,
        name: str,
        *,
        window: str | None = None,
        screen: int = 0,
        region: Region | str | tuple[int, int, int, int] | None = None,
        mask: Sequence[Mask] = (),
        timeout: Timeout = None,
    ) -> None:
        """The screen, its bar included, or a window or a region looks like the baseline."""
        self._match_screenshot(name, mask, timeout, window=window, screen=screen, region=region)


class PageAssertions(Assertions):
    """Each is about the current tab."""

    def to_contain_text(self, text: Text, *, ignore_case: bool = False, timeout: Timeout = None) -> None:
        self._that("contains", _in_any_case(text) if ignore_case else text, timeout, negated=False)

    def not_to_contain_text(self, text: Text, *, ignore_case: bool = False, timeout: Timeout = None) -> None:
        self._that("contains", _in_any_case(text) if ignore_case else text, timeout, negated=True)

    def to_have_url(self, url: Text, *, timeout: Timeout = None) -> None:
        self._wait_for_url(url, timeout, gone=False)

    def not_to_have_url(self, url: Text, *, timeout: Timeout = None) -> None:
        self._wait_for_url(url, timeout, gone=True)

    def _wait_for_url(self, url: Text, timeout: Timeout, *, gone: bool) -> None:
        pattern = _pattern_text(url) if isinstance(url, re.Pattern) else f"^{re.escape(url)}$"
        try:
            self._scope.box.call(BrowserWait(url=pattern, gone=gone, timeout=self._timeout(timeout)))
        except TimedOut as error:
            wanted = f"{'not ' if gone else ''}to have the URL {url!r}"
            raise self._failure(f"expected the page {wanted}\nlast seen: {error.problem}") from None

    def to_match_tree(self, name: str, *, mask: Sequence[Locator | str] = (), timeout: Timeout = None) -> None:
        """The page's elements have the roles, names, values and states of the baseline."""
        self._match_tree(name, mask, timeout, None)

    def to_match_screenshot(self, name: str, *, mask: Sequence[Mask] = (), timeout: Timeout = None) -> None:
        """What is in view of the page looks like the baseline. The browser's own bars are left out."""
        self._match_screenshot(name, mask, timeout, element=Locating("page", "@role=page nth=0"))


class Expect:
    """`expect(subject).to_...()` tries until it holds, and raises AssertionError if it does not in time."""

    def __init__(self) -> None:
        self._timeout: float | str = TARGET_TIMEOUT

    def set_options(self, *, timeout: float | str) -> None:
        """Set how long each assertion waits, unless it is given a timeout of its own."""
        self._timeout = timeout

    @overload
    def __call__(self, subject: Locator, message: str = "") -> LocatorAssertions: ...

    @overload
    def __call__(self, subject: Browser, message: str = "") -> PageAssertions: ...

    @overload
    def __call__(self, subject: BoxCore | Widgets, message: str = "") -> BoxAssertions: ...

    def __call__(self, subject: object, message: str = "") -> Assertions:
        if isinstance(subject, Locator):
            return LocatorAssertions(subject.scope, subject.target, message, self._timeout)
        if isinstance(subject, Browser):
            return PageAssertions(Scope(subject.box, page=True), None, message, self._timeout)
        if isinstance(subject, BoxCore | Widgets):
            box = subject.box if isinstance(subject, Widgets) else subject
            return BoxAssertions(Scope(box), None, message, self._timeout)
        hint = "give it a box, `box.browser`, or a locator such as `box.widget.get(NAME)`"
        raise UsageError(f"nothing can be expected of this {type(subject).__name__}", hint=hint)


expect = Expect()
