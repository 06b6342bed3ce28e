"""Finds a table's separator, its header row and what each column holds."""

import csv
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from clinecast.read.vocabulary.units import is_unit

SEPARATORS = (",", ";", "\t", "|", " ")
MOST_TITLE_LINES = 500


class Column(NamedTuple):
    position: int
    title: str
    unit: str


class Header(NamedTuple):
    line: int
    """Counted from 0."""
    separator: str
    titles: list[str]
    columns: dict[str, list[Column]]
    """Every column that could fill each role."""


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """`name` without case, accents, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def find_header(
    lines: Sequence[str], usual: Mapping[str, Sequence[str]], chosen: Mapping[str, str]
) -> Header:
    """The first line, and the separator, that name the most roles."""
    roles = {plain(name): role for role, names in usual.items() for name in names}
    best = Header(0, ",", [], {})
    for number, line in enumerate(lines[:MOST_TITLE_LINES]):
        if not re.search(r"[^\W\d]", line) or len(line) > 100_000:
            continue
        if len(best.columns) > 1 and sum(map(str.isdigit, line)) > sum(map(str.isalpha, line)):
            continue
        for separator in SEPARATORS:
            titles = _titles(line, separator)
            # Prose can hold the same words, but the rows below it do not line up with it.
            if separator == " " and not _lines_up(titles, lines[number + 1 : number + 6]):
                continue
            columns = _columns(titles, roles, chosen)
            if (len(columns), len(titles) > 1) > (len(best.columns), len(best.titles) > 1):
                best = Header(number, separator, titles, columns)
    return best


def _titles(line: str, separator: str) -> list[str]:
    line = line.lstrip("#%")
    if separator == " ":
        return [t.strip('"') for t in re.findall(r'"[^"]*"|[^\s(\[]+(?:\s*[(\[].*?[)\]])?', line)]
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _lines_up(titles: list[str], lines: Sequence[str]) -> bool:
    return any(len(_titles(line, " ")) == len(titles) for line in lines)


def _columns(
    titles: list[str], roles: Mapping[str, str], chosen: Mapping[str, str]
) -> dict[str, list[Column]]:
    columns: dict[str, list[Column]] = {}
    for position, title in enumerate(titles):
        readings = _readings(title)
        named = [
            (role, unit)
            for name, unit in readings
            for role, wanted in chosen.items()
            if plain(wanted) in (name, plain(title))
        ]
        known = [(roles[n], unit) for n, unit in readings if n in roles and roles[n] not in chosen]
        if named or known:
            fitting = named or [found for found in known if found[0] == known[0][0]]
            role, unit = max(fitting, key=lambda found: bool(found[1]))
            columns.setdefault(role, []).append(Column(position, title, unit))
    return columns


def _readings(title: str) -> list[tuple[str, str]]:
    """The ways to split a title into name and unit: "Depth (m)", "depth_m", "Temp deg C"."""
    title = title[:200]
    if bracketed := re.fullmatch(r"(.+?)[(\[](.*)[)\]]\W*(\w*)", title):
        return [(plain(bracketed[1] + bracketed[3]), bracketed[2].strip())]
    title = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title)
    cuts = [(title[: cut.start()], title[cut.end() :]) for cut in re.finditer(r"[ _,./°-]", title)]
    return [(plain(title), ""), *((plain(name), unit) for name, unit in cuts if is_unit(unit))]
