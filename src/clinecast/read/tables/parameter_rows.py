"""Tables with a row for each parameter of a sample, as agencies' databases export them."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError
from clinecast.core.record import MEASURED
from clinecast.read.casts.samples import LABELS, Casts
from clinecast.read.tables.column_roles import TIME_ROLES, role_of
from clinecast.read.tables.typed_cells import Table
from clinecast.read.vocabulary.titles import column_meaning
from clinecast.read.vocabulary.words import WORDS, all_words, words_of

_WORDS = WORDS["parameter_rows"]
_ALLOWED = all_words(_WORDS) | set(WORDS["neutral"])
_ALIKE_RANKS = 1
_MOST_PARAMETERS = 5000
_INSTRUMENT = re.compile(r"(?i)receiver|logger|instrument|serial|device")
_YES = ("y", "yes", "true", "1")


def has_parameter_rows(titles: Sequence[str]) -> bool:
    """Whether the titles allow it. Only the cells can tell."""
    return len(titles) > 2 and bool(_titled(titles, "value"))


def _titled(titles: Sequence[str], part: str) -> list[int]:
    """The columns whose titles name a `part`: parameter, value or unit."""
    found = [
        position
        for position, words in enumerate(set(words_of(title)) for title in titles)
        if words <= _ALLOWED and words.intersection(_WORDS[part])
        if part == "unit" or not words.intersection(_WORDS["unit"])
    ]
    # "Data" is also Italian and Portuguese for a date.
    return _titled(titles, "value_if_no_other") if part == "value" and not found else found


def _temperature_rows(table: Table, position: int) -> np.ndarray:
    """Where a column's cell names water temperature. Under most titles, T is as likely "true"."""
    shortest = 1 if _titled([table.titles[position]], "parameter") else 3

    def names_it(text: str) -> bool:
        found = column_meaning(text) if len(text) >= shortest else None
        return bool(found and found.sure and found.role == "temperature")

    codes, texts = table.spellings(position)
    few = len(texts) <= _MOST_PARAMETERS
    return np.asarray(np.array([few and names_it(text) for text in texts], bool)[codes])


def _value_column(table: Table, cells: pd.DataFrame) -> int | None:
    """The one that has numbers in `cells`, which are the rows of temperature."""
    counts = {k: cells[k].str.match(r"\W?\d").sum() for k in _titled(table.titles, "value")}
    first, *rivals = (k for k, count in counts.items() if count == max(counts.values()))
    if not counts[first]:
        return None
    if differing := [k for k in rivals if not cells[k].equals(cells[first])]:
        raise InputError(
            f"{table.name}: expected one column of values, found {table.titles[first]!r} and "
            f"{table.titles[differing[0]]!r}. Delete or rename the one that is not wanted."
        )
    return first


def _flags(table: Table, cells: pd.DataFrame) -> dict[int, pd.Series]:
    """The columns that judge a row's value, as flags."""
    flags = {}
    for position, title in enumerate(table.titles):
        found, words = column_meaning(title), words_of(title)
        if found and found.is_flag:
            if set(found.flag_of.split()) <= _ALLOWED:
                flags[position] = cells[position]
        elif "rejected" in words or "status" in words:
            rejected = (
                cells[position].str.lower().isin(_YES if "rejected" in words else ["rejected"])
            )
            flags[position] = rejected.map({True: "rejected", False: ""})
    return flags


def _title(key: Sequence[object]) -> str:
    parameter, unit, *_ = key
    return f"{parameter} [{unit}]" if unit else str(parameter)


def _depths(table: Table, cells: pd.DataFrame, readings: pd.Series, rows: pd.Index) -> pd.Series:
    """For each of `rows`, the depth that was read with it, or else its instrument's next one."""
    roles = {k: role_of(title, {}) for k, title in enumerate(table.titles)}
    sample = [k for k, role in roles.items() if role in (*TIME_ROLES, *LABELS)]

    def keys(index: pd.Index) -> pd.MultiIndex:
        of_rows = cells.loc[index, sample]
        return pd.MultiIndex.from_frame(of_rows.assign(turn=of_rows.groupby(sample).cumcount()))

    if sample:
        together = readings.set_axis(keys(readings.index)).reindex(keys(rows)).set_axis(rows)
        if together.count() > len(rows) / 2:
            return together.fillna("")
    # A logger reads its sensors in turn.
    labels = [
        k for k, role in roles.items() if role in LABELS or _INSTRUMENT.search(table.titles[k])
    ]
    by_logger = [cells[k] for k in labels] or [pd.Series(0, cells.index)]
    following = readings.reindex(cells.index).groupby(by_logger).bfill()
    return following.groupby(by_logger).ffill().loc[rows].fillna("")


def read_parameter_rows(table: Table, read: Callable[[pd.DataFrame], Casts]) -> list[Casts]:
    """Each parameter's rows are `read` as a table of their own, with their unit and flags.

    Nothing is read if no parameter is a water temperature.
    """
    positions = range(len(table.titles))
    naming = [_temperature_rows(table, k) for k in positions]
    titled = _titled(table.titles, "parameter")
    parameter = max(positions, key=lambda k: (k in titled and naming[k].any(), naming[k].sum()))
    cells = pd.DataFrame({k: table.text(k) for k in positions})
    if (
        not naming[parameter].any()
        or (value := _value_column(table, cells[naming[parameter]])) is None
    ):
        return []
    unit = min(_titled(table.titles, "unit"), key=lambda k: abs(k - value - 0.5), default=None)
    units = cells[unit] if unit is not None else pd.Series("", cells.index)
    # Agencies that share a database give their depths in different units.
    depth_units = [cells[k] for k in positions if {"depth", "unit"} <= {*words_of(table.titles[k])}]
    groups = cells.groupby([cells[parameter], units, *depth_units], sort=False)
    found = {key: column_meaning(str(key[0]), str(key[1])) for key, _ in groups}
    sure = {key: one for key, one in found.items() if one and one.sure and one.role in MEASURED}
    if not any(one.role == "temperature" for one in sure.values()):
        return []
    flags = _flags(table, cells)
    others = [k for k in positions if k not in (parameter, value, unit, *flags)]
    # Of CTD and bottle, say, only the better is read, as it would be among columns.
    best = {
        role: max((one.rank for one in sure.values() if one.role == role), default=0)
        for role in MEASURED
    }
    has_depths = {"depth", "pressure"} & {role_of(table.titles[k], {}) for k in others}
    depth_keys = [
        key
        for key, one in found.items()
        if one and one.sure and (one.role, one.kind) == ("depth", "")
    ]
    parts = []
    for key, one in sure.items():
        if one.rank < best[one.role] - _ALIKE_RANKS:
            continue
        rows = groups.get_group(key)
        frame = rows[others].set_axis([table.titles[k] for k in others], axis="columns")
        if len(depth_keys) == 1 and not has_depths:
            readings = groups.get_group(depth_keys[0])[value]
            frame[_title(depth_keys[0])] = _depths(table, cells, readings, rows.index)
        if one.role == "salinity":
            frame["Temperature [degC]"] = ""
        frame[_title(key)] = rows[value]
        for position, flag in flags.items():
            title = table.titles[position]
            stated = column_meaning(title)
            is_bare = stated and stated.is_flag and not stated.flag_of
            frame.insert(frame.shape[1], title if is_bare else "flag", flag, allow_duplicates=True)
        casts = read(frame)
        if one.role == "salinity":
            casts.rows["table"] += " (salinity)"  # As a table apart, it is joined to the other.
        parts.append(casts)
    return parts
