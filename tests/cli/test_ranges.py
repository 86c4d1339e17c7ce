"""A number outside its declared range is refused with that range, in the unit that the user writes."""

import re

import pytest

from omabox.cli import index
from omabox.cli.program import command_at
from omabox.errors import UsageError

pytestmark = pytest.mark.no_box


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("keys a --hold 6m", "invalid value for --hold: '6m'; use 0 to 5m"),
        ("shot --fit 0", "invalid value for --fit: '0'; use 1 or more"),
        ("jobs signal 1 65", "invalid value for SIGNAL: '65'; use 1 to 64"),
    ],
)
def test_the_error_gives_the_range(host, line, message):
    assert host(*line.split(), code=2).stderr == f"omabox: {message}\n"


def test_every_whole_number_has_a_range_that_can_be_shown():
    parameters = [each for path in index.PATHS for each in command_at(path).grammar.parameters]
    hints = set()
    for parameter in parameters:
        if parameter.field.plain_type is int:
            for word in ("-999999999", "999999999"):
                try:
                    parameter.value_of(word)
                except UsageError as error:
                    hints.add(error.hint)
    assert "use 0 or more" in hints
    assert [hint for hint in hints if not re.fullmatch(r"use -?\d+ (to \d+|or more)", hint)] == []
