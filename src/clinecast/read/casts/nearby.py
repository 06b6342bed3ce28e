"""Groups casts that have no station name by where they were taken.

A ship never finds quite the same spot, and a station may be moved. Its fixes form one cluster,
or take over from one another; neighbouring stations form clusters apart, visited side by side.
"""

import numpy as np
import pandas as pd

from clinecast.core.dates import YEAR
from clinecast.core.track import position_km

SAME_STATION_KM = 2.0
"""Casts that lie this close to a station's first cast belong to it."""
OFF_STATION_KM = 50.0
_WIDEST_STATION_KM = 12.0
"""The circle of a deep-sea station, or the watch circle of a mooring."""
_TYPED_KM, _MARK_KM = 0.05, 0.4
_RECURRING_MONTHS = 3
_RARE_SHARE = 0.1
_FEWEST_STRAYS = 5
_XYZ = ["x", "y", "z"]


def sites_by_position(metadata: pd.DataFrame) -> np.ndarray:
    """Each cast's station, named after the position of its first cast."""
    order = np.argsort(metadata["time"].to_numpy(), kind="stable")
    metadata = metadata.iloc[order]
    fixes = pd.DataFrame(
        position_km(metadata["lon"].to_numpy(float), metadata["lat"].to_numpy(float)), columns=_XYZ
    )
    fixes["time"] = metadata["time"].to_numpy()
    fixes["month"] = metadata["time"].to_numpy().astype("datetime64[M]").astype(np.int64)
    is_long = metadata["time"].max() - metadata["time"].min() > YEAR
    fixes["site"] = _nearby(fixes, is_long)
    if is_long and fixes["site"].nunique() > 1:
        fixes["site"] = _clusters(fixes)
        fixes["site"] = _with_moved_stations(fixes)
    _, first, site = np.unique(fixes["site"], return_index=True, return_inverse=True)
    places = metadata[["lat", "lon"]].to_numpy()[first]
    names = np.empty(len(metadata), object)
    names[order] = np.array([_place_name(*place) for place in places], object)[site]
    return names


def _place_name(lat_deg: float, lon_deg: float) -> str:
    return f"{abs(lat_deg):.4f}{'NS'[int(lat_deg < 0)]} {abs(lon_deg):.4f}{'EW'[int(lon_deg < 0)]}"


def _nearby(fixes: pd.DataFrame, is_long: bool) -> np.ndarray:
    """A number for each fix, shared with those close enough to be of its station."""
    # On a single survey, nothing but their distance could show two casts to be of one station.
    if not is_long and fixes["time"].duplicated().mean() >= 0.5:
        return _within(fixes, _TYPED_KM)
    sites = _within(fixes, SAME_STATION_KM)
    # Positions typed from a list repeat, and a small boat finds its marks nearly as well. Stations
    # close together then still show apart. A mooring's daily fixes count once a month.
    counted = ~fixes.duplicated([*_XYZ, "month" if is_long else "time"]).to_numpy()
    for radius_km in (_MARK_KM, _TYPED_KM):
        marks = fixes.assign(site=_within(fixes, radius_km))
        mark = marks["site"][counted]
        off_km = _from_centre_km(marks[counted]).groupby(mark)
        is_tight = (off_km.transform("size") > 2) & (off_km.transform("median") < radius_km / 5)
        several = mark.where(is_tight).groupby(sites[counted]).nunique() > 1
        divided = several & (is_tight.groupby(sites[counted]).mean() > 0.9)
        if is_long:
            tight = marks[counted].assign(within=sites[counted])[is_tight]
            divided &= divided.index.isin(_visited_side_by_side(tight))
        sites = np.where(divided[sites], sites.max() + 1 + marks["site"], sites)
    return sites


def _visited_side_by_side(marks: pd.DataFrame) -> pd.Index:
    """The groups `within` which a mark is taken up before an earlier one is left for good."""
    periods = marks.groupby(["within", "site"])["time"].agg(["min", "max"]).sort_values("min")
    overlaps = periods["min"] <= periods["max"].groupby("within").shift()
    return periods.index[overlaps].get_level_values("within")


def _within(fixes: pd.DataFrame, radius_km: float) -> np.ndarray:
    """Each fix that has no number yet gives one to itself and to those near it."""
    points = fixes[_XYZ].drop_duplicates().to_numpy()
    # Importing SciPy would add a quarter to the forecast of one station.
    if len(points) == 1:
        return np.zeros(len(fixes), int)
    from scipy.spatial import KDTree

    tree, centre = KDTree(points), np.full(len(points), -1)
    for index, point in enumerate(points):
        if centre[index] < 0:
            near = np.array(tree.query_ball_point(point, radius_km))
            centre[near[centre[near] < 0]] = index
    return centre[fixes.groupby(_XYZ, sort=False).ngroup().to_numpy()]


def _from_centre_km(fixes: pd.DataFrame, by: str | list[pd.Series] = "site") -> pd.Series:
    offset = fixes[_XYZ] - fixes.groupby(by)[_XYZ].transform("median")
    return (offset**2).sum(axis=1) ** 0.5


def _site_summary(fixes: pd.DataFrame) -> pd.DataFrame:
    """A row a site, the most often visited first. A position counts once, however often given."""
    spots = fixes.drop_duplicates(_XYZ)
    sites = spots.groupby("site")[_XYZ].median()
    away_km = _from_centre_km(spots).groupby(spots["site"])
    sites["spread_km"], sites["radius_km"] = away_km.median(), away_km.quantile(0.9)
    sites["months"] = fixes.groupby("site")["month"].nunique()
    return sites.sort_values("months", ascending=False, kind="stable")


def _clusters(fixes: pd.DataFrame) -> pd.Series:
    """Joins recurring sites that no gap parts, unless they cover more sea than a station does."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    sites = _site_summary(fixes).query(f"months >= {_RECURRING_MONTHS}")
    points, spread_km = sites[_XYZ].to_numpy(), sites["spread_km"].to_numpy()
    one, other = KDTree(points).query_pairs(_WIDEST_STATION_KM, output_type="ndarray").T
    apart_km = np.linalg.norm(points[one] - points[other], axis=1)
    touch = apart_km < 2.2 * (spread_km[one] + spread_km[other])
    if not touch.any():
        return fixes["site"]
    links = coo_array((np.ones(touch.sum()), (one[touch], other[touch])), (len(sites),) * 2)
    cluster = (
        sites.index.to_series().groupby(connected_components(links, False)[1]).transform("first")
    )
    joined = fixes.assign(site=fixes["site"].map(cluster).fillna(fixes["site"]).astype(int))
    radius_km = _from_centre_km(joined).groupby(joined["site"]).transform("quantile", 0.9)
    in_a_day_km = _from_centre_km(joined, [joined["site"], joined["time"].dt.floor("D")])
    keeps_station = in_a_day_km.groupby(joined["site"]).transform("median") <= SAME_STATION_KM / 2
    return joined["site"].where((radius_km <= _WIDEST_STATION_KM) & keeps_station, fixes["site"])


def _with_moved_stations(fixes: pd.DataFrame) -> pd.Series:
    """Joins to each station the site that it was moved from, and then its stray fixes."""
    months = fixes.groupby("site")["month"].unique()
    sites = _site_summary(fixes)
    most = max(2 * _RECURRING_MONTHS, _RARE_SHARE * sites["months"].max())
    stations = sites[sites["months"] >= most]
    if stations.empty:
        return fixes["site"]
    points = stations[_XYZ].to_numpy()
    owner: dict[int, int] = {}
    for rank, site in enumerate(stations.index[1:], start=1):
        apart_km = np.linalg.norm(points[:rank] - points[rank], axis=1)
        nearest = stations.index[apart_km.argmin()]
        nearest = owner.get(nearest, nearest)
        first, last = np.quantile(months[nearest], [0.05, 0.95])
        meanwhile = ((months[site] >= first) & (months[site] <= last)).mean()
        # In a network, a station that opens as another closes is a new one.
        reach_km = _WIDEST_STATION_KM if len(stations) <= 3 else SAME_STATION_KM
        if apart_km.min() <= reach_km and meanwhile < 2 * _RARE_SHARE:
            owner[site] = nearest
            months[nearest] = np.union1d(months[nearest], months[site])
    fixes = fixes.assign(site=fixes["site"].replace(owner))
    rare = sites.drop(stations.index)
    stations = _site_summary(fixes).loc[stations.index.difference(list(owner))]
    points, strays = stations[_XYZ].to_numpy(), {}
    # One more site may be a station. Many, each on a visit of its own, are scatter.
    scatters = (
        len(stations) == 1 and len({months[site][0] for site in rare.index}) >= _FEWEST_STRAYS
    )
    for site, point in zip(rare.index, rare[_XYZ].to_numpy(), strict=True):
        apart_km = np.linalg.norm(points - point, axis=1)
        nearest = stations.index[apart_km.argmin()]
        reach_km = min(3 * stations["radius_km"][nearest], 1.5 * _WIDEST_STATION_KM)
        reach_km = max(reach_km, _WIDEST_STATION_KM * scatters)
        # A fix may be far out if it is the only station's only cast of the month.
        if len(stations) == 1 and not np.isin(months[site], months[nearest]).any():
            reach_km = (
                OFF_STATION_KM if len(months[site]) < _RECURRING_MONTHS else _WIDEST_STATION_KM
            )
        if apart_km.min() <= reach_km:
            strays[site] = nearest
    return fixes["site"].map(strays).fillna(fixes["site"]).astype(int)
