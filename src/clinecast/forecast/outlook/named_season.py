"""Seasons as users name them: JJA, Aug or Nov-Mar."""

import re
from typing import NamedTuple, Self

from clinecast.core.errors import InputError
from clinecast.core.months import MONTH_NAMES, MONTHS_IN_YEAR

_INITIALS = "".join(month[0] for month in MONTH_NAMES)
_SHORTEST_NAME = 3


class NamedSeason(NamedTuple):
    """A run of calendar months."""

    first_month: int
    """From 0 for January."""
    months: int

    @classmethod
    def parse(cls, text: str) -> Self:
        typed = str(text).strip()
        ends = [_month_named(part) for part in re.split(r"\s*[-\N{EN DASH}]\s*", typed)]
        known = [month for month in ends if month is not None]
        if len(known) == len(ends) <= 2:
            return cls(known[0], (known[-1] - known[0]) % MONTHS_IN_YEAR + 1)
        first = (2 * _INITIALS).find(typed.upper())
        if first < 0 or not 2 <= len(typed) <= MONTHS_IN_YEAR:
            raise InputError(
                "`season`: expected the initials of months in a row as in JJA, a month as in Aug, "
                f"or two as in Nov-Mar; found {typed!r}."
            )
        return cls(first, len(typed))

    @property
    def name(self) -> str:
        """As in "August" or "June to August"."""
        last = (self.first_month + self.months - 1) % MONTHS_IN_YEAR
        return " to ".join(dict.fromkeys([MONTH_NAMES[self.first_month], MONTH_NAMES[last]]))


def _month_named(text: str) -> int | None:
    for number, month in enumerate(MONTH_NAMES):
        if len(text) >= _SHORTEST_NAME and month.casefold().startswith(text.casefold()):
            return number
    return None
