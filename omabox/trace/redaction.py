"""Keeping the secrets that were typed out of what is read back from pages and apps, and out of the trace."""

import re
from collections.abc import Awaitable
from enum import Enum
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus

import msgspec

from omabox.actions.elements import quoted
from omabox.errors import OmaboxError

T = TypeVar("T")

MASK = "‹secret›"  # noqa: RUF001
# A shorter one would be found all over a page.
SHORTEST = 4
# Fields whose values are ours, and must stay valid.
OUR_WORDS = {"role", "ref", "change", "state", "format"}


class Redactor:
    def __init__(self) -> None:
        self._forms: set[str] = set()
        self._pattern: re.Pattern[str] | None = None

    def keep(self, secret: str) -> None:
        if len(secret := secret.strip()) >= SHORTEST:
            self._forms |= {
                secret,
                " ".join(secret.split()),
                quoted(secret)[1:-1],
                quote(secret, safe=""),
                quote_plus(secret),
            }
            # A field may group a number's digits, and a long text is shown cut.
            spaced = {
                "[ -]?".join(re.findall(r"\d", form)) for form in self._forms if re.fullmatch(r"[\d -]{8,}", form)
            }
            whole = (re.escape(form) for form in sorted(self._forms, key=len, reverse=True))
            starts = (rf"{re.escape(form[:24])}[^\n\"]*" for form in self._forms if len(form) > 64)
            self._pattern = re.compile("|".join([*whole, *starts, *filter(None, spaced)]))

    def masked(self, value: Any) -> Any:
        if not self._pattern or isinstance(value, Enum):
            return value
        if isinstance(value, str):
            return self._pattern.sub(MASK, value)
        if isinstance(value, list):
            return list(map(self.masked, value))
        if isinstance(value, msgspec.Struct):
            fields = msgspec.structs.asdict(value).items()
            return type(value)(**{name: held if name in OUR_WORDS else self.masked(held) for name, held in fields})
        return value

    async def over(self, work: Awaitable[T]) -> T:
        try:
            return self.masked(await work)  # type: ignore[no-any-return]
        except OmaboxError as error:
            problem, hint, detail = self.masked([error.problem, error.hint, error.detail])
            raise type(error)(problem, hint=hint, detail=detail) from None
