"""Predict the upper ocean from its own past profiles."""

import os
from importlib import import_module
from typing import Any

from clinecast.core.errors import InputError
from clinecast.core.version import __version__

# PyTorch's threads spin between operations by default. Ours are so many and so small that one other
# busy program would slow a forecast thirtyfold. This must be set before PyTorch is loaded.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

# Loaded on first use, so that importing the package and `--help` stay instant.
_HOMES = {
    "open_record": "files",
    "open_track": "files",
    "inspect_input": "files",
    "convert_input": "files",
    "make_forecast": "forecast",
    "run_hindcast": "hindcast",
    "train_forecaster": "train",
    "compute_layers": "layers",
    "write_bellhop": "bellhop",
    "find_eddies": "eddies",
    "warn_eddies": "eddies",
    "train_eddy_model": "eddies",
    "evaluate_eddy_model": "eddies",
    "export_eddy_model": "eddies",
    "replay_schedule": "schedule",
    "next_schedule": "schedule",
    "run_demo": "demo",
}

__all__ = ["InputError", "__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'clinecast' has no attribute {name!r}")
    return getattr(import_module(f"clinecast.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
