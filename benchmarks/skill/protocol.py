"""The forecast protocol: the four records, their training years, and how a model is scored."""

import os
from pathlib import Path

import numpy as np
import xarray as xr

from clinecast.core.record import MEASURED
from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.models.baselines import DampedPersistence
from clinecast.forecast.panel import Panel
from clinecast.forecast.seasons import seasonal_mean
from clinecast.forecast.verify.scores import score_sums, scores_from_sums

RECORDS = ("yellow_sea", "korea_strait", "equatorial_pacific", "black_sea")
_BOTH = ("temperature", "salinity")
POOL = {
    "yellow_sea": _BOTH,
    "korea_strait": _BOTH,
    "equatorial_pacific": ("temperature",),
    "black_sea": ("temperature",),
    "scotian_shelf": _BOTH,
    "hawaii": ("temperature",),
    "cariaco": _BOTH,
    "port_hacking": ("temperature",),
    "bc_lighthouses": _BOTH,
    "vancouver_shelf": _BOTH,
}
"""The rows of the pool. Black Sea salinity is left out: it is all drift."""
TRAINING_SHARE = 0.7


def record_path(name):
    return Path(os.environ["CLINECAST_DATA"], "records", f"{name}.nc")


def load_panel(name):
    """A record, read without clinecast's readers so that peers are not timed on them."""
    record = xr.load_dataset(record_path(name)).transpose("time", "station", "depth")
    values = np.stack([record[v].values for v in ("temperature", "salinity") if v in record], -1)
    months = (record.time.dt.year * 12 + record.time.dt.month - 1).values.tolist()
    place = record.depth.values, record.lat.values, record.lon.values
    return Panel(
        values, MonthAxis(months[0], months[1] - months[0]), MEASURED[: values.shape[-1]], *place
    )


def last_training_step(panel):
    return int(TRAINING_SHARE * len(panel.values)) - 1


def scored_starts(panel):
    """Every step from the end of training whose twelve months fit in the record."""
    return np.arange(last_training_step(panel), len(panel.values) - panel.axis.per_year)


def hindcast(forecaster, panel):
    starts = scored_starts(panel)
    forecaster.fit(panel.until(starts[0]), 0)
    summary = forecaster.summarise(panel, starts)
    return forecaster.predict(panel, summary, starts, panel.axis.per_year)


def sums_by_year(prediction, panel, rival=None):
    """The scorer's sums, with `rival` or else damped persistence as the second model."""
    starts = scored_starts(panel)
    targets = panel.axis.targets(starts, panel.axis.per_year)
    return score_sums(
        [prediction, rival or hindcast(DampedPersistence(), panel)],
        panel.values[targets],
        seasonal_mean(panel, starts[0], targets),
        np.ones(len(panel.lat_deg)),
        panel.axis.year(targets),
    )


def score(prediction, panel):
    units = dict.fromkeys(("temperature", "salinity")[: panel.values.shape[3]], "")
    return scores_from_sums(sums_by_year(prediction, panel), units)
