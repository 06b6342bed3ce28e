"""Pairs a saved forecast's steps, places and levels with those of the observations."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.months import DAY, month_numbers
from clinecast.core.record import label, place_dims, station_key
from clinecast.core.saved_forecast import SavedForecast
from clinecast.core.time_axis import MID_WEEK, WEEK, MonthAxis, TimeAxis, WeekAxis
from clinecast.core.track import position_km

UNPAIRED = -1
_SAME_CELL_KM = 0.1
"""Allows for positions that were rounded to three decimals."""
_SAME_STATION_KM = 2.0
"""A station's mean position shifts a little as casts are added."""
_NAMESAKE_KM = 50.0
"""Stations of one name that lie further apart are not the same."""
_SAME_LEVEL_M = 0.05
_SURFACE_M = 10.0
"""A forecast with no depth is for the top level, unless that lies deeper."""
_SAME_SURVEY = 15 * DAY
"""The usual day of a survey shifts as years are added, at times into the next month."""


class PairedSteps(NamedTuple):
    """On (init, lead), for the forecasts that lie on an axis."""

    on_axis: np.ndarray
    starts: np.ndarray
    """The last step that was known."""
    leads: np.ndarray
    """Steps after that, from 1."""


def paired_steps(saved: SavedForecast, axis: TimeAxis) -> PairedSteps:
    """Weeks that begin on another day of the week are not on the axis. Other months are refused."""
    dated = ~np.isnat(saved.valid)
    init = np.broadcast_to(saved.init[:, None], dated.shape)
    valid = np.where(dated, saved.valid, init)
    if isinstance(axis, WeekAxis):
        seen = (init - axis.first_day) // WEEK
        targets, into_week = np.divmod(valid.astype("datetime64[D]") - axis.first_day, WEEK)
        on_axis = dated & (into_week == MID_WEEK)
    else:
        assert isinstance(axis, MonthAxis)
        seen, _on_axis = _month_steps(init, axis, saved.is_ours)
        targets, on_axis = _month_steps(valid, axis, saved.is_ours)
        if (dated & ~on_axis).any():
            raise InputError(
                f"{saved.label}: expected forecasts for the observed steps, which are "
                f"{axis.step_name} apart from {axis.date(0)}, found one for "
                f"{valid[dated & ~on_axis][0].astype('datetime64[M]')}. Keep those steps alone, "
                "or check `step` and `first_lead`."
            )
        on_axis = dated
    first = (targets - seen)[on_axis].min(initial=1)
    if first < 0:
        raise InputError(
            f"{saved.label}: expected forecasts of later steps, found some before their init. "
            "Check its leads."
        )
    # A model that forecasts the step of its own start has not seen that step.
    starts = seen - (first == 0)
    return PairedSteps(on_axis, starts, targets - starts)


def _month_steps(
    times: np.ndarray, axis: MonthAxis, is_ours: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The step in or before the month of each time, and whether it is in that month."""
    months = month_numbers(times)
    steps = (months - axis.first_month) // axis.step_months
    on_axis = axis.month(steps) == months
    if not is_ours:
        return steps, on_axis
    for near in (steps, steps + 1):
        is_same = ~on_axis & (abs(axis.stamps(near) - times) < _SAME_SURVEY)
        steps, on_axis = np.where(is_same, near, steps), on_axis | is_same
    return steps, on_axis


def paired_levels(saved: SavedForecast, record: xr.Dataset) -> np.ndarray:
    """For each of the Record's levels, the forecast's or UNPAIRED."""
    forecast_m, observed_m = saved.fields["depth"].values, record["depth"].values
    apart_m = abs(observed_m[:, None] - forecast_m)
    levels = np.where(apart_m.min(1) <= _SAME_LEVEL_M, apart_m.argmin(1), UNPAIRED)
    top = observed_m.argmin()
    has_no_depth = [0] in (forecast_m.tolist(), observed_m.tolist())
    is_shallow = max(forecast_m.min(), observed_m[top]) <= _SURFACE_M
    if (levels == UNPAIRED).all() and has_no_depth and is_shallow:
        levels[top] = forecast_m.argmin()
    if (levels == UNPAIRED).all():
        raise InputError(
            f"{saved.label}: expected levels of {label(record)} ({_listed(observed_m)} m), found "
            f"{_listed(forecast_m)} m. Interpolate the forecast to those levels first."
        )
    return levels


def paired_places(saved: SavedForecast, record: xr.Dataset) -> np.ndarray:
    """For each of the Record's places, the forecast's or UNPAIRED: by name, then by position."""
    theirs, ours = _places(saved.fields), _places(record)
    places = np.full(len(ours), UNPAIRED)
    both = set(theirs) & set(ours)
    if "station" in both:
        for spelt in (str, station_key):
            names = theirs["station"].map(spelt).drop_duplicates(keep=False)
            names = names.drop(places, errors="ignore")
            own = ours["station"].map(spelt)[places == UNPAIRED].drop_duplicates(keep=False)
            found = own.map(pd.Series(names.index, names.to_numpy())).dropna()
            places[found.index] = found
    if {"lon", "lat"} <= both:
        is_grid = 2 in (len(place_dims(record)), len(place_dims(saved.fields)))
        places = _by_position(places, theirs, ours, _SAME_CELL_KM if is_grid else _SAME_STATION_KM)
    elif len(theirs) == len(ours) == 1 and "station" not in both:
        places[0] = 0
    elif not both and _have_same_axes(saved.fields, record):
        places = np.arange(len(ours))
    if (places == UNPAIRED).all():
        raise InputError(
            f"{saved.label}: expected places of {label(record)} ({_described(ours)}), found "
            f"{_described(theirs)}. Interpolate the forecast to those places first, or give the "
            "observations that it was made for."
        )
    return places


def _places(record: xr.Dataset) -> pd.DataFrame:
    """A row for each place, with what it has of a name and a position."""
    sizes = {str(dim): record.sizes[dim] for dim in place_dims(record)}
    table = pd.DataFrame(index=range(math.prod(sizes.values())))
    for name in ("station", "lon", "lat"):
        if name in record.coords and "time" not in record[name].dims:
            table[name] = record[name].variable.set_dims(sizes).values.ravel()
    if "station" in table:
        table["station"] = [" ".join(str(name).split()) for name in table["station"]]
    return table.dropna(axis=1, how="all")


def _by_position(
    places: np.ndarray, theirs: pd.DataFrame, ours: pd.DataFrame, within_km: float
) -> np.ndarray:
    """Parts namesakes that lie far apart, and pairs the rest that are each other's nearest."""
    from scipy.spatial import KDTree

    theirs_km, ours_km = (
        position_km(each["lon"].to_numpy(float), each["lat"].to_numpy(float))
        for each in (theirs, ours)
    )
    apart_km = np.linalg.norm(ours_km - theirs_km[places], axis=1)
    places = np.where(apart_km > _NAMESAKE_KM, UNPAIRED, places)
    free = np.setdiff1d(np.flatnonzero(np.isfinite(theirs_km).all(1)), places)
    unpaired = np.flatnonzero(np.isfinite(ours_km).all(1) & (places == UNPAIRED))
    if len(free) and len(unpaired):
        apart_km, nearest = KDTree(theirs_km[free]).query(ours_km[unpaired])
        _apart_km, back = KDTree(ours_km[unpaired]).query(theirs_km[free])
        is_pair = (apart_km <= within_km) & (back[nearest] == np.arange(len(unpaired)))
        places[unpaired[is_pair]] = free[nearest[is_pair]]
    return places


def _have_same_axes(fields: xr.Dataset, record: xr.Dataset) -> bool:
    dims = place_dims(record)
    return place_dims(fields) == dims and all(
        np.array_equal(fields[dim], record[dim]) for dim in dims
    )


def _described(places: pd.DataFrame) -> str:
    if {"lon", "lat"} <= set(places):
        first = f"longitudes {_listed(places['lon'].unique())}"
        return f"{first} and latitudes {_listed(places['lat'].unique())}"
    if "station" in places:
        return f"stations {_listed(places['station'].to_numpy())}"
    return f"{len(places):,} with no name or position"


def _listed(values: np.ndarray) -> str:
    shown = [value if isinstance(value, str) else f"{value:.6g}" for value in values[:4]]
    return ", ".join([*shown, "..."] if len(values) > len(shown) else shown)
