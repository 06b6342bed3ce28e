"""What skill is lost by summarising a whole grid in a few series, on a field of small eddies?

The synthetic field is hindcast three ways: as any grid is; with every series in the summary, which
costs the square of their number; and tile by tile, each small tile with a summary of its own.
"""

import logging
from itertools import product
from unittest.mock import patch

import numpy as np
import xarray as xr
from scipy.ndimage import gaussian_filter

from clinecast import run_hindcast
from clinecast.forecast.models.ocean_mixer import series

CELLS, TILE, YEARS = 36, 12, 20
EDDY_CELLS, MEMORY_MONTHS = 1.5, 6


def eddy_field(drift_cells_per_month, noise):
    """Unit anomalies that fade and drift westward, plus noise, on a seasonal cycle."""
    rng = np.random.default_rng(0)
    shocks = rng.normal(size=(12 * YEARS, CELLS, CELLS))
    eddies = gaussian_filter(shocks, (0, EDDY_CELLS, EDDY_CELLS), mode="wrap")
    wavenumbers = np.fft.rfftfreq(CELLS)
    carried = np.exp(2j * np.pi * wavenumbers * drift_cells_per_month - 1 / MEMORY_MONTHS)
    for month in range(1, len(eddies)):
        eddies[month] += np.fft.irfft(np.fft.rfft(eddies[month - 1]) * carried)
    months = np.arange(len(eddies))
    field = eddies / eddies.std() + noise * rng.normal(size=eddies.shape)
    field += 15 + 4 * np.sin(np.pi * months / 6)[:, None, None]
    coords = {
        "time": (np.datetime64("2000-01") + months).astype("M8[s]"),
        "depth": [10.0],
        "lat": np.arange(CELLS) / 12,
        "lon": np.arange(CELLS) / 12,
    }
    temperature = ("time", "depth", "lat", "lon"), field[:, None], {"units": "degC"}
    return xr.Dataset({"temperature": temperature}, coords, {"title": "Synthetic eddies"})


def skills(parts):
    """Of the model and of damped persistence, pooled over parts of equal size."""
    scores = [run_hindcast(part, scores_only=True).swap_dims(model="model_name") for part in parts]
    square = sum(each.temperature_rmse**2 for each in scores)
    skill = 1 - square / square.sel(model_name="climatology")
    return skill.sel(model_name=["ocean-mixer", "damped-persistence"]).values


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    print("| drift, cells a month | noise | damped persistence | default | all series | by tile |")
    print("| --- " * 6 + "|")
    cuts = [slice(first, first + TILE) for first in range(0, CELLS, TILE)]
    for drift, noise in product((0, 0.5), (0, 0.5)):
        field = eddy_field(drift, noise)
        default, damped = skills([field])
        with patch.object(series, "ANCHORS", CELLS**2):
            unsummarised, _ = skills([field])
        tiled, _ = skills(field.isel(lat=lat, lon=lon) for lat, lon in product(cuts, cuts))
        figures = " | ".join(f"{skill:.3f}" for skill in (damped, default, unsummarised, tiled))
        print(f"| {drift} | {noise} | {figures} |")
