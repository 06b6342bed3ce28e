"""The demo: both jobs on synthetic data."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from clinecast.api.eddies import find_eddies, warn_eddies
from clinecast.api.files import convert_input
from clinecast.api.forecast import make_forecast
from clinecast.api.links import plan_links
from clinecast.api.outlook import make_outlook
from clinecast.api.schedule import replay_schedule
from clinecast.core.paths import user_path
from clinecast.core.progress import watched
from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.sea import synthetic_sea
from clinecast.write.table import write_table

_NODES = pd.DataFrame(
    {
        "name": ["Buoy", "N1", "N2", "N3", "N4"],
        "lon": [124.44, 124.47, 124.53, 124.48, 124.60],
        "lat": [35.54, 35.58, 35.56, 35.51, 35.53],
        "depth": [8, None, None, 60, None],
    }
)
_PLAN = partial(plan_links, nodes=_NODES, gateway="Buoy", frequency=12e3, source_level=174, wind=6)
_JOBS: dict[str, tuple[Callable[..., object], str]] = {
    "forecast.nc": (make_forecast, "synthetic_sea.nc"),
    "outlook.csv": (partial(make_outlook, season="JJA"), "synthetic_sea.nc"),
    "links.csv": (_PLAN, "synthetic_sea.nc"),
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
    write_table(_NODES, folder / "synthetic_nodes.csv")
    reports = []
    for name, (job, source) in watched(_JOBS.items(), "Running the demo"):
        output = folder / f"synthetic_{name}"
        reports.append(output.with_suffix(".html"))
        job(folder / source, output=output, report=reports[-1])
    return reports
