"""Tells which station each cast belongs to: by name, by position, or by the table that holds it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from clinecast.core.dates import YEAR
from clinecast.core.record import station_key
from clinecast.core.track import distance_km
from clinecast.read.casts.cast_steps import SHORT_SPAN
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


def find_stations(metadata: pd.DataFrame, casts: Casts) -> Stations | None:
    """None if the casts are not at stations, but along the way of a moving platform."""
    placed = metadata[["lat", "lon"]].notna().all(axis=1).to_numpy()
    span = metadata["time"].max() - metadata["time"].min()
    # Archives also call a ship's yearly surveys a trajectory.
    has_moved = len(metadata[placed].drop_duplicates(["lat", "lon"])) > 1
    if (
        casts.feature.startswith("trajectory")
        and has_moved
        and span <= YEAR
        and (metadata["station"] == "").all()
    ):
        return None
    for label in ("station", "platform"):
        names = _one_spelling(metadata[label])
        if (names != "").mean() <= (0.5 if placed.any() else 0):
            continue
        home = home_positions(metadata.assign(station=names)).loc[names]
        away = distance_km(*(t[n].to_numpy() for t in (metadata, home) for n in ("lon", "lat")))
        astray = away > OFF_STATION_KM
        # Cruises number their stations afresh, and then the names say nothing about place.
        once_each = len(set(names)) > 0.8 * len(names) and placed.any()
        wandering = label == "platform" and (away > SAME_STATION_KM).mean() > 0.2
        if astray.mean() > 0.2 or (once_each and span > SHORT_SPAN) or wandering:
            continue
        if (
            once_each
            and min(len(set(names)), metadata["time"].nunique()) > _FEWEST_SECTION_STATIONS
        ):
            return None
        if span <= SHORT_SPAN and (astray & (names != "")).any():
            continue
        if count := int((astray | (names == "")).sum()):
            casts.notes.append(
                f"Dropped {count:,} casts with no station, or over {OFF_STATION_KM:g} km from it."
            )
        return Stations(np.where(astray, "", names), "name")
    if not placed.any():
        return Stations(_unplaced(metadata), "")
    names = np.full(len(metadata), "", object)
    names[placed] = sites_by_position(metadata[placed])
    if pd.notna(span) and (
        _moves_on(metadata["time"][placed], names[placed])
        or _is_under_way(metadata[placed].assign(site=names[placed]))
    ):
        return None
    pairs = set(zip(names[placed], metadata["table"][placed], strict=True))
    sites, tables = {site for site, _ in pairs}, {table for _, table in pairs} - {""}
    if 1 < len(sites) == len(tables) == len(pairs) and span > SHORT_SPAN:
        names[placed] = metadata["table"][placed].map(short_names(tables))
        casts.notes.append("Named the stations after their sheets or files.")
    elif len(sites) > 1:
        casts.notes.append("Named the stations after their positions.")
    if not placed.all():
        casts.notes.append(f"Dropped {(~placed).sum():,} casts with no position.")
    return Stations(names, "position")


def _unplaced(metadata: pd.DataFrame) -> np.ndarray:
    """Dated casts are one station's until a column shows otherwise; undated ones never are."""
    if metadata["time"].isna().all():
        for labels in (
            metadata["table"].map(short_names(set(metadata["table"]))),
            metadata["cast"],
        ):
            if labels.nunique() > 1:
                return labels.replace("", "1").to_numpy(object)
    return np.full(len(metadata), "1", object)


def _moves_on(times: pd.Series, sites: np.ndarray) -> bool:
    """Whether most places are soon left for good, or the platform never returns to any."""
    visits = times.groupby(sites)
    lasting = visits.transform("max") - visits.transform("min") >= (times.max() - times.min()) / 3
    in_turn = sites[np.argsort(times.to_numpy(), kind="stable")]
    moves = (in_turn[1:] != in_turn[:-1]).sum()
    goes_on = moves == len(set(sites)) - 1 > 1 and times.is_unique
    return bool(lasting.mean() < 0.5 or (goes_on and times.max() - times.min() <= YEAR))


def _is_under_way(metadata: pd.DataFrame) -> bool:
    """Whether it logs by the clock while it passes from place to place, as a ferry does."""
    metadata = metadata.sort_values("time", kind="stable")
    pauses, sites = metadata["time"].diff(), metadata["site"].nunique()
    usual = pauses.median()
    if sites < _FEWEST_SITES_ON_A_ROUTE or not pd.Timedelta(0) < usual <= _LONGEST_LOGGING_PAUSE:
        return False
    on_time = (pauses - usual).abs() <= usual / 10
    passed_on = on_time & (metadata["site"] != metadata["site"].shift())
    # Stations that are served in turn keep their positions.
    wanders = len(metadata.drop_duplicates(["lat", "lon"])) > _FIXES_FOR_EACH_SITE * sites
    return bool(on_time.mean() > _ON_TIME_SHARE and passed_on.sum() >= sites and wanders)


def _one_spelling(names: pd.Series) -> np.ndarray:
    """Each station spelt as it first was."""
    return names.groupby(names.astype(str).map(station_key)).transform("first").to_numpy(object)


def home_positions(metadata: pd.DataFrame) -> pd.DataFrame:
    """Each station's position: the middle one of its first five, which no later cast can move."""
    first = metadata.dropna(subset=["lat", "lon"]).sort_values("time", kind="stable")
    home = first.groupby("station").head(5).groupby("station")[["lat", "lon"]]
    return home.quantile(0.5, interpolation="lower").reindex(metadata["station"].unique())
