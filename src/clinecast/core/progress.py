"""Lets long loops report progress without knowing who, if anyone, is watching."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")

watcher: ContextVar[Callable[[Iterable[Any], str, int | None], Iterable[Any]] | None] = ContextVar(
    "watcher", default=None
)


def watched(items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    """Iterate over `items`, under a progress bar when the command line has a terminal.

    `total` is the number of items, where they cannot tell it themselves.
    """
    watch = watcher.get()
    return items if watch is None else watch(items, label, total)
