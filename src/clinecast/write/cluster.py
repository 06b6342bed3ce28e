"""Where Dask's work runs: on a cluster if there is one, else on this machine's threads."""

import logging
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from clinecast.core.errors import InputError
from clinecast.core.extras import require_extra
from clinecast.core.paths import real_path, unshared_error
from clinecast.core.progress import watched

_CONNECT_TIMEOUT_S = 10


def active_client() -> Any:
    """The dask.distributed client that Dask would use now, or None."""
    if "distributed" not in sys.modules:
        return None
    from dask.base import get_scheduler
    from distributed import Client

    owner = getattr(get_scheduler(), "__self__", None)
    return owner if isinstance(owner, Client) else None


@contextmanager
def computing(scheduler: str | None) -> Iterator[None]:
    """Send Dask's work inside the block to the cluster at `scheduler`, if one is given."""
    if scheduler is None:
        yield
        return
    require_extra("cluster", "Running on a cluster")
    from distributed import Client, KilledWorker

    try:
        client = Client(scheduler, timeout=_CONNECT_TIMEOUT_S)
    except (OSError, ValueError) as fault:
        raise InputError(
            f"{scheduler}: expected a Dask scheduler, found none ({fault}). "
            "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
        ) from fault
    with client:
        if not client.nthreads():
            logging.getLogger("clinecast").warning(f"Waiting for {scheduler} to get a worker.")
        try:
            yield
        except (KilledWorker, CancelledError) as fault:
            raise OSError(f"the cluster at {scheduler} could not finish: {fault}") from fault


@contextmanager
def scratch_folder(beside: Path | None) -> Iterator[Path]:
    """A folder for the length of the block, which a cluster's workers can reach too."""
    client = active_client()
    # The system's own temporary folder is rarely shared between machines.
    parent = real_path(beside).parent if beside else Path.cwd() if client else None
    if parent:
        parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        prefix=".clinecast-", dir=parent, ignore_cleanup_errors=True
    ) as folder:
        if client and not all(client.run(Path.is_dir, Path(folder)).values()):
            raise unshared_error(parent)
        yield Path(folder)


@contextmanager
def dask_work(label: str) -> Iterator[None]:
    """Around a Dask computation: a progress bar, and one thread a task, as Dask fills the cores."""
    if active_client():
        yield
        return
    from threadpoolctl import threadpool_limits

    with ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        stack.enter_context(threadpool_limits(1))
        stack.enter_context(_task_progress(label))
        yield


def _task_progress(label: str) -> Any:
    from dask.callbacks import Callback

    class Progress(Callback):
        def _start_state(self, graph: Any, state: dict[str, Any]) -> None:
            self.ticks = iter(watched(range(len(state["ready"]) + len(state["waiting"])), label))
            next(self.ticks, None)

        def _posttask(self, *_: Any) -> None:
            next(self.ticks, None)

        def _finish(self, *_: Any) -> None:
            for _tick in getattr(self, "ticks", ()):
                pass

    return Progress()
