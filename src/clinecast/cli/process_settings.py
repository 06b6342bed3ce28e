"""Settings of the whole process that make commands faster. A library must leave them alone."""

import ctypes
import gc
import os
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
"""Options of glibc's `mallopt`."""
_KEPT_BYTES = 2**28


def tune_process() -> None:
    """Before NumPy or PyTorch is loaded, as they read the environment then."""
    # PyTorch's threads spin between operations by default. Training's are so many and so small
    # that one other busy program would slow it many times over.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # BLAS's threads spin too, from the start, and the commands share out their own work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Sweeping the millions of objects that the libraries make takes a fifth of a short command.
    gc.set_threshold(100_000)
    _keep_freed_memory()


def _keep_freed_memory() -> None:
    """glibc returns each large array to the system, and faults the next one in page by page.

    That takes a seventh of a forecast.
    """
    if platform.libc_ver()[0] != "glibc":
        return
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_M_TRIM_THRESHOLD, _KEPT_BYTES)
    mallopt(_M_MMAP_THRESHOLD, _KEPT_BYTES)
    mallopt(_M_ARENA_MAX, 1)
