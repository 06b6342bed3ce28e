"""What the words of a title say it holds, by the lists in words.toml."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from clinecast.core.record import MEASURED
from clinecast.read.vocabulary import units
from clinecast.read.vocabulary.words import WORDS, all_words, words_of

UNSURE_RANK = -25
"""Of a title with a word that is not known."""
RANKS = {word: int(rank) for rank, words in WORDS["ranks"].items() for word in words}
ADJUSTED = set(WORDS["ranks"]["8"])
VETOES = {name: set(words) for name, words in WORDS["vetoes"].items()}
_NEUTRAL, _NAMING, _FLAG = (set(WORDS[name]) for name in ("neutral", "naming", "flag"))
_IN_LABELS = (_NAMING | _NEUTRAL | {"ctd", "station"}) - set(WORDS["not_naming"])
_SURFACE = set(WORDS["places"]["surface"])
_BOTTOM = set(WORDS["places"]["bottom"])
HARMLESS = _NEUTRAL | _SURFACE | set(RANKS) | all_words(WORDS["labels"])


@dataclass(frozen=True)
class Meaning:
    role: str
    """One of `reading.ROLES`; floor; flag; data_mode; year, month, day, hour, minute, second or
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


def flag_meaning(name: str, standard_name: str) -> Meaning | None:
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


def rank_of(words: Iterable[str]) -> int:
    return sum(RANKS.get(word, 0) for word in words)


def kind_among(role: str, words: set[str]) -> str:
    """Such as "potential", if one of `words` says so."""
    kinds = WORDS["kinds"].get(role, {})
    return next((kind for kind, marks in kinds.items() if words.intersection(marks)), "")


def meaning_of_words(words: list[str]) -> Meaning | None:
    said = {word for word in words if not word[0].isdigit()}
    essential = "".join(w for w in words if w in said - _NEUTRAL - {"local"}) or "".join(words)
    for role, titles in WORDS["parts"].items():
        if essential in titles or (role, essential) == ("day", "dd"):
            return Meaning(role, rank=rank_of(said) - len(words) / 10)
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
            return Meaning(role, kind=kind_among(role, said), rank=0.1 * ("name" in said))
    return Meaning("floor") if said and said <= VETOES["floor"] - {"total", "tot"} else None


def _quantity(role: str, words: list[str], heads: Sequence[str]) -> Meaning | None:
    """The meaning of `words`, of which one is among the `heads` of `role`."""
    words, unit = _without_unit(role, words, heads)
    said = {word for word in words if not word[0].isdigit()}
    numbers = [float(word) for word in words if word[0].isdigit()]
    kind = kind_among(role, said)
    rest = said - set(heads) - set(WORDS["kinds"].get(role, {}).get(kind, ()))
    if role in ("lat", "lon"):
        for part, marks in WORDS["angle_parts"].items():
            if rest.intersection(marks) and not {"deg", "degrees"} & rest:
                return Meaning(f"{role}_{part}")
    floor = VETOES["floor"] | VETOES["floor_depth"]
    if role == "floor" or (role == "depth" and rest & floor):
        role, rest = "floor", rest - floor - set(WORDS["heads"]["depth"])
    bottom = role in MEASURED and bool(rest & _BOTTOM)
    rest -= _BOTTOM if bottom else set()
    if any(rest & VETOES[name] for name in ("elsewhere", "statistic", "other", "floor")):
        return None
    if role == "temperature" and words[0] in VETOES["initials"]:
        return None
    if role == "depth" and not kind and "water" in rest and not rest & {"sample", "sensor"}:
        kind = "water"
    also = {"time": {"day", "local"}, "depth": {"height"}}.get(role, set())
    sure = rest <= HARMLESS | {"depth"} | also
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
    rank: float = rank_of(said) + UNSURE_RANK * (not sure)
    rank -= min(number or 0, 9) / 10 if depth_m is None else 0
    return Meaning(role, unit, kind, rank, depth_m, bottom, number, bool(said & ADJUSTED), sure)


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
