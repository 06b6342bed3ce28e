"""The station, date and position on each row: filled down, and enough to tell casts apart."""

import re
from typing import Any

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError
from clinecast.read.casts.samples import OTHER
from clinecast.read.dates.date_texts import DATE_SHAPE
from clinecast.read.tables.label_columns import has_decimals
from clinecast.read.tables.typed_cells import Table


def fill_down(
    metadata: dict[str, Any], deeper: np.ndarray, sheet: np.ndarray, undated: np.ndarray
) -> bool:
    """People write a cast's station, date and position on its first row only.

    `deeper` marks the rows that lie below the one before, and `undated` those whose date is a fill
    value, which is no ditto. Gives whether anything was filled.
    """
    blanks = {
        role: values == "" if values.dtype == object else values != values
        for role, values in metadata.items()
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
        if role in ("lat", "lon") and "station" in metadata:
            named = pd.Series(metadata["station"]).replace("", None).ffill().fillna("")
            follows = follows & (named == named.shift()).to_numpy()
        above = np.maximum.accumulate(np.where(blank & follows, 0, np.arange(len(blank))))
        filled |= bool((blank & ~blank[above]).any())
        metadata[role] = metadata[role][above]
    return filled


def check_told_apart(
    table: Table, metadata: dict[str, Any], vertical: np.ndarray | None, measured: np.ndarray
) -> None:
    """Dates, stations or depths under a title that is not known must not be averaged.

    Only the rows that are `measured` count, as a logger may write one for each of its sensors.
    """
    others = [role for role in metadata if role.startswith(OTHER)]
    keys = {role: values for role, values in metadata.items() if role not in others}
    placed = {"station", "platform", "lat"} & set(metadata)
    lacking = "depth" if vertical is None else "time" if "time" not in metadata else "station"
    # Decimals may name stations, but are as likely a measurement, and so excuse and prove nothing.
    decimal = [role for role in others if has_decimals(pd.unique(metadata[role]))]
    others = [role for role in others if role not in decimal]
    if lacking == "station" and (placed or decimal or not others):
        return
    levels = pd.Series(0.0 if vertical is None else vertical, range(len(table)))
    samples = pd.DataFrame({"level": levels, "sheet": table.sheet, **keys})
    samples = samples[measured & (~np.isnat(metadata["time"]) if "time" in metadata else True)]
    levels = samples["level"]
    again = samples.duplicated() & levels.notna()
    # A new cast leaps back to its first depth, which an upcast or a held sensor never does.
    leaps = (levels.diff().abs() > 0.6 * (levels.max() - levels.min())) | (vertical is None)
    if again.mean() <= 1 / 3 or not (again & leaps).any():
        return
    telling = [
        r
        for r in others
        if samples.assign(other=metadata[r][samples.index]).duplicated().mean() < 0.1
    ]
    numeric = [role for role in telling if str(metadata[role][0]).lstrip("-").isdigit()]
    if lacking != "time" and telling and not (lacking == "depth" and numeric):
        return  # That column is the stations', as the sorting of casts will find.
    if lacking == "time" and not others:
        return
    dates = [role for role in telling if re.search(DATE_SHAPE, str(metadata[role][0]))]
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
