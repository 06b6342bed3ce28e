"""Lets the caller choose how text names an option. The library itself writes `train_until`."""

from collections.abc import Callable
from contextvars import ContextVar

spelling: ContextVar[Callable[[str], str]] = ContextVar("spelling", default=str)


def for_caller(text: str) -> str:
    """`text` with its backticked keywords as the caller would type them."""
    return spelling.get()(text)
