"""What tells a table's casts apart: stations, cast numbers, and columns of unknown titles."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from clinecast.read.casts.samples import LABELS, OTHER
from clinecast.read.tables.column_roles import Columns
from clinecast.read.tables.numbers import numbers_or_nan
from clinecast.read.tables.typed_cells import Table, TitledColumn

_ALSO_NAMES = ("NA", "ND", "MM")
"""Words for a missing value that are stations' names too."""
_ONE_PLACE_DEG = 0.1
_MOST_DECIMAL_LABELS = 100
_LONGEST_CODE = 3


def read_labels(table: Table, columns: Columns, metadata: dict[str, Any]) -> list[TitledColumn]:
    """Adds the labels to `metadata`, which has the times and positions; gives the columns read."""
    used = []
    for role in LABELS:
        # Beside stations or positions a location is often a whole bay.
        rivals = [c for c in columns.get(role, []) if c.meaning.kind != "location"]
        if not rivals and "lat" not in metadata:
            rivals = [c for c in columns.get(role, []) if _names_places(table, c, columns)]
        if rivals:
            # Of a site, a station's name and its number, the one that tells the most apart.
            column = max(rivals, key=lambda c: len(set(table.text(c.position)) - {""}))
            metadata[role] = table.text(column.position)
            used.append(column)
            if role == "station":
                _restore_names(table, column, metadata)
    return used


def _names_places(table: Table, column: TitledColumn, columns: Columns) -> bool:
    """A location may just say "surface" or "bottom"."""
    if not (vertical := columns.get("depth") or columns.get("pressure")):
        return True
    depths = numbers_or_nan(pd.Series(table.text(vertical[0].position)))
    spans = depths.groupby(table.text(column.position)).agg(["min", "max"])
    return bool(spans["min"].max() <= spans["max"].min())


def _restore_names(table: Table, column: TitledColumn, metadata: dict[str, Any]) -> None:
    """NA is a station's name if its rows have dates of their own and lie at one place."""
    for name in set(table.spellings(column.position)[1]).intersection(_ALSO_NAMES):
        rows = table.as_written(column.position) == name
        dated = "time" not in metadata or not np.isnat(metadata["time"][rows]).all()
        spreads = [
            np.nan_to_num(pd.Series(metadata[r][rows]).std()) for r in {"lat", "lon"} & {*metadata}
        ]
        if dated and max(spreads, default=0) < _ONE_PLACE_DEG:
            metadata["station"][rows] = name


def other_labels(table: Table, read: Collection[int]) -> dict[str, np.ndarray]:
    """The unread columns that hold text, whole numbers, or a few decimals that come back."""
    others = {}
    for position, title in enumerate(table.titles):
        if position in read or not (texts := table.sample(position)):
            continue
        most = min(_MOST_DECIMAL_LABELS, len(table) / 2)
        if has_decimals(texts) and (len(texts) > most or len(set(table.text(position))) > most):
            continue
        labels = table.text(position)
        # Among codes such as SA, NA is one more.
        if all(len(text) <= _LONGEST_CODE and text[0].isupper() for text in texts):
            written = table.as_written(position)
            labels = np.where(np.isin(written, _ALSO_NAMES), written, labels)
        others[f"{OTHER}{title or position + 1}"] = labels
    return others


def has_decimals(texts: Collection[str]) -> bool:
    return any(re.fullmatch(r"[-+]?\d*[.,]\d*[1-9]\d*(e.*)?", text) for text in texts)
