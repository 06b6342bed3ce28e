"""Loose samples, as every reader of casts gives them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from clinecast.core.errors import Choices, InputError
from clinecast.core.record import MEASURED
from clinecast.read.depths import depth_from_pressure, practical_salinity

LABELS = ("platform", "station", "cast")
OTHER = "other:"
"""Starts the name of a column that holds one of a table's unread labels."""
_MOST_WAYS = 3
"""Files that were read in different ways, of which `inspect` tells."""
_TEXTS = (*LABELS, "table")


class NotCasts(InputError):
    """The file holds no casts, as a folder's notes and station lists are not."""


def table_name(file: str, sheet: str = "") -> str:
    """A file's path without its ending, and then any sheet's name, with slashes between."""
    path = re.sub(r"\.[A-Za-z]+(\.[a-z2]+)?$", "", file.replace("\\", "/"))
    return f"{path}/{sheet}" if sheet else path


def other_columns(rows: pd.DataFrame) -> list[str]:
    """The names that start with `OTHER`."""
    return [title for title in rows.columns if title.startswith(OTHER)]


def station_or_cast(title: str) -> Choices:
    """The two things that a column which tells casts apart may be."""
    return {
        "it names places": {"names": {"station": title}},
        "it marks repeats at one place": {"names": {"cast": title}},
    }


def merged_notes(notes: Iterable[str]) -> list[str]:
    """Each note once. Those that count values dropped for one reason are added up."""
    counts: dict[str, int] = {}
    for note in notes:
        found = re.fullmatch(r"Dropped ([\d,]+) (values .*)", note)
        key, count = (found[2], int(found[1].replace(",", ""))) if found else (note, 0)
        counts[key] = counts.get(key, 0) + count
    return [f"Dropped {count:,} {key}" if count else key for key, count in counts.items()]


@dataclass
class Casts:
    """A row a sample: `LABELS`, time, lat, lon, floor, depth (m), pressure (dbar), `MEASURED`.

    `table` is the `table_name` of the sheet or file that a row came from. Columns named `OTHER`
    and a title hold a table's unread columns that could be labels, as text. Rows keep the file's
    order. `scanned` marks those that their format says are a CTD's scans.
    """

    name: str
    rows: pd.DataFrame
    kind: str = "in_situ"
    notes: list[str] = field(default_factory=list)
    attrs: dict[str, Any] = field(default_factory=dict)
    drifting: bool = False
    """Whether the format itself says that the platform moves."""
    feature: str = ""
    """What the file says it is: CF's featureType in lower case."""

    @classmethod
    def of(cls, name: str, columns: dict[str, Any], absolute: bool = False, **rest: Any) -> Self:
        """From the columns that a file has. `absolute` marks its salinity as Absolute Salinity."""
        count = len(next(columns[role] for role in MEASURED if role in columns))
        blank = dict.fromkeys(_TEXTS, "") | dict.fromkeys(
            ("lat", "lon", "floor", *MEASURED), np.nan
        )
        columns = {**blank, "time": np.datetime64("NaT", "s"), "scanned": False, **columns}
        arrays = {role: np.broadcast_to(values, count) for role, values in columns.items()}
        if "depth" not in arrays:
            arrays["depth"] = depth_from_pressure(arrays["pressure"], arrays["lat"])
        if absolute:
            where = (arrays[role] for role in ("salinity", "depth", "lon", "lat"))
            arrays["salinity"] = practical_salinity(*where)
            rest["notes"] = [*rest.get("notes", ()), "Converted Absolute Salinity to practical."]
        arrays.setdefault("pressure", np.full(count, np.nan))
        texts = [role for role in arrays if role in _TEXTS or role.startswith(OTHER)]
        labels = {role: pd.Series(arrays[role], dtype=object) for role in texts}
        return cls(name, pd.DataFrame(arrays | labels), **rest)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        kinds = {p.kind: p.name for p in parts if p.rows["temperature"].notna().any()}
        if len(kinds) > 1:
            raise InputError(
                f"{' and '.join(kinds.values())}: expected one kind of temperature, found "
                f"{' and '.join(kinds)}. Give the files of one kind."
            )
        rows = pd.concat([part.rows for part in parts], ignore_index=True)
        rows = rows.fillna(dict.fromkeys(other_columns(rows), ""))
        features = {part.feature for part in parts}
        feature = features.pop() if len(features) == 1 else ""
        notes = merged_notes(note for part in parts for note in part.notes)
        kind, drifting = next(iter(kinds), "in_situ"), any(part.drifting for part in parts)
        ways = list(dict.fromkeys(p.attrs["read_as"] for p in parts if "read_as" in p.attrs))
        attrs = parts[0].attrs | ({"read_as": "; also ".join(ways[:_MOST_WAYS])} if ways else {})
        return cls(parts[0].name, rows, kind, notes, attrs, drifting, feature)

    def drop(self, unwanted: Any, reason: str) -> None:
        """Leave out rows, and note how many and why."""
        if count := int(np.sum(unwanted)):
            self.notes.append(f"Dropped {count:,} of {len(self.rows):,} samples {reason}.")
            self.rows = self.rows[~np.asarray(unwanted)]
