"""The demo: both jobs on synthetic data."""

import os
from collections.abc import Callable
from pathlib import Path

from clinecast.api.eddies import find_eddies, warn_eddies
from clinecast.api.files import convert_input
from clinecast.api.forecast import make_forecast
from clinecast.api.schedule import replay_schedule
from clinecast.core.paths import user_path
from clinecast.core.progress import watched
from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.sea import synthetic_sea

_JOBS: dict[str, tuple[Callable[..., object], str]] = {
    "forecast.nc": (make_forecast, "synthetic_sea.nc"),
    "crossings.csv": (find_eddies, "synthetic_buoy.nc"),
    "warnings.csv": (warn_eddies, "synthetic_buoy.nc"),
    "schedule.csv": (replay_schedule, "synthetic_buoy.nc"),
}


def run_demo(folder: str | os.PathLike[str] = "demo") -> list[Path]:
    """Write a synthetic sea and buoy to `folder`, run both jobs on them, and list the reports."""
    folder = user_path(folder)
    # Every name says "synthetic", so that none can be mistaken for, or replace, a real result.
    convert_input(synthetic_sea(seed=0), output=folder / "synthetic_sea.nc")
    buoy, _lenses = synthetic_drift(seed=0, hours_apart=6, lens_every_km=70)
    convert_input(buoy, output=folder / "synthetic_buoy.nc")
    reports = []
    for name, (job, source) in watched(_JOBS.items(), "Running the demo"):
        output = folder / f"synthetic_{name}"
        reports.append(output.with_suffix(".html"))
        job(folder / source, output=output, report=reports[-1])
    return reports
