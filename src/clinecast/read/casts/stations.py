"""Tells which station each cast belongs to: by name, by position, or by the table that holds it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from clinecast.core.dates import YEAR
from clinecast.core.record import station_key
from clinecast.core.track import distance_km
from clinecast.read.casts.binning import SHORT_SPAN
from clinecast.read.casts.file_stations import short_names
from clinecast.read.casts.nearby import OFF_STATION_KM, SAME_STATION_KM, sites_by_position
from clinecast.read.casts.samples import Casts

_FEWEST_SECTION_STATIONS = 12
"""With more, a Record of a cast a station would be nearly all gaps."""
_FEWEST_SITES_ON_A_ROUTE, _FIXES_FOR_EACH_SITE = 5, 3
_LONGEST_LOGGING_PAUSE = pd.Timedelta(hours=1)
_ON_TIME_SHARE = 0.8


class Stations(NamedTuple):
    names: np.ndarray
    """Of each cast; empty for one to leave out."""
    placed_by: str
    """"name", "position", or nothing if the casts have neither."""


def find_stations(heads: pd.DataFrame, casts: Casts) -> Stations | None:
    """None if the casts are not at stations, but along the way of a moving platform."""
    placed = heads[["lat", "lon"]].notna().all(axis=1).to_numpy()
    span = heads["time"].max() - heads["time"].min()
    # Archives also call a ship's yearly surveys a trajectory.
    has_moved = len(heads[placed].drop_duplicates(["lat", "lon"])) > 1
    if (
        casts.feature.startswith("trajectory")
        and has_moved
        and span <= YEAR
        and (heads["station"] == "").all()
    ):
        return None
    for label in ("station", "platform"):
        names = _one_spelling(heads[label])
        if (names != "").mean() <= (0.5 if placed.any() else 0):
            continue
        home = home_positions(heads.assign(station=names)).loc[names]
        away = distance_km(*(t[n].to_numpy() for t in (heads, home) for n in ("lon", "lat")))
        astray = away > OFF_STATION_KM
        # Cruises number their stations afresh, and then the names say nothing about place.
        once_each = len(set(names)) > 0.8 * len(names) and placed.any()
        wandering = label == "platform" and (away > SAME_STATION_KM).mean() > 0.2
        if astray.mean() > 0.2 or (once_each and span > SHORT_SPAN) or wandering:
            continue
        if once_each and min(len(set(names)), heads["time"].nunique()) > _FEWEST_SECTION_STATIONS:
            return None
        if span <= SHORT_SPAN and (astray & (names != "")).any():
            continue
        if count := int((astray | (names == "")).sum()):
            casts.notes.append(
                f"Dropped {count:,} casts with no station, or over {OFF_STATION_KM:g} km from it."
            )
        return Stations(np.where(astray, "", names), "name")
    if not placed.any():
        return Stations(_unplaced(heads), "")
    names = np.full(len(heads), "", object)
    names[placed] = sites_by_position(heads[placed])
    if pd.notna(span) and (
        _moves_on(heads["time"][placed], names[placed])
        or _is_under_way(heads[placed].assign(site=names[placed]))
    ):
        return None
    pairs = set(zip(names[placed], heads["table"][placed], strict=True))
    sites, tables = {site for site, _ in pairs}, {table for _, table in pairs} - {""}
    if 1 < len(sites) == len(tables) == len(pairs) and span > SHORT_SPAN:
        names[placed] = heads["table"][placed].map(short_names(tables))
        casts.notes.append("Named the stations after their sheets or files.")
    elif len(sites) > 1:
        casts.notes.append("Named the stations after their positions.")
    if not placed.all():
        casts.notes.append(f"Dropped {(~placed).sum():,} casts with no position.")
    return Stations(names, "position")


def _unplaced(heads: pd.DataFrame) -> np.ndarray:
    """Dated casts are one station's until a column shows otherwise; undated ones never are."""
    if heads["time"].isna().all():
        for labels in (heads["table"].map(short_names(set(heads["table"]))), heads["cast"]):
            if labels.nunique() > 1:
                return labels.replace("", "1").to_numpy(object)
    return np.full(len(heads), "1", object)


def _moves_on(times: pd.Series, sites: np.ndarray) -> bool:
    """Whether most places are soon left for good, or the platform never returns to any."""
    visits = times.groupby(sites)
    lasting = visits.transform("max") - visits.transform("min") >= (times.max() - times.min()) / 3
    in_turn = sites[np.argsort(times.to_numpy(), kind="stable")]
    moves = (in_turn[1:] != in_turn[:-1]).sum()
    goes_on = moves == len(set(sites)) - 1 > 1 and times.is_unique
    return bool(lasting.mean() < 0.5 or (goes_on and times.max() - times.min() <= YEAR))


def _is_under_way(heads: pd.DataFrame) -> bool:
    """Whether it logs by the clock while it passes from place to place, as a ferry does."""
    heads = heads.sort_values("time", kind="stable")
    pauses, sites = heads["time"].diff(), heads["site"].nunique()
    usual = pauses.median()
    if sites < _FEWEST_SITES_ON_A_ROUTE or not pd.Timedelta(0) < usual <= _LONGEST_LOGGING_PAUSE:
        return False
    on_time = (pauses - usual).abs() <= usual / 10
    passed_on = on_time & (heads["site"] != heads["site"].shift())
    # Stations that are served in turn keep their positions.
    wanders = len(heads.drop_duplicates(["lat", "lon"])) > _FIXES_FOR_EACH_SITE * sites
    return bool(on_time.mean() > _ON_TIME_SHARE and passed_on.sum() >= sites and wanders)


def _one_spelling(names: pd.Series) -> np.ndarray:
    """Each station spelt as it first was."""
    return names.groupby(names.astype(str).map(station_key)).transform("first").to_numpy(object)


def home_positions(heads: pd.DataFrame) -> pd.DataFrame:
    """Each station's position: the middle one of its first five, which no later cast can move."""
    first = heads.dropna(subset=["lat", "lon"]).sort_values("time", kind="stable")
    home = first.groupby("station").head(5).groupby("station")[["lat", "lon"]]
    return home.quantile(0.5, interpolation="lower").reindex(heads["station"].unique())
