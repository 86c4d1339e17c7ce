"""The methods for `omabox.actions.assertions`. `python -m tools.generate` writes this file from the declarations."""

from collections.abc import Sequence
from typing import Literal

from omabox.actions.assertions import ExpectThat, Seen
from omabox.api.core import BoxCore


class AssertionsMethods(BoxCore):
    def expect_that(
        self,
        condition: Literal["visible", "text", "contains", "value", "state", "count", "tree"],
        expected: str | None = None,
        target: str | None = None,
        page: bool = False,
        negated: bool = False,
        regex: bool = False,
        mask: Sequence[str] | None = None,
        read: bool = False,
        window: str | None = None,
        tab: int | None = None,
        timeout: float | str = 5.0,
    ) -> Seen:
        """Wait until a target is as expected, or else fail with what was last seen.

        condition: What to look at. Only contains and tree need no target.
        expected: A text, a number, a tree, or one of checked, enabled, disabled, editable, focused, selected, expanded.
        target: A ref, a name or a description.
        page: Look in the browser's page, and not among widgets.
        negated: Wait until it is not so.
        regex: The expected text is a regular expression to search for.
        mask: Leave it out of the tree.
        read: Expect nothing, and return the text, value, count or tree.
        window: This window: active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a
            title.
        tab: A tab's id. Default: the current one.
        timeout: Give up after this long.
        """
        return self._perform(ExpectThat, locals())
