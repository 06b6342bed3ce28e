"""Columns of latitude and longitude, in degrees north and east."""

import contextlib
import re

import numpy as np

from clinecast.core.errors import InputError
from clinecast.read.tables.column_roles import Columns
from clinecast.read.tables.gaps import are_few, is_no_number, note_strays, strays, well_filled
from clinecast.read.tables.numbers import parse_degrees
from clinecast.read.tables.typed_cells import Table, TitledColumn
from clinecast.read.vocabulary import units

_POSITIVE_WEST = re.compile(
    r"(?i)\blon[^\n.;]{0,40}?(?<!east )(?<!east is )"
    r"(positive[ =(]+(is |to the )?west|\bwest( is |[ =]+)positive)"
)
_SAME_PLACE_DEG = 0.1
_PACKED_TITLE = re.compile(r"(?i)dd[ _]?mm(?![ _]?ss)")
_ONE_NUMBER = re.compile(r"(?i)[nsew]? ?[-+]?(\d+(?:[.,]\d*)?)[ ,]?[nsew]?")
_JUMP_DEG = 5


def read_position(
    table: Table, columns: Columns, role: str, above: str, notes: list[str]
) -> tuple[np.ndarray, list[TitledColumn]]:
    """Degrees north or east, and the columns that gave them. `above` is the text over the table."""
    best, *rivals = well_filled(table, columns[role])
    degrees, used = _position(table, columns, best, above, notes)
    # A cast's start stands in for a bottle's own position.
    for rival in rivals:
        if rival.meaning.sure and not rival.stated and np.isnan(degrees).any():
            with contextlib.suppress(InputError):
                others, more = _position(table, columns, rival, above, [])
                if not (np.abs(others - degrees) > _SAME_PLACE_DEG).any():
                    degrees, used = np.where(np.isnan(degrees), others, degrees), used + more
    return degrees, used


def _position(
    table: Table, columns: Columns, column: TitledColumn, above: str, notes: list[str]
) -> tuple[np.ndarray, list[TitledColumn]]:
    role = column.meaning.role
    most = 90 if role == "lat" else 360
    degrees, used = _degrees(table, column, notes), [column]
    negative = np.signbit(degrees)
    whole = np.trunc(degrees)
    degrees[units.are_fills(whole) | ((np.abs(whole) == 99) & (role == "lat"))] = np.nan
    if _is_packed(table, columns, column):
        degrees = _unpacked(degrees)
        notes.append(f"Read {column.title!r} as degrees and minutes, DDMM.mm.")
    outside = np.abs(degrees) > most
    if outside.any() and are_few(outside, ~np.isnan(degrees)):
        note_strays(table, column, outside, notes)
        degrees[outside] = np.nan
    # Beside decimal degrees, "lat_min" is a minimum or a second spelling.
    if not (np.modf(degrees)[0] != 0)[~np.isnan(degrees)].any():
        for part, per_degree in (("minutes", 60), ("seconds", 3600)):
            for extra in columns.get(f"{role}_{part}", [])[:1]:
                share = np.nan_to_num(table.numbers(extra.position))
                negative |= share < 0
                degrees, used = np.abs(degrees) + np.abs(share) / per_degree, [*used, extra]
    if letters := _hemispheres(table, columns, role, used[-1]):
        negative |= np.isin(table.text(letters.position).astype("U1"), list("SWsw"))
        used.append(letters)
    elif units.spelling(column.unit) in ("w", "west", "s", "south") and not negative.any():
        negative[:] = True
    elif role == "lon" and not column.stated and _POSITIVE_WEST.search(above):
        negative = ~negative
    if (outside := np.abs(degrees) > most).any():
        expected, advice = f"degrees within {most}", "Check that lat and lon are not swapped"
        raise table.refuse(int(outside.argmax()), column.position, expected, advice)
    return np.where(negative, -1, 1) * np.abs(degrees), used


def _degrees(table: Table, column: TitledColumn, notes: list[str]) -> np.ndarray:
    if table.is_numeric(column.position):
        return table.numbers(column.position)
    junk = strays(table, column, is_no_number, notes)
    return table.parsed(
        column.position, lambda texts: parse_degrees(["" if t in junk else t for t in texts])
    )


def _hemispheres(
    table: Table, columns: Columns, role: str, last: TitledColumn
) -> TitledColumn | None:
    """The column of N and S, or of E and W, whatever its title if it follows the degrees."""
    titled = columns.get(f"{role}_hemisphere", [])
    following = table.titles[last.position + 1 : last.position + 2]
    letters = {"n", "s", "north", "south"} if role == "lat" else {"e", "w", "east", "west"}
    for column in [*titled, *(TitledColumn(last.position + 1, t, last.meaning) for t in following)]:
        found = {text.lower() for text in table.sample(column.position)}
        if found and found <= letters:
            return column
    return None


def _is_packed(table: Table, columns: Columns, column: TitledColumn) -> bool:
    """Whether 5517.5 is 55 degrees and 17.5 minutes, as a GPS writes it."""
    sizes: dict[str, np.ndarray] = {
        role: _sizes(table, columns[role][0]) for role in columns if role in ("lat", "lon")
    }
    own = sizes[column.meaning.role] = _sizes(table, column)
    if not own.size:
        return False
    middles = {role: np.median(found) for role, found in sizes.items() if found.size}
    if _PACKED_TITLE.search(column.title_and_unit):
        return bool(max(middles.values()) >= 100)
    # A latitude of 120.5 may be a longitude, and whole numbers may be hundredths of a degree.
    no_degrees = middles.get("lat", 0) > 90 and max(middles.values()) > 360
    return bool(no_degrees and (own % 1 > 0).any())


def _sizes(table: Table, column: TitledColumn) -> np.ndarray:
    """Some of the cells that are one number, without sign, hemisphere or fills."""
    found = filter(None, map(_ONE_NUMBER.fullmatch, table.sample(column.position)))
    sizes = np.array([one[1].replace(",", ".") for one in found], float)
    return sizes[~units.are_fills(np.trunc(sizes)) & (np.trunc(sizes) != 99)]


def _unpacked(packed: np.ndarray) -> np.ndarray:
    """Unsigned degrees; infinite where the minutes are impossible or digits were lost."""
    whole, minutes = np.divmod(np.abs(packed), 100)
    degrees = np.where(minutes >= 60, np.inf, whole + minutes / 60)
    known = np.flatnonzero(np.isfinite(degrees))
    before, here, after = degrees[known[:-2]], degrees[known[1:-1]], degrees[known[2:]]
    lost = (here < 1) & (before > _JUMP_DEG) & (np.abs(after - before) < _SAME_PLACE_DEG)
    degrees[known[1:-1][lost]] = np.inf
    return degrees
