"""What tells a table's casts apart: stations, cast numbers, and columns of unknown titles."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError
from clinecast.read.casts.samples import LABELS, OTHER
from clinecast.read.tables.column_roles import Columns
from clinecast.read.tables.typed_cells import Table, TitledColumn

_ALSO_NAMES = ("NA", "ND", "MM")
"""Words for a missing value that are stations' names too."""
_ONE_PLACE_DEG = 0.1
_MOST_DECIMAL_LABELS = 100
_LONGEST_CODE = 3


def read_labels(table: Table, columns: Columns, heads: dict[str, Any]) -> list[TitledColumn]:
    """Adds the labels to `heads`, which has the times and positions; gives the columns read."""
    used = []
    for role in LABELS:
        # Beside stations or positions a location is often a whole bay.
        rivals = [c for c in columns.get(role, []) if c.meaning.kind != "location"]
        if not rivals and "lat" not in heads:
            rivals = [c for c in columns.get(role, []) if _names_places(table, c, columns)]
        if rivals:
            # Of a site, a station's name and its number, the one that tells the most apart.
            column = max(rivals, key=lambda c: len(set(table.text(c.position)) - {""}))
            heads[role] = table.text(column.position)
            used.append(column)
            if role == "station":
                _restore_names(table, column, heads)
    return used


def _names_places(table: Table, column: TitledColumn, columns: Columns) -> bool:
    """A location may just say "surface" or "bottom"."""
    if not (vertical := columns.get("depth") or columns.get("pressure")):
        return True
    depths = pd.to_numeric(
        pd.Series(table.text(vertical[0].position)).str.replace(",", "."), "coerce"
    )
    spans = depths.groupby(table.text(column.position)).agg(["min", "max"])
    return bool(spans["min"].max() <= spans["max"].min())


def _restore_names(table: Table, column: TitledColumn, heads: dict[str, Any]) -> None:
    """NA is a station's name if its rows have dates of their own and lie at one place."""
    codes, texts = table.spellings(column.position)
    for name in set(texts).intersection(_ALSO_NAMES):
        rows = np.array(texts, object)[codes] == name
        dated = "time" not in heads or not np.isnat(heads["time"][rows]).all()
        spreads = [
            np.nan_to_num(pd.Series(heads[r][rows]).std()) for r in {"lat", "lon"} & {*heads}
        ]
        if dated and max(spreads, default=0) < _ONE_PLACE_DEG:
            heads["station"][rows] = name


def other_labels(table: Table, read: Collection[int]) -> dict[str, np.ndarray]:
    """The unread columns that hold text, whole numbers, or a few decimals that come back."""
    others = {}
    for position, title in enumerate(table.titles):
        if position in read or not (texts := table.sample(position)):
            continue
        most = min(_MOST_DECIMAL_LABELS, len(table) / 2)
        if _has_decimals(texts) and (len(texts) > most or len(set(table.text(position))) > most):
            continue
        labels = table.text(position)
        # Among codes such as SA, NA is one more.
        if all(len(text) <= _LONGEST_CODE and text[0].isupper() for text in texts):
            codes, spellings = table.spellings(position)
            written = np.array(spellings, object)[codes]
            labels = np.where(np.isin(written, _ALSO_NAMES), written, labels)
        others[f"{OTHER}{title or position + 1}"] = labels
    return others


def _has_decimals(texts: Collection[str]) -> bool:
    return any(re.fullmatch(r"[-+]?\d*[.,]\d*[1-9]\d*(e.*)?", text) for text in texts)


def fill_down(
    heads: dict[str, Any], deeper: np.ndarray, sheet: np.ndarray, undated: np.ndarray
) -> bool:
    """People write a cast's station, date and position on its first row only.

    `deeper` marks the rows that lie below the one before, and `undated` those whose date is a fill
    value, which is no ditto. Gives whether anything was filled.
    """
    blanks = {
        role: values == "" if values.dtype == object else values != values
        for role, values in heads.items()
    }
    known = [blank for role, blank in blanks.items() if not role.startswith(OTHER)]
    bare = np.all(known, axis=0) if known else np.zeros(len(sheet), bool)
    same_cast = deeper | (bare & (len(known) > 1))
    may_follow = (np.diff(sheet, prepend=-1) == 0) & ~undated
    filled = False
    for role, blank in blanks.items():
        # A station may be named once for all its casts, unless a position says otherwise.
        follows = same_cast | (role == "station" and blanks.get("lat", True))
        follows = (follows & bare if role.startswith(OTHER) else follows) & may_follow
        if role in ("lat", "lon") and "station" in heads:
            named = pd.Series(heads["station"]).replace("", None).ffill().fillna("")
            follows = follows & (named == named.shift()).to_numpy()
        above = np.maximum.accumulate(np.where(blank & follows, 0, np.arange(len(blank))))
        filled |= bool((blank & ~blank[above]).any())
        heads[role] = heads[role][above]
    return filled


def check_told_apart(
    table: Table, heads: dict[str, Any], vertical: np.ndarray | None, measured: np.ndarray
) -> None:
    """Dates, stations or depths under a title that is not known must not be averaged.

    Only the rows that are `measured` count, as a logger may write one for each of its sensors.
    """
    others = [role for role in heads if role.startswith(OTHER)]
    keys = {role: values for role, values in heads.items() if role not in others}
    placed = {"station", "platform", "lat"} & set(heads)
    lacking = "depth" if vertical is None else "time" if "time" not in heads else "station"
    # Decimals may name stations, but are as likely a measurement, and so excuse and prove nothing.
    decimal = [role for role in others if _has_decimals(pd.unique(heads[role]))]
    others = [role for role in others if role not in decimal]
    if lacking == "station" and (placed or decimal or not others):
        return
    levels = pd.Series(0.0 if vertical is None else vertical, range(len(table)))
    samples = pd.DataFrame({"level": levels, "sheet": table.sheet, **keys})
    samples = samples[measured & (~np.isnat(heads["time"]) if "time" in heads else True)]
    levels = samples["level"]
    again = samples.duplicated() & levels.notna()
    # A new cast leaps back to its first depth, which an upcast or a held sensor never does.
    leaps = (levels.diff().abs() > 0.6 * (levels.max() - levels.min())) | (vertical is None)
    if again.mean() <= 1 / 3 or not (again & leaps).any():
        return
    telling = [
        r for r in others if samples.assign(other=heads[r][samples.index]).duplicated().mean() < 0.1
    ]
    numeric = [role for role in telling if str(heads[role][0]).lstrip("-").isdigit()]
    if lacking != "time" and telling and not (lacking == "depth" and numeric):
        return  # That column is the stations', as the sorting of casts will find.
    if lacking == "time" and not others:
        return
    dates = [role for role in telling if re.search(r"\d\W\w+\W\d", str(heads[role][0]))]
    advice = (
        f" Name that column with `names={{{lacking!r}: 'NAME'}}` or, for repeated casts, "
        "`names={'cast': 'NAME'}`."
    )
    raise InputError(
        f"{table.place_of(int((again & leaps).idxmax()))}: expected a {lacking} to tell this "
        f"{'sample' if vertical is None else 'cast'} from an earlier one, found only "
        f"{', '.join(table.titles)[:300]}.{'' if dates else advice}",
        remedy={"names": {"time": dates[0].removeprefix(OTHER)}} if dates else None,
    )
