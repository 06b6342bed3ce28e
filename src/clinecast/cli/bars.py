"""Progress bars on standard error, when that is a terminal."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from clinecast.core.progress import watcher


def _bar(items: Iterable[Any], label: str, total: int | None) -> Iterator[Any]:
    from rich.console import Console
    from rich.progress import track

    # A loop inside a watched loop gets no bar of its own.
    watcher.set(None)
    try:
        yield from track(items, label, total, console=Console(stderr=True), transient=True)
    finally:
        watcher.set(_bar)


@contextmanager
def progress_bars() -> Iterator[None]:
    """Draw a bar for each watched loop inside the block, unless standard error is piped."""
    token = watcher.set(_bar if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        watcher.reset(token)
