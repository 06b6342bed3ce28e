"""Tables with a row for each parameter of a sample, as agencies' databases export them."""

import re
from collections.abc import Callable, Sequence

import pandas as pd

from clinecast.read.casts.samples import MEASURED, Casts
from clinecast.read.tables.table import Table
from clinecast.read.vocabulary.titles import Title, meaning
from clinecast.read.vocabulary.words import plain

_PARAMETER = re.compile(r"(param(eter)?|variable|characteristic|determinand|analyte)(name|label)?")
_VALUE = re.compile(r"(result)?(measure|measurement)?value|result")
_UNIT = re.compile(r"(result|value|param(eter)?|determinand)?(measure)*units?(name|code|label)?")
_ALIKE_RANKS = 1


def has_parameter_rows(titles: Sequence[str]) -> bool:
    return _position(titles, _PARAMETER) is not None and _position(titles, _VALUE) is not None


def _position(titles: Sequence[str], words: re.Pattern[str]) -> int | None:
    return next((k for k, title in enumerate(titles) if words.fullmatch(plain(title))), None)


def read_parameter_rows(table: Table, read: Callable[[pd.DataFrame], Casts]) -> list[Casts]:
    """Each parameter's rows are `read` as a table of their own, with their unit and flags.

    Nothing is read if no parameter is a water temperature.
    """
    parameter, value, unit = (_position(table.titles, w) for w in (_PARAMETER, _VALUE, _UNIT))
    cells = pd.DataFrame({k: table.text(k) for k in range(len(table.titles))})
    units = cells[unit] if unit is not None else pd.Series("", cells.index)
    groups = cells.groupby([cells[parameter], units], sort=False)
    found = {key: meaning(Title(*map(str, key)), in_table=True) for key, _ in groups}
    sure = {key: one for key, one in found.items() if one and one.sure and one.role in MEASURED}
    if not any(one.role == "temperature" for one in sure.values()):
        return []
    others = [k for k in range(len(table.titles)) if k not in (parameter, value, unit)]
    # Of CTD and bottle, say, only the better is read, as it would be among columns.
    best = {
        role: max((one.rank for one in sure.values() if one.role == role), default=0)
        for role in MEASURED
    }
    parts = []
    for key, one in sure.items():
        if one.rank < best[one.role] - _ALIKE_RANKS:
            continue
        rows = groups.get_group(key)
        frame = rows[others].set_axis([table.titles[k] for k in others], axis="columns")
        frame[f"{key[0]} [{key[1]}]" if key[1] else key[0]] = rows[value]
        if one.role == "salinity":
            frame["Temperature [degC]"] = ""
        casts = read(frame)
        if one.role == "salinity":
            casts.rows["table"] += " (salinity)"  # As a table apart, it is joined to the other.
        parts.append(casts)
    return parts
