"""How messages spell options, counts and lists."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar

_MOST_LISTED = 6

spelling: ContextVar[Callable[[str], str]] = ContextVar("spelling", default=str)
"""The caller's way to name an option. The library itself writes `train_until`."""


def for_caller(text: str) -> str:
    """`text` with its backticked keywords as the caller would type them."""
    return spelling.get()(text)


def counted(count: int, noun: str) -> str:
    """As in "1 cast", "1,200 casts" and "2 eddies"."""
    plural = noun[:-1] + "ies" if noun.endswith("ddy") else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"


def first_few(names: Sequence[str]) -> str:
    """As in "a.nc, b.nc and 3 more"."""
    listed = ", ".join(names[:_MOST_LISTED])
    more = len(names) - _MOST_LISTED
    return f"{listed} and {more:,} more" if more > 0 else listed
