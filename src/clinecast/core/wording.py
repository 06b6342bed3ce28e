"""How messages spell options, counts and lists."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar

spelling: ContextVar[Callable[[str], str]] = ContextVar("spelling", default=str)
"""The caller's way to name an option. The library itself writes `train_until`."""


def for_caller(text: str) -> str:
    """`text` with its backticked keywords as the caller would type them."""
    return spelling.get()(text)


def counted(count: int, noun: str) -> str:
    """As in "1 cast" and "1,200 casts"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def first_few(names: Sequence[str], most: int = 6) -> str:
    """As in "a.nc, b.nc and 3 more"."""
    listed = ", ".join(names[:most])
    return f"{listed} and {len(names) - most:,} more" if len(names) > most else listed
