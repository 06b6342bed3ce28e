"""Units as files spell them, and the way from each to degC, practical salinity and metres."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from clinecast.core.errors import InputError
from clinecast.read.vocabulary.words import load_toml


class Conversion(NamedTuple):
    scale: float = 1.0
    offset: float = 0.0


USUAL = {"temperature": "degC", "salinity": "psu", "depth": "m", "pressure": "dbar"}
_DATA = load_toml("units.toml")
_UNITS = {
    role: {
        word: Conversion(unit.get("scale", 1.0), unit.get("offset", 0.0))
        for unit in _DATA[role]
        for word in unit["spellings"].split()
    }
    for role in USUAL
}
_OTHERS = set(_DATA["others"].split())
PLAUSIBLE = {"temperature": (-3.0, 40.0), "salinity": (0.0, 50.0)}
FILL = re.compile(r"(-0*9{3,}|9{4,})([.,]9*0*)?|-3276[78](\.0*)?|-?[\d.]+[eE]\+?[1-3]\d")
"""What files write for no value without declaring it, in a column of any role."""


@lru_cache(maxsize=4096)
def spelling(unit: str) -> str:
    """`unit` without case, punctuation or the word for degrees."""
    unit = unicodedata.normalize("NFKD", unit).casefold()
    return re.sub(r"deg(rees?)?|[^a-z0-9‰%]", "", unit)


def is_unit(text: str, role: str | None = None) -> bool:
    """Whether `text` is a unit of `role` or, by default, of anything that a cast has."""
    word = spelling(text)
    if role:
        return word in _UNITS[role]
    known = word in _OTHERS or any(word in units for units in _UNITS.values())
    return (known and not word.isdigit()) or (not word and "deg" in text.lower())


def is_grams_per_kilogram(unit: str) -> bool:
    return spelling(unit) in ("gkg", "gkg1", "gramkilogram", "gramsperkilogram")


def conversion(role: str, unit: str, where: str) -> Conversion:
    """The way from `unit` to clinecast's own. No unit at all is taken as the usual one."""
    if not unit.strip(" -"):
        return Conversion()
    # A unit may be spelt twice over, as in "o/oo psu".
    spellings = [unit] if is_unit(unit, role) else re.findall(r"[^\s,;=()]+", unit)
    ways = {(_UNITS[role].get(spelling(one)), is_grams_per_kilogram(one)) for one in spellings}
    way = ways.pop()[0] if len(ways) == 1 else None
    if way is None:
        raise InputError(
            f"{where}: expected {role} in a unit such as {USUAL[role]}, found {unit!r}. "
            f"State it with `units={{{role!r}: 'UNIT'}}`."
        )
    return way


def check_plausible(role: str, values: np.ndarray, unit: str, where: str) -> None:
    """Refuse converted values that no sea has: their unit was not what it seemed."""
    values = values[np.isfinite(values)]
    if not values.size:
        return
    low, high = PLAUSIBLE[role]
    middle = float(np.median(values))
    mass_fraction = role == "salinity" and middle > 0.02 and values.max() < 0.045
    if mass_fraction or not low <= middle <= high:
        likely = "kg/kg" if mass_fraction else ""
        if role == "temperature" and conversion(role, unit, where) == Conversion():
            likely = "degF" if high < middle < 98 else "K" if 270 < middle < 314 else ""
        raise InputError(
            f"{where}: expected {role} of seawater, found values near {middle:.4g} when read as "
            f"{unit or USUAL[role]}. "
            + (
                "State the unit."
                if likely
                else f"State the unit with `units={{{role!r}: 'UNIT'}}`."
            ),
            remedy={"units": {role: likely}} if likely else None,
        )


def are_fills(values: np.ndarray) -> np.ndarray:
    """Which numbers are a `FILL`, or 999, which has a meaning only as a depth."""
    large = np.unique(values[np.abs(values) >= 999])
    fills = [number for number in large.tolist() if FILL.fullmatch(f"{number:.9g}")]
    return np.isin(values, [*fills, 999, 999.9, 999.99, 999.999])


def measured(values: np.ndarray, way: Conversion) -> np.ndarray:
    """Temperature or salinity converted in place, without the fills that files do not declare."""
    low, high = np.fmin.reduce(values, None, initial=0), np.fmax.reduce(values, None, initial=0)
    if low <= -9 or high >= 99:
        whole = np.floor(values)
        fill = (values <= -9) | (values >= 9000) | (whole == 99) | (whole == 999)
        np.copyto(values, np.nan, where=fill)
    if way == _UNITS["temperature"]["k"]:
        np.copyto(values, np.nan, where=values == 0)
    if way != Conversion():
        values *= way.scale
        values += way.offset
    return values
