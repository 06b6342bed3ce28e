"""How often eddies were met, for the track or the time that could be searched."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammaincinv

from clinecast.eddies.catalogue.buoy_search import BuoySearch

PER_KM, PER_DAYS = "1000 km", "100 days"
COLD_CORE_DEGC = -0.02
"""A smaller anomaly is within the usual scatter."""
_EFFORTS = {PER_KM: ("km", 1000), PER_DAYS: ("days", 100)}
_TOTALS = {PER_KM: "all drifting", PER_DAYS: "all moored"}
_TAIL = 0.025
"""Intervals are of 95%."""
_SUMMED = ["casts", "deep_casts", "days", "searchable_days", "km", "searchable_km"]


def census_table(searches: Sequence[BuoySearch], crossings: pd.DataFrame) -> pd.DataFrame:
    """A row a buoy, and then one for all. Moorings are counted by time, and so summed apart."""
    efforts = pd.DataFrame([_effort(search) for search in searches])
    rows = [
        _counted(effort, crossings[crossings.buoy == effort["buoy"]])
        for effort in efforts.to_dict("records")
    ]
    for per, alike in efforts.groupby("per", sort=False):
        name = _TOTALS[str(per)] if len(alike) < len(efforts) else "all"
        total = {column: alike[column].sum(min_count=1) for column in _SUMMED}
        own = crossings[crossings.buoy.isin(alike.buoy)]
        rows.append(_counted({"buoy": name, **total, "per": per, "caveat": ""}, own))
    tenths = dict.fromkeys(_SUMMED, 1)
    return pd.DataFrame(rows).round(tenths).round(3)


def _effort(search: BuoySearch) -> dict[str, Any]:
    coverage = search.coverage
    deep = search.catalogue and search.catalogue.deep
    km = coverage.leg_km * (np.nan if coverage.moored else 1)
    return {
        "buoy": search.name,
        "casts": search.track.sizes["profile"],
        "deep_casts": len(deep.section.days) if deep else 0,
        "days": coverage.leg_days.sum(),
        "searchable_days": coverage.leg_days[coverage.searched].sum(),
        "km": km.sum(),
        "searchable_km": (km * coverage.searched).sum(),
        "per": PER_DAYS if coverage.moored else PER_KM,
        "caveat": search.caveat,
    }


def _counted(effort: dict[Any, Any], crossings: pd.DataFrame) -> dict[str, Any]:
    unit, size = _EFFORTS[effort["per"]]
    whole, searchable = effort[unit], effort[f"searchable_{unit}"]
    clear = crossings[crossings.grade == "clear"]
    counts = np.array([len(clear), *count_interval(clear.eddy.value_counts().to_numpy())])
    rate, lower, upper = counts * size / (searchable or np.nan)
    return {name: effort[name] for name in ("buoy", *_SUMMED)} | {
        "searchable_share": searchable / whole if whole > 0 else 0.0,
        "clear": len(clear),
        "candidates": len(crossings) - len(clear),
        "eddies": clear.eddy.nunique(),
        "encounters": rate,
        "encounters_lower": lower,
        "encounters_upper": upper,
        "per": effort["per"],
        "caveat": effort["caveat"],
    }


def count_interval(crossings_of_each_eddy: np.ndarray) -> tuple[float, float]:
    """The 95% interval of the expected number of crossings.

    It is Garwood's exact Poisson interval. Repeat crossings of one eddy are not independent, so
    they are counted in clusters, as in a scaled Poisson approximation.
    """
    count = crossings_of_each_eddy.sum()
    cluster = (crossings_of_each_eddy**2).sum() / count if count else 1.0
    lower = gammaincinv(count / cluster, _TAIL) if count else 0.0
    return cluster * lower, cluster * gammaincinv(count / cluster + 1, 1 - _TAIL)
