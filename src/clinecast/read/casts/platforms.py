"""Groups samples into casts, and tells fixed stations (a Record) from a moving platform."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.errors import InputError
from clinecast.read.casts.binning import bin_casts
from clinecast.read.casts.samples import LABELS, MEASURED, Casts
from clinecast.read.casts.stations import find_stations, home_positions, name_after_tables
from clinecast.read.casts.stray_dates import find_strays
from clinecast.read.cut import within_period
from clinecast.read.grids.axes import DEEPEST_M
from clinecast.read.options import Options
from clinecast.read.vocabulary import units
from clinecast.record import with_note
from clinecast.track import make_track, track_from_samples

_LONGEST_CAST = np.timedelta64(6, "h")
_BETWEEN_CASTS = np.timedelta64(15, "m")


def shape_casts(casts: Casts, options: Options, name: str, moving: bool) -> xr.Dataset:
    """A Record of fixed stations or a Track. `moving` insists on a Track."""
    _keep_usable(casts, options, name, moving)
    rows = casts.rows.assign(number=_cast_numbers(casts.rows))
    heads = rows.groupby("number")[[*LABELS, "time", "lat", "lon", "floor"]].first()
    visits = heads["station"][heads["station"] != ""].value_counts()
    if moving and len(visits) > 1 and visits.median() > 3:
        raise not_one_platform(name, len(visits))
    stations = None if moving or casts.drifting else find_stations(heads, casts.notes)
    if stations is None:
        dataset = _track(rows, heads, casts.kind, name)
    else:
        heads = heads.assign(station=stations)[stations != ""]
        casts.rows = rows[rows["number"].isin(heads.index)]
        dataset = bin_casts(casts, heads, home_positions(heads), options, name)
    dataset.attrs = casts.attrs | dataset.attrs
    return with_note(dataset, *casts.notes)


def not_one_platform(name: str, places: int) -> InputError:
    return InputError(
        f"{name}: expected the casts of one moving platform, found {places:,} fixed places. "
        "Give a buoy's or a float's casts; fixed places suit `forecast` and `layers`."
    )


def _keep_usable(casts: Casts, options: Options, name: str, moving: bool) -> None:
    casts.rows = casts.rows[casts.rows[list(MEASURED)].notna().any(axis=1)]
    casts.drop(~casts.rows["depth"].between(-0.5, DEEPEST_M), "with no depth in the water")
    if casts.rows["time"].notna().any():
        casts.drop(casts.rows["time"].isna(), "with no date")
    # A drifter's clock is judged along its track instead.
    if not (moving or casts.drifting):
        times = casts.rows["time"].to_numpy()
        casts.rows = casts.rows[~find_strays(times, options, name, casts.notes)]
    name_after_tables(casts)
    casts.drop(casts.rows.drop(columns="table").duplicated(), "that repeat another")
    if not casts.rows["temperature"].notna().any():
        raise InputError(
            f"{name}: expected temperatures with a depth, found no such rows. Check the file."
        )
    if options.period and casts.rows["time"].notna().any():
        rows = within_period(casts.rows["time"].to_numpy(), options.period, name)
        casts.rows = casts.rows.iloc[rows]


def _cast_numbers(rows: pd.DataFrame) -> np.ndarray:
    """A number for each row's cast, in order of first appearance."""

    def numbered(*columns: str | np.ndarray) -> np.ndarray:
        return rows.groupby(list(columns), sort=False, dropna=False).ngroup().to_numpy()

    at_one_time = numbered(*LABELS, "time", "lat", "lon")
    has_ids = (rows["cast"] != "").all()
    if not has_ids and np.median(np.bincount(at_one_time)) > 1:
        return at_one_time
    # Each sample has its own time and position, so a cast is a short run of them.
    owner, times = numbered(*LABELS), rows["time"].to_numpy()
    order = np.lexsort((times, owner))
    pause = np.diff(times[order]) > (_LONGEST_CAST if has_ids else _BETWEEN_CASTS)
    run = np.empty(len(rows), np.intp)
    run[order] = np.append(0, np.cumsum(pause | (np.diff(owner[order]) != 0)))
    by_run = rows.groupby(run)
    span = by_run["time"].transform("max") - by_run["time"].transform("min")
    drift = by_run["lat"].transform("max") - by_run["lat"].transform("min")
    is_cast = ~((span > _LONGEST_CAST) | (drift > 0.1)).to_numpy()
    return numbered(np.where(is_cast, run, -1 - at_one_time))


def _track(rows: pd.DataFrame, heads: pd.DataFrame, kind: str, name: str) -> xr.Dataset:
    if heads["time"].isna().any():
        raise InputError(f"{name}: expected a date for each cast, found none. Add a time column.")
    derived = units.pressure_from_depth(rows["depth"].to_numpy(), rows["lat"].to_numpy())
    pressure_dbar = rows["pressure"].fillna(pd.Series(derived, rows.index)).to_numpy()
    values = {role: rows[role].to_numpy() for role in MEASURED if rows[role].notna().any()}
    if kind != "in_situ":
        values["temperature"] = _in_situ(rows, pressure_dbar, kind)
    ids = pd.to_numeric(heads["cast"], errors="coerce")
    numbered = ids.is_unique and (ids % 1 == 0).all() and ids.abs().max() < 2**31
    casts: dict[str, Any] = {
        "time": heads["time"].to_numpy(),
        "lon_deg": heads["lon"].to_numpy(),
        "lat_deg": heads["lat"].to_numpy(),
        "profile": ids.to_numpy(int) if numbered else None,
    }
    if len(heads) == 1:
        levels = pd.DataFrame(values).groupby(pressure_dbar.round(3)).mean()
        values = {role: levels[role].to_numpy()[np.newaxis] for role in values}
        track = make_track(**casts, pressure_dbar=levels.index.to_numpy(), values=values)
    else:
        cast = rows["number"].to_numpy()
        track = track_from_samples(**casts, cast=cast, pressure_dbar=pressure_dbar, values=values)
    if not numbered:
        track = track.assign_coords(profile=track.profile.copy(data=np.arange(len(heads)) + 1))
    platforms = heads["platform"].to_numpy(str)[np.argsort(casts["time"], kind="stable")]
    if len(set(platforms)) > 1:
        return track.assign_coords(platform=("profile", platforms))
    return track.assign_attrs(platform=str(platforms[0])) if platforms[0] else track


def _in_situ(rows: pd.DataFrame, pressure_dbar: np.ndarray, kind: str) -> np.ndarray:
    import gsw

    possible = {r: rows[r].where(rows[r].between(*units.PLAUSIBLE[r])) for r in MEASURED}
    salinity = gsw.SR_from_SP(possible["salinity"].fillna(35.0).to_numpy())
    given = possible["temperature"].to_numpy()
    conservative = gsw.CT_from_pt(salinity, given) if kind == "potential" else given
    return gsw.t_from_CT(salinity, conservative, pressure_dbar)
