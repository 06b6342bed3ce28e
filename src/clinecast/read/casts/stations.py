"""Tells which station each cast belongs to: by name, by position, or by the table that holds it."""

import numpy as np
import pandas as pd

from clinecast.read.casts.binning import SHORT_SPAN
from clinecast.read.casts.samples import Casts
from clinecast.record import month_numbers, station_key
from clinecast.track import distance_km, position_km

SAME_STATION_KM = 2.0
"""Casts with no station name that lie this close to a station's first cast belong to it."""
OFF_STATION_KM = 50.0


def name_after_tables(casts: Casts) -> None:
    """Sheets or files with no station or position, that run side by side, are a station each.

    Those that follow one another, or take turns by season, are one station's.
    """
    rows = casts.rows
    placed = rows["lat"].notna() | (rows["station"] != "") | (rows["platform"] != "")
    if placed.any() or rows["time"].isna().any():
        return
    times = rows.groupby("table")["time"]
    tables_in_month = rows["table"].groupby(month_numbers(rows["time"])).nunique()
    if (times.max() - times.min()).median() > SHORT_SPAN and tables_in_month.median() > 1:
        casts.rows = rows.assign(station=rows["table"])
        casts.notes.append("Named the stations after their sheets or files.")


def find_stations(heads: pd.DataFrame, notes: list[str]) -> np.ndarray | None:
    """Each cast's station, empty for one to leave out; None if the casts are not at stations."""
    placed = heads[["lat", "lon"]].notna().all(axis=1).to_numpy()
    span = heads["time"].max() - heads["time"].min()
    for label in ("station", "platform"):
        names = _one_spelling(heads[label])
        if (names != "").mean() <= (0.5 if placed.any() else 0):
            continue
        home = home_positions(heads.assign(station=names)).loc[names]
        away = distance_km(*(t[n].to_numpy() for t in (heads, home) for n in ("lon", "lat")))
        astray = away > OFF_STATION_KM
        # Cruises number their stations afresh, and then the names say nothing about place.
        once_each = span > SHORT_SPAN and len(set(names)) > 0.8 * len(names) and placed.any()
        wandering = label == "platform" and (away > SAME_STATION_KM).mean() > 0.5
        if astray.mean() > 0.2 or once_each or wandering:
            continue
        if count := int((astray | (names == "")).sum()):
            notes.append(
                f"Dropped {count:,} casts with no station, or over {OFF_STATION_KM:g} km from it."
            )
        return np.where(astray, "", names)
    if not placed.any():
        if len(heads) > 1:
            notes.append(
                "Took all casts as one station, since none has a name or a position. If a column "
                "names them, give it with --name station=NAME."
            )
        return np.full(len(heads), "1", object)
    names = np.full(len(heads), "", object)
    names[placed] = _by_position(heads[placed])
    visits = heads["time"][placed].groupby(names[placed])
    lasting = visits.transform("max") - visits.transform("min") >= span / 3
    if pd.notna(span) and lasting.mean() < 0.5:
        return None
    if len(heads) > 1:
        notes.append("Named the stations after their positions.")
    if not placed.all():
        notes.append(f"Dropped {(~placed).sum():,} casts with no position.")
    return names


def _one_spelling(names: pd.Series) -> np.ndarray:
    """Each station spelt as it first was."""
    return names.groupby(names.astype(str).map(station_key)).transform("first").to_numpy(object)


def home_positions(heads: pd.DataFrame) -> pd.DataFrame:
    """Each station's position: the middle one of its first five, which no later cast can move."""
    first = heads.dropna(subset=["lat", "lon"]).sort_values("time", kind="stable")
    home = first.groupby("station").head(5).groupby("station")[["lat", "lon"]]
    return home.quantile(0.5, interpolation="lower").reindex(heads["station"].unique())


def _by_position(heads: pd.DataFrame) -> np.ndarray:
    from scipy.spatial import KDTree

    order = np.argsort(heads["time"].to_numpy(), kind="stable")
    codes, places = pd.factorize((heads["lon"] + 1j * heads["lat"]).to_numpy()[order])
    points = position_km(places.real, places.imag)
    # Positions typed from a station list repeat exactly, and may then be closer than a ship's fix.
    early = np.bincount(codes[:200])
    radius_km = 0.05 if early[early > 2].sum() > 0.9 * early.sum() else SAME_STATION_KM
    tree, centre = KDTree(points), np.full(len(points), -1)
    for index, point in enumerate(points):
        if centre[index] < 0:
            near = np.array(tree.query_ball_point(point, radius_km))
            centre[near[centre[near] < 0]] = index
    labels = np.array([_place_name(place.imag, place.real) for place in places], object)
    names = np.empty(len(heads), object)
    names[order] = labels[centre[codes]]
    return names


def _place_name(lat_deg: float, lon_deg: float) -> str:
    return f"{abs(lat_deg):.4f}{'NS'[int(lat_deg < 0)]} {abs(lon_deg):.4f}{'EW'[int(lon_deg < 0)]}"
