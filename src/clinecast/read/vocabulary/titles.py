"""What a column or a variable holds, judged by its words, its unit and its values together."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from clinecast.core.record import MEASURED
from clinecast.read.vocabulary import units
from clinecast.read.vocabulary.words import WORDS, all_words, plain, word_lists, words_of


class Title(NamedTuple):
    name: str
    unit: str = ""
    standard_name: str = ""
    long_name: str = ""


@dataclass(frozen=True)
class Meaning:
    role: str
    """One of `options.ROLES`; floor; flag; data_mode; year, month, day, hour, minute, second or
    day_of_year; or lat or lon followed by _minutes, _seconds or _hemisphere."""
    unit: str = ""
    kind: str = ""
    """Temperature: potential, conservative. Salinity: absolute. Pressure: absolute, sea. Depth:
    nominal, or water for "water depth", which may be the sea floor's. A flag of yes and no:
    approves, condemns. Empty if not stated."""
    rank: float = 0.0
    """Between rivals for a role, the highest is best."""
    depth_m: float | None = None
    """The depth that the title states, as "Temperature_35m" and "sst" do."""
    bottom: bool = False
    """Whether a table's value is from the bottom, wherever that is."""
    number: float | None = None
    """A bare number, as in "temp2": a sensor's, or a depth. Only the other titles can tell."""
    adjusted: bool = False
    sure: bool = True
    """False if the title has words that are not known, and so may be about something else."""
    flag_of: str = ""
    """What a flag's title says it belongs to; empty for a whole row. See `flagged_titles`."""

    @property
    def is_flag(self) -> bool:
        return self.role == "flag"


_CODE_LISTS = word_lists("codes.toml")
_ONLY_IN_ARRAYS = _CODE_LISTS.pop("only_in_arrays")
_KIND_RANKS = {"potential": -12, "conservative": -14, "absolute": -12, "sea": 3, "nominal": -12}
_KIND_RANKS |= {"water": -6, "location": -6}
_STANDARD_RANK, UNSURE_RANK, _FOREIGN_UNIT_RANK, _SURFACE_RANK = 50, -25, -40, -16
_RANKS = {word: int(rank) for rank, words in WORDS["ranks"].items() for word in words}
_ADJUSTED = set(WORDS["ranks"]["8"])
_VETOES = {name: set(words) for name, words in WORDS["vetoes"].items()}
_VETOES_IN_BRACKETS = all_words(WORDS["vetoes"]) - {"unit", "units", "serial", "se"}
_VETOES_IN_BRACKETS -= _VETOES["initials"]
_NEUTRAL, _NAMING, _FLAG = (set(WORDS[name]) for name in ("neutral", "naming", "flag"))
_IN_LABELS = (_NAMING | _NEUTRAL | {"ctd", "station"}) - set(WORDS["not_naming"])
_SURFACE = set(WORDS["places"]["surface"])
_BOTTOM = set(WORDS["places"]["bottom"])
_HARMLESS = _NEUTRAL | _SURFACE | set(_RANKS) | all_words(WORDS["labels"])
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


def meaning(
    title: Title, values: Callable[[], np.ndarray] | None = None, *, in_table: bool = False
) -> Meaning | None:
    """None if the title is of nothing that clinecast reads.

    `values` gives some of the numbers, and is called only where words and unit leave a doubt.
    """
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


def yes_or_no_flag(name: str, texts: Callable[[], Sequence[str]]) -> Meaning | None:
    """Of "temp_valid" over True and False, but not of "valid_time" over dates."""
    words = words_of(name[:200])
    for kind, marks in WORDS["verdicts"].items():
        if set(words).intersection(marks) and not {"not", "no", "non"} & set(words):
            answers = {text.lower() for text in texts()}
            if answers and answers <= all_words(WORDS["answers"]):
                owner = " ".join(word for word in words if word not in (*marks, "is"))
                return replace(_flag(f"{owner} flag", "") or Meaning("flag"), kind=kind)
    return None


def flagged_titles(flag: Meaning, titles: Sequence[str]) -> list[int]:
    """Which of `titles` a flag belongs to: its namesakes or else those that mean the same."""
    wanted = _identity(flag.flag_of)
    if namesakes := [k for k, title in enumerate(titles) if _identity(title) == wanted]:
        return namesakes

    def essence(name: str) -> tuple[object, ...] | None:
        found = _stated(Title(name), True)
        if not found:
            return None
        return (found.role, found.kind, found.adjusted, found.depth_m, found.bottom)

    # "T_flag" beside "Temperature", but not "SALNTY_FLAG" beside "CTDSAL".
    ranked = {word for word in wanted if word in _RANKS or word[0].isdigit()}
    return [
        k
        for k, title in enumerate(titles)
        if essence(title) and essence(title) == essence(flag.flag_of)
        if ranked <= set(_identity(title))
    ]


@lru_cache(maxsize=4096)
def _identity(name: str) -> tuple[str, ...]:
    """The words of a title but for its unit."""
    found = _stated(Title(name), True)
    unit = set(words_of(found.unit)) if found else set()
    return tuple(word for word in words_of(name) if word not in unit)


@lru_cache(maxsize=4096)
def _stated(title: Title, in_table: bool) -> Meaning | None:
    """What the words and the unit say."""
    name = title.name[:200].strip()
    if flag := _flag(name, title.standard_name):
        return flag
    found, described = _named(name, title.unit, in_table), set(words_of(title.long_name[:200]))
    words = set(words_of(name))
    if standard := _STANDARD.get(plain(title.standard_name)):
        if words & _VETOES["statistic"] and not found:
            return None
        alike = found if found and found.role == standard.role else standard
        rank = _STANDARD_RANK + alike.rank + sum(_RANKS.get(w, 0) for w in words if not found)
        kind = standard.kind or alike.kind
        found = replace(alike, kind=kind, rank=rank, sure=True, adjusted=bool(words & _ADJUSTED))
        found = found if standard.depth_m is None else replace(found, depth_m=0.0)
    elif (described | set(words_of(title.standard_name))) & _VETOES["elsewhere"]:
        return None
    elif title.standard_name and found and found.role in units.USUAL:
        found = found if _by_words(words_of(title.standard_name)) else None
        described = described if found else set()
    if not found and described and not words & (_VETOES["statistic"] | _VETOES["elsewhere"]):
        found = _named(title.long_name[:200], title.unit, in_table)
        found = replace(found, rank=found.rank - 3) if found and found.sure else None
    if not found or (found.bottom and not in_table):
        return None
    if found.role == "depth" and not standard and described & {"floor", "bathymetry", "seabed"}:
        found = replace(found, role="floor")
    kind = found.kind or (_kind(found.role, described) if found.role in MEASURED else "")
    rank = found.rank + _KIND_RANKS.get(kind, 0) + _SURFACE_RANK * (found.depth_m == 0)
    return _with_unit(replace(found, kind=kind, rank=rank, unit=found.unit or title.unit.strip()))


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


def _flag(name: str, standard_name: str) -> Meaning | None:
    words = words_of(name)
    initial = len(words) > 1 and (words[0] in WORDS["flag_initials"] or words[-1] == "q")
    if not (initial or _FLAG & set(words) or standard_name.endswith("_flag")):
        return None
    # "Quality controlled temperature" is no flag.
    if {"controlled", "qcd", "checked"} & set(words):
        return None
    if initial:
        words = words[:-1] if words[-1] == "q" else words[1:]
    owner = [word for word in words if word not in _FLAG and word not in WORDS["flag_details"]]
    return Meaning("flag", flag_of=" ".join(owner))


def _named(name: str, given_unit: str, in_table: bool) -> Meaning | None:
    asides = ["".join(groups).strip() for groups in _BRACKETS.findall(name)]
    bare = _BRACKETS.sub(" ", name).strip()
    form, *which = re.split(r"(?i)[ _](in|out|start|end|local)$", bare)
    is_format = _DATE_FORMAT.fullmatch(form) and len(set(re.findall("[ymdh]", form.lower()))) > 1
    if is_format and plain(form) not in all_words(WORDS["parts"]):
        rank = sum(_RANKS.get(word.lower(), 0) for word in which)
        return Meaning("time", unit=" ".join([form, *asides]), rank=rank)
    code = plain(bare.partition(":")[0])
    if code in _CODES and not (in_table and code in _ONLY_IN_ARRAYS):
        number = re.fullmatch(r"[A-Za-z]_?(\d+)", bare)
        unit = next((text for text in asides if units.is_unit(text, None)), "")
        return replace(_CODES[code], unit=unit, number=float(number[1]) if number else None)
    if in_table and code in _ONLY_IN_ARRAYS and code != "tmp":
        return None
    depth = _DEPTH.search(name)
    if depth and (found := _named(name.replace(depth[0], " "), given_unit, in_table)):
        scale = units.conversion("depth", depth[2], name).scale
        depth_m = float(re.sub("[,pP]", ".", depth[1])) * scale
        if found.role in MEASURED:
            return replace(found, depth_m=depth_m)
        return replace(found, number=depth_m)
    words, unit = words_of(bare), ""
    if not (found := _by_words(words)):
        return None
    role = found.role
    if role not in units.USUAL and role != "floor":
        if role in ("lat", "lon") and asides:
            part = _by_words([*words, *words_of(asides[0])])
            found = part if part and part.role != role and "deg" not in asides[0].lower() else found
        return replace(found, unit=found.unit or " ".join(asides))
    quantity, strange = role.replace("floor", "depth"), []
    for aside in filter(None, asides):
        inside = words_of(aside)
        if units.is_unit(aside, quantity):
            unit = aside
        elif set(inside) & _VETOES_IN_BRACKETS or all(
            word in _HARMLESS or _kind(role, {word}) or word.isdigit() for word in inside
        ):
            words += inside
        elif not any(plain(part) in _CODES for part in re.split(r"[_ ]", aside)):
            strange.append(aside)
    found = _by_words(words)
    foreign = "" if given_unit else next(iter(strange), "")
    stated = unit or given_unit or foreign
    # "P (umol/l)" is phosphate.
    if len(plain(bare)) < 3 and stated.strip(" -") and not units.is_unit(stated, quantity):
        return None
    return found and replace(found, unit=unit or found.unit or foreign)


def _kind(role: str, words: set[str]) -> str:
    kinds = WORDS["kinds"].get(role, {})
    return next((kind for kind, marks in kinds.items() if words.intersection(marks)), "")


def _by_words(words: list[str]) -> Meaning | None:
    said = {word for word in words if not word[0].isdigit()}
    essential = "".join(w for w in words if w in said - _NEUTRAL - {"local"}) or "".join(words)
    for role, titles in WORDS["parts"].items():
        if essential in titles or (role, essential) == ("day", "dd"):
            return Meaning(role, rank=sum(_RANKS.get(word, 0) for word in said) - len(words) / 10)
    roles = [role for role, heads in WORDS["heads"].items() if said.intersection(heads)]
    if "depth" in roles and len(roles) == 2:
        # "Temperature at depth 5" is a temperature, and "sounding depth" the floor.
        numbered = len(said) < len(words) and roles[0] in MEASURED
        roles = [roles[0]] if numbered else ["floor"] if "floor" in roles else roles
    if len(roles) == 1:
        return _quantity(roles[0], words, WORDS["heads"][roles[0]])
    if roles:
        return None
    for role, initials in WORDS["initials"].items():
        found = _quantity(role, words, initials) if said.intersection(initials) else None
        if found and found.sure and not said & _NAMING:
            return replace(found, rank=found.rank - 1)
    for role, heads in WORDS["labels"].items():
        if said.intersection(heads) and said <= _IN_LABELS | set(heads):
            return Meaning(role, kind=_kind(role, said), rank=0.1 * ("name" in said))
    return Meaning("floor") if said and said <= _VETOES["floor"] - {"total", "tot"} else None


def _quantity(role: str, words: list[str], heads: Sequence[str]) -> Meaning | None:
    """The meaning of `words`, of which one is among the `heads` of `role`."""
    words, unit = _without_unit(role, words, heads)
    said = {word for word in words if not word[0].isdigit()}
    numbers = [float(word) for word in words if word[0].isdigit()]
    kind = _kind(role, said)
    rest = said - set(heads) - set(WORDS["kinds"].get(role, {}).get(kind, ()))
    if role in ("lat", "lon"):
        for part, marks in WORDS["angle_parts"].items():
            if rest.intersection(marks) and not {"deg", "degrees"} & rest:
                return Meaning(f"{role}_{part}")
    floor = _VETOES["floor"] | _VETOES["floor_depth"]
    if role == "floor" or (role == "depth" and rest & floor):
        role, rest = "floor", rest - floor - set(WORDS["heads"]["depth"])
    bottom = role in MEASURED and bool(rest & _BOTTOM)
    rest -= _BOTTOM if bottom else set()
    if any(rest & _VETOES[name] for name in ("elsewhere", "statistic", "other", "floor")):
        return None
    if role == "temperature" and words[0] in _VETOES["initials"]:
        return None
    if role == "depth" and not kind and "water" in rest and not rest & {"sample", "sensor"}:
        kind = "water"
    also = {"time": {"day", "local"}, "depth": {"height"}}.get(role, set())
    sure = rest <= _HARMLESS | {"depth"} | also
    if (role == "floor" or bottom) and not sure:
        return None
    number = numbers[0] if len(numbers) == 1 else None
    if len(numbers) == 2 and words[-1].isdigit() and words[-2].isdigit():
        number = float(".".join(words[-2:]))  # "temp_0_5", where a point is not allowed.
    depth_m = None
    if role in MEASURED and said & _SURFACE:
        depth_m = 0.0
    elif role in MEASURED and said & {*WORDS["places"]["numbered_by_depth"], "depth"}:
        depth_m = number
    rank: float = sum(_RANKS.get(word, 0) for word in said) + UNSURE_RANK * (not sure)
    rank -= min(number or 0, 9) / 10 if depth_m is None else 0
    return Meaning(role, unit, kind, rank, depth_m, bottom, number, bool(said & _ADJUSTED), sure)


def _without_unit(role: str, words: list[str], heads: Sequence[str]) -> tuple[list[str], str]:
    """Takes out the longest run of words after the head that is a unit."""
    head = next(k for k, word in enumerate(words) if word in heads)
    vertical = role in ("depth", "pressure", "floor")
    of = ["depth", "pressure"] if vertical else [role] if role in MEASURED else []
    for length in range(min(4, len(words)), 0, -1):
        for start in range(head + 1, len(words) - length + 1):
            text = " ".join(words[start : start + length])
            compass = role in ("lat", "lon") and text in ("n", "s", "e", "w", "west", "south")
            is_unit = any(units.is_unit(text, one) for one in of) and text != "practical"
            if compass or (is_unit and not text.replace(" ", "").isdigit()):
                return words[:start] + words[start + length :], text
    return words, ""
