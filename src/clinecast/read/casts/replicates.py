"""Rows that share a station, a time and a depth: copies, replicates, or different water."""

import numpy as np
import pandas as pd

from clinecast.core.dates import HOUR_S
from clinecast.core.errors import InputError
from clinecast.core.months import DAY
from clinecast.core.record import MEASURED
from clinecast.read.casts.numbering import numbered, seconds
from clinecast.read.casts.samples import OTHER, Casts, other_columns, station_or_cast

_REPROCESSED = 0.03
"""In degC or in salinity: how far two archives' versions of one sample lie apart."""
_COPIED_SHARE = 0.8
_DIFFERENT_WATER_DEGC = 2.0
_FEWEST_DEPTHS = 3
_SHARE_OF_REPEATED, _SHARE_OF_ALL = 1 / 3, 0.05
_NEARLY_ALWAYS = 0.8
_SURVEYED_DEGC_PER_HOUR, _LOGGED_DEGC_PER_HOUR = 0.25, 1.5
"""What sun and tide may do to a whole cast, and to a logger in the shallows."""
_SUNLIT_M, _STEADY_DEGC = 5.0, 0.5
"""From this depth down, a day's sun warms the water by less than this."""
_FEWEST_DAYS = 12
_HOURS_OF_WARMING = 12
_ADD_A_COLUMN = (
    "Add a column that names each row's station or, if they are repeats at one place, one that "
    "numbers them, and give it as `names={'cast': 'COLUMN'}`."
)
SURE_ERRORS = 4
"""Standard errors by which one place's water must differ from another's."""


def drop_duplicate_casts(casts: Casts) -> None:
    """Keep the fullest version of a cast that is filed again, as under another cruise number."""
    rows = casts.rows.reset_index(drop=True)
    titles = other_columns(rows)
    if not titles or rows["time"].isna().any():
        return
    rows["sample"] = numbered(rows, "station", "cast", "time", "depth")
    if rows["sample"].is_unique:
        return
    rows["filed"] = numbered(rows, *titles)
    rows["size"] = rows.groupby("number")["temperature"].transform("count")
    rows["copy"] = False
    left = rows.sort_values("size", ascending=False, kind="stable")
    # Each round sets the casts of a stamp against the fullest that is left.
    while len(left := left[left.duplicated("sample", keep=False)]):
        is_kept = left["number"] == left.groupby(["station", "time"])["number"].transform("first")
        kept = left[is_kept].drop_duplicates("sample").set_index("sample")
        left = left[~is_kept]
        beside = kept.reindex(left["sample"]).set_axis(left.index)
        apart = (left[list(MEASURED)] - beside[list(MEASURED)]).abs()
        agrees = apart["temperature"].notna() & (apart.max(axis=1) <= _REPROCESSED)
        agreeing = (agrees & (left["filed"] != beside["filed"])).groupby(left["number"])
        is_copy = agreeing.transform("sum") >= np.maximum(
            _FEWEST_DEPTHS, _COPIED_SHARE * left["size"]
        )
        rows["copy"] |= rows["number"].isin(left["number"][is_copy])
        left = left[~is_copy]
        if not is_copy.any():
            break
    casts.drop(rows["copy"].to_numpy(), "that repeat a cast filed under another label")


def check_replicates(rows: pd.DataFrame, kept_apart: list[str], name: str) -> None:
    """Refuse to average rows of one time and depth that regularly hold different water.

    Rows that differ in a column of `kept_apart` are not averaged, or are so at the user's word.
    """
    rows = rows.dropna(subset="temperature")
    sample = ["time", "depth", *kept_apart]
    apart_degc = _apart_degc(rows, "station", *sample)
    if not _regularly_differ(apart_degc):
        return
    # A column that changes from row to row is a measurement, or a count.
    titles = [t for t in other_columns(rows) if rows[t].nunique() <= len(rows) / 2]
    titles.sort(key=lambda title: rows[title].nunique())
    unnumbered = [column for column in sample if column != "number"]
    telling = [t for t in titles if not _regularly_differ(_apart_degc(rows, t, *unnumbered))]
    found = (
        f"{name}: expected one temperature for a place, time and depth, found "
        f"{(apart_degc > _DIFFERENT_WATER_DEGC).sum():,} that have several, typically "
        f"{apart_degc[apart_degc > _DIFFERENT_WATER_DEGC].median():.1f} degC apart"
    )
    if not telling:
        raise InputError(f"{found}. {_ADD_A_COLUMN}")
    title = telling[0].removeprefix(OTHER)
    raise InputError(f"{found}, which {title!r} tells apart.", choices=station_or_cast(title))


def check_same_days(rows: pd.DataFrame, logged: bool, name: str) -> None:
    """Refuse to average visits of one day that nearly always differ by more than a day's cycle."""
    rows = rows.dropna(subset="temperature").sort_values("time", kind="stable")
    dates = rows["time"].to_numpy().astype("datetime64[D]")
    # A survey may reach its second place on the next day.
    outing = dates if logged else np.cumsum(np.diff(dates, prepend=dates[:1]) > DAY)
    day = numbered(rows, "station", "depth", outing)
    hours = pd.Series(seconds(rows), rows.index).groupby(day).diff() / HOUR_S
    leap_degc = rows["temperature"].groupby(day).diff().abs().where(hours > 0)
    cycle_degc = hours.clip(upper=_HOURS_OF_WARMING) * (
        _LOGGED_DEGC_PER_HOUR if logged else _SURVEYED_DEGC_PER_HOUR
    )
    beyond_degc = (leap_degc - cycle_degc).groupby(day).median()
    mostly = (beyond_degc > _DIFFERENT_WATER_DEGC).sum() >= _NEARLY_ALWAYS * beyond_degc.count()
    if (mostly and _regularly_differ(beyond_degc)) or _differ_at_depth(rows, day, hours):
        raise InputError(
            f"{name}: expected one place, found samples of the same days and depths, or a day "
            f"apart, that are typically {leap_degc.median():.1f} degC apart. {_ADD_A_COLUMN}"
        )


def _differ_at_depth(rows: pd.DataFrame, day: np.ndarray, hours: pd.Series) -> bool:
    """Whether a day's later visit is steadily warmer or colder, too deep for a daily cycle.

    Tides do not keep to the clock. A record that runs evenly round it is one logger's.
    """
    pauses = rows.groupby("depth")["time"].diff().dropna()
    if (pauses == pauses.median()).mean() > _NEARLY_ALWAYS:
        return False
    turn = rows.groupby(day).cumcount()
    change_degc = rows["temperature"].groupby(day).diff()
    change_degc = change_degc.where((hours > 0) & (rows["depth"] >= _SUNLIT_M))
    found = change_degc.groupby([rows["depth"].round(), turn]).agg(["mean", "sem", "count"]).abs()
    is_sure = (found["count"] >= _FEWEST_DAYS) & (found["mean"] > SURE_ERRORS * found["sem"])
    return bool((is_sure & (found["mean"] > _STEADY_DEGC)).sum() > (found["count"] > 0).sum() / 2)


def _apart_degc(rows: pd.DataFrame, *columns: str) -> pd.Series:
    """For each group of rows, how far two of them typically differ; NaN for a lone row."""
    return rows["temperature"].groupby(numbered(rows, *columns)).std() * 2**0.5


def _regularly_differ(apart_degc: pd.Series) -> bool:
    usual = max(_SHARE_OF_REPEATED * apart_degc.count(), _SHARE_OF_ALL * len(apart_degc))
    return bool((apart_degc > _DIFFERENT_WATER_DEGC).sum() >= max(_FEWEST_DEPTHS, usual))
