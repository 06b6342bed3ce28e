"""Titles that are depths alone, in a table whose name or heading says what was measured."""

import re
from collections.abc import Sequence

from clinecast.core.record import MEASURED
from clinecast.read.tables.header import Header
from clinecast.read.vocabulary.words import WORDS, words_of

_DEPTH = re.compile(r"(?i)x?-?(\d+(?:[.,]\d+)?) ?(m|cm|ft|)")
_YEAR = re.compile(r"(19|20)\d\d")
_NOT_WATER = {*WORDS["vetoes"]["elsewhere"], "oxygen", "do", "ice", "anomalies", "sd", "std"}


def with_quantity(header: Header, clues: Sequence[str]) -> Header:
    """ "5m" becomes "temperature 5m", by the first of `clues` that names a quantity."""
    if set(MEASURED) & set(header.roles) or not {"time", "year"} & set(header.roles):
        return header
    depths = {k: found for k, t in enumerate(header.titles) if (found := _DEPTH.fullmatch(t))}
    if len(depths) < 2 or all(_YEAR.fullmatch(found[0]) for found in depths.values()):
        return header
    if not (role := _quantity(clues)):
        return header
    titles, roles = list(header.titles), list(header.roles)
    for k, found in depths.items():
        titles[k], roles[k] = f"{role} {found[1].replace(',', '.')}{found[2]}", role
    return header._replace(titles=tuple(titles), roles=tuple(roles))


def _quantity(clues: Sequence[str]) -> str | None:
    for clue in clues:
        words = set(words_of(clue[:300]))
        roles = [role for role in MEASURED if words.intersection(WORDS["heads"][role])]
        if words & _NOT_WATER or len(roles) > 1:
            return None
        if roles:
            return roles[0]
    return None
