"""What a column or a variable holds, judged by its words, its unit and its values together."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from clinecast.core.record import MEASURED
from clinecast.read.vocabulary import units
from clinecast.read.vocabulary.title_words import (
    ADJUSTED,
    HARMLESS,
    VETOES,
    Meaning,
    flag_meaning,
    kind_among,
    meaning_of_words,
    rank_of,
)
from clinecast.read.vocabulary.words import WORDS, all_words, plain, word_lists, words_of

Values = Callable[[], np.ndarray]
"""Gives some of the numbers. It is called only where words and unit leave a doubt."""


class _Title(NamedTuple):
    name: str
    unit: str = ""
    standard_name: str = ""
    long_name: str = ""


_CODE_LISTS = word_lists("codes.toml")
_ONLY_IN_ARRAYS = _CODE_LISTS.pop("only_in_arrays")
_KIND_RANKS = {"potential": -12, "conservative": -14, "absolute": -12, "sea": 3, "nominal": -12}
_KIND_RANKS |= {"water": -6, "location": -6}
_STANDARD_RANK, _LONG_NAME_RANK, _FOREIGN_UNIT_RANK, _SURFACE_RANK = 50, -3, -40, -16
"""Like `_KIND_RANKS`, these add to the ranks of words in words.toml."""
_VETOES_IN_BRACKETS = all_words(WORDS["vetoes"]) - {"unit", "units", "serial", "se"}
_VETOES_IN_BRACKETS -= VETOES["initials"]
_BRACKETS = re.compile(r"\(([^()]*)\)|\[([^\[\]]*)\]|\{([^{}]*)\}")
_DEPTH = re.compile(r"(?i)(?<![\d.])(\d+(?:[.,p]\d+)?)[ _]?(m|cm|ft|met(?:er|re)s?)(?![a-z/])")
_DATE_FORMAT = re.compile(r"(?i)(?:y{2,4}|mon|m{2,3}|dd|day|yr|hh|ss+|[-/:. _tz])+")
_AIR_PRESSURE_HPA = (900, 1100)


def _coded(lists: dict[str, dict[str, Sequence[str]]]) -> dict[str, Meaning]:
    return {
        plain(code): Meaning(
            role,
            kind=kind if kind in _KIND_RANKS else "",
            rank=-place / 100 - 2 * (kind == "secondary"),
            depth_m=0.0 if kind == "surface" else None,
        )
        for role, kinds in lists.items()
        for kind, codes in kinds.items()
        for place, code in enumerate(codes)
    }


_STANDARD = _coded(_CODE_LISTS.pop("standard"))
_CODES = _coded(_CODE_LISTS)


def column_meaning(title: str, unit: str = "", values: Values | None = None) -> Meaning | None:
    """What a table's column holds; None if it is nothing that clinecast reads."""
    return _meaning(_Title(title, unit), values, in_table=True)


def variable_meaning(
    name: str,
    unit: str = "",
    standard_name: str = "",
    long_name: str = "",
    values: Values | None = None,
) -> Meaning | None:
    """The same for an array, in whose name short codes such as "so" count too."""
    return _meaning(_Title(name, unit, standard_name, long_name), values, in_table=False)


def _meaning(title: _Title, values: Values | None, in_table: bool) -> Meaning | None:
    found = _stated(title, in_table)
    if found is None or values is None or found.role not in units.USUAL:
        return found
    maybe_air = found.role == "pressure" and units.spelling(found.unit) in ("hpa", "mbar", "mb")
    if found.sure and not maybe_air and len(plain(title.name)) > 2:
        return found
    numbers = np.asarray(values())
    numbers = numbers[np.isfinite(numbers)] if numbers.dtype.kind in "iuf" else np.empty(0)
    if maybe_air and numbers.size:
        return None if _AIR_PRESSURE_HPA[0] < np.median(numbers) < _AIR_PRESSURE_HPA[1] else found
    if found.role in MEASURED and not found.unit and numbers.size:
        numbers = units.measured(numbers.astype(float), units.Conversion())
        low, high = units.PLAUSIBLE[found.role]
        usual = ((low <= numbers) & (numbers <= high)).sum() >= np.isfinite(numbers).sum() / 2
        return found if usual else None
    return found


@lru_cache(maxsize=4096)
def _stated(title: _Title, in_table: bool) -> Meaning | None:
    """What the names and the unit say."""
    name, long_name = title.name[:200].strip(), title.long_name[:200]
    if flag := flag_meaning(name, title.standard_name):
        return flag
    words, described = set(words_of(name)), set(words_of(long_name))
    found = _of_name(name, title.unit, in_table)
    if standard := _STANDARD.get(plain(title.standard_name)):
        if words & VETOES["statistic"] and not found:
            return None
        found = _with_standard_name(found, standard, words)
    elif _is_of_something_else(found, title.standard_name, described):
        return None
    if not found and described and not words & (VETOES["statistic"] | VETOES["elsewhere"]):
        found = _of_name(long_name, title.unit, in_table)
        found = replace(found, rank=found.rank + _LONG_NAME_RANK) if found and found.sure else None
    if not found or (found.bottom and not in_table):
        return None
    if found.role == "depth" and not standard and described & {"floor", "bathymetry", "seabed"}:
        found = replace(found, role="floor")
    kind = found.kind or (kind_among(found.role, described) if found.role in MEASURED else "")
    rank = found.rank + _KIND_RANKS.get(kind, 0) + _SURFACE_RANK * (found.depth_m == 0)
    return _with_unit(replace(found, kind=kind, rank=rank, unit=found.unit or title.unit.strip()))


def _is_of_something_else(named: Meaning | None, standard_name: str, described: set[str]) -> bool:
    """Whether an unknown standard name, or the words of the long name, rule the name out."""
    standard_words = words_of(standard_name)
    if VETOES["elsewhere"] & {*described, *standard_words}:
        return True
    is_quantity = named is not None and named.role in units.USUAL
    return bool(is_quantity and standard_name and not meaning_of_words(standard_words))


def _with_standard_name(named: Meaning | None, standard: Meaning, words: set[str]) -> Meaning:
    """A standard name settles the role. The `words` of the variable's own name rank its rivals."""
    alike = named if named and named.role == standard.role else standard
    return replace(
        alike,
        kind=standard.kind or alike.kind,
        rank=_STANDARD_RANK + alike.rank + (0 if named else rank_of(words)),
        depth_m=alike.depth_m if standard.depth_m is None else 0.0,
        sure=True,
        adjusted=bool(words & ADJUSTED),
    )


def _with_unit(found: Meaning) -> Meaning | None:
    """A unit can overrule the words: a depth in dbar is a pressure."""
    role, unit = found.role, found.unit
    if role in ("lat", "lon") and units.is_unit(unit, "depth"):
        return None
    if role not in units.USUAL or not unit.strip(" -") or units.is_unit(unit, role):
        return found
    for one, other in (("depth", "pressure"), ("pressure", "depth")):
        if role == one and units.is_unit(unit, other):
            return replace(found, role=other, kind="", rank=found.rank - 1)
    return replace(found, rank=found.rank + _FOREIGN_UNIT_RANK) if found.sure else None


def _of_name(name: str, given_unit: str, in_table: bool) -> Meaning | None:
    """A name is a format of dates, a known code, or words; any of them with more in brackets."""
    bracketed = ["".join(groups).strip() for groups in _BRACKETS.findall(name)]
    bare = _BRACKETS.sub(" ", name).strip()
    if found := _of_date_format(bare, bracketed):
        return found
    code = plain(bare.partition(":")[0])
    if in_table and code in _ONLY_IN_ARRAYS:
        if code not in WORDS["heads"]["temperature"]:
            return None
    elif code in _CODES:
        number = re.fullmatch(r"[A-Za-z]_?(\d+)", bare)
        unit = next(filter(units.is_unit, bracketed), "")
        return replace(_CODES[code], unit=unit, number=float(number[1]) if number else None)
    depth = _DEPTH.search(name)
    if depth and (found := _of_name(name.replace(depth[0], " "), given_unit, in_table)):
        scale = units.conversion("depth", depth[2], name).scale
        depth_m = float(re.sub("[,pP]", ".", depth[1])) * scale
        if found.role in MEASURED:
            return replace(found, depth_m=depth_m)
        return replace(found, number=depth_m)
    if not (found := meaning_of_words(words_of(bare))):
        return None
    if found.role in (*units.USUAL, "floor"):
        return _of_quantity(found.role, bare, bracketed, given_unit)
    if found.role in ("lat", "lon") and bracketed and "deg" not in bracketed[0].lower():
        # As in "Lat (min)".
        part = meaning_of_words(words_of(bare) + words_of(bracketed[0]))
        found = part if part and part.role != found.role else found
    return replace(found, unit=found.unit or " ".join(bracketed))


def _of_date_format(bare: str, bracketed: list[str]) -> Meaning | None:
    """As in "yyyy-mm-dd" and "hh:mm start"."""
    form, *which = re.split(r"(?i)[ _](in|out|start|end|local)$", bare)
    is_format = _DATE_FORMAT.fullmatch(form) and len(set(re.findall("[ymdh]", form.lower()))) > 1
    if not is_format or plain(form) in all_words(WORDS["parts"]):
        return None
    return Meaning("time", " ".join([form, *bracketed]), rank=rank_of(map(str.lower, which)))


def _of_quantity(role: str, bare: str, bracketed: list[str], given_unit: str) -> Meaning | None:
    """Brackets hold its unit, more of its words, or else the unit of something else."""
    quantity = role.replace("floor", "depth")
    words, unit, foreign_unit = words_of(bare), "", ""
    for text in filter(None, bracketed):
        inside = words_of(text)
        are_known = all(w in HARMLESS or kind_among(role, {w}) or w.isdigit() for w in inside)
        if units.is_unit(text, quantity):
            unit = text
        elif are_known or set(inside) & _VETOES_IN_BRACKETS:
            words += inside
        elif not given_unit and not any(plain(part) in _CODES for part in re.split("[_ ]", text)):
            foreign_unit = foreign_unit or text
    stated = unit or given_unit or foreign_unit
    # "P (umol/l)" is phosphate.
    if len(plain(bare)) < 3 and stated.strip(" -") and not units.is_unit(stated, quantity):
        return None
    found = meaning_of_words(words)
    return found and replace(found, unit=unit or found.unit or foreign_unit)
