"""Shares array work among this machine's cores."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from dask.system import CPU_COUNT

Item = TypeVar("Item")
Done = TypeVar("Done")

_MOST_THREADS = 4
"""Python runs between NumPy's calls in one thread at a time, so more would mostly wait."""


def side_by_side(work: Callable[[Item], Done], items: Sequence[Item]) -> list[Done]:
    """What `work` gives for each item, in order. No item's work may depend on another's."""
    threads = min(len(items), CPU_COUNT, _MOST_THREADS)
    # Any other thread is itself one of several, as Dask's are.
    if threads < 2 or threading.current_thread() is not threading.main_thread():
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


def one_thread_a_product() -> AbstractContextManager[Any]:
    """Around array work whose matrix products are many and small.

    BLAS's own threads gain little on those, and spin while they wait for each other. With one
    other busy program on two cores, that makes a hindcast six times slower.
    """
    # Importing it sets an environment variable, which importing clinecast must not.
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, user_api="blas")
