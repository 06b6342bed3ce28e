"""Which values each column of flags belongs to, and which of them it condemns."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from clinecast.core.record import MEASURED
from clinecast.read.casts.samples import LABELS
from clinecast.read.tables.column_roles import TIME_ROLES, Columns
from clinecast.read.tables.typed_cells import Table, TitledColumn
from clinecast.read.vocabulary.flag_schemes import Verdict, check_understood, judge_flags
from clinecast.read.vocabulary.flag_titles import flagged_titles
from clinecast.read.vocabulary.units import FILL
from clinecast.read.vocabulary.words import WORDS, plain, words_of

_WHOLE_CAST = {"profile", "cast", "station"}
_POSITION = {"position", "pos", "location", "gps"}
_BITS = re.compile(r"\W?[01]{8,}")
_NO_GOOD_LEVEL = "F"
"""Argo grades a profile from A to F by its share of good levels, which have their own flags."""


@dataclass
class Flags:
    table: Table
    columns: Columns
    scheme: str | None
    clues: str
    """Text from above the table, which may name the scheme."""
    by_position: dict[int, list[TitledColumn]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        # Whose a bare flag is depends on which values have their own.
        for flag in sorted(self.columns.get("flag", []), key=_is_bare):
            # QARTOD's "qc_tests" strings many flags together, beside their aggregate.
            if not re.search(r"(?i)tests\b", flag.title):
                for position in self._owners(flag):
                    self.by_position.setdefault(position, []).append(flag)

    def apply(
        self, column: TitledColumn, values: np.ndarray, rows: np.ndarray | bool = True
    ) -> list[str]:
        """Blank those of `values`, on `rows`, that the flags of `column` condemn; give notes."""
        notes = []
        for flag in self.by_position.get(column.position, []):
            if (verdict := self._verdict(flag)) is None:
                notes.append(f"Did not apply {flag.title!r}, whose bits have no known meaning.")
                continue
            bad = verdict.bad & rows & (values == values)
            if bad.any():
                codes, count = self.table.text(flag.position)[bad], int((values == values).sum())
                check_understood(codes, count, verdict.note, f"{self.table.name}, {flag.title}")
                role = column.meaning.role
                notes.append(f"Dropped {bad.sum():,} values of {role} {verdict.note}.")
                values[bad] = None
        return notes

    def _verdict(self, flag: TitledColumn) -> Verdict | None:
        """None for the bits of a whole cast's flag, which say how it was made."""
        texts = self.table.text(flag.position)
        if flag.meaning.kind and self.scheme != "none":
            answers = WORDS["answers"]["no" if flag.meaning.kind == "approves" else "yes"]
            bad = sorted(text for text in set(texts) if text.lower() in answers)
            return Verdict(np.isin(texts, bad), f"flagged {', '.join(bad)} under {flag.title!r}")
        grades = set(self.table.sample(flag.position)) <= set("ABCDEF")
        if grades and "profile" in flag.title.lower() and self.scheme != "none":
            return Verdict(texts == _NO_GOOD_LEVEL, "in profiles graded F")
        texts = np.where(np.isin(texts, [*filter(FILL.fullmatch, set(texts))]), "", texts)
        patterns = Counter(texts[texts != ""])
        if patterns and all(map(_BITS.fullmatch, patterns)) and self.scheme != "none":
            of_cast = _WHOLE_CAST.intersection(flag.meaning.flag_of.split())
            return None if of_cast else _verdict_of_bits(texts, patterns)
        clues = f"{flag.title_and_unit}\n{self.clues}"
        return judge_flags(texts, clues=clues, scheme=self.scheme)

    def _is_numeric(self, position: int) -> bool:
        return bool(np.isfinite(self.table.some_numbers(position)).any())

    def _positions(self, *roles: str) -> list[int]:
        return [column.position for role in roles for column in self.columns.get(role, [])]

    def _owners(self, flag: TitledColumn) -> list[int]:
        words = flag.meaning.flag_of.split()
        if _is_bare(flag):
            return self._owners_by_place(flag)
        if set(words) <= _POSITION:
            return self._positions("lat", "lon")
        if not (rest := [word for word in words if word not in _WHOLE_CAST]):
            return self._positions(*MEASURED)
        flags = self._positions("flag")
        titles = ["" if k in flags else title for k, title in enumerate(self.table.titles)]
        owners = flagged_titles(flag.meaning, titles) or flagged_titles(
            replace(flag.meaning, flag_of=" ".join(rest)), titles
        )
        left = flag.position - 1
        # Of namesakes each has the flag that follows it, as "SURF_TEMP" has "SURF_FLAG".
        shortened = left >= 0 and set(rest) <= set(words_of(titles[left]))
        return (
            [left] if left in owners or (shortened and not _has_namesake(flag, titles)) else owners
        )

    def _owners_by_place(self, flag: TitledColumn) -> list[int]:
        """A flag that names no value is its left neighbour's, unless it is the row's only one."""
        measured, flags = self._positions(*MEASURED), self._positions("flag")
        left = max((k for k in range(flag.position) if k not in flags), default=-1)
        several = sum(map(_is_bare, self.columns["flag"])) > 1 or flag.title.startswith("QV")
        between_values = left in measured and max(measured) > flag.position
        of_cast = left < 0 or left in self._positions(*LABELS, *TIME_ROLES, "lat", "lon", "floor")
        follows_value = left == flag.position - 1 >= 0 and self._is_numeric(left)
        several |= follows_value and any(position in self.by_position for position in measured)
        return [left] if between_values or (several and not of_cast) else measured


def _verdict_of_bits(texts: np.ndarray, patterns: Counter[str]) -> Verdict:
    """A value's flag warns by a bit that the usual one lacks."""
    bits = {text: int(re.sub(r"\W", "", text), 2) for text in patterns}
    usual = bits[patterns.most_common(1)[0][0]]
    odd = sorted(text for text in bits if bits[text] & ~usual)
    return Verdict(np.isin(texts, odd), f"flagged {', '.join(odd[:3])} (unusual bits)")


def _has_namesake(flag: TitledColumn, titles: list[str]) -> bool:
    return plain(flag.meaning.flag_of) in map(plain, titles)


def _is_bare(flag: TitledColumn) -> bool:
    """pandas numbers repeated titles: "QF", "QF.1"."""
    return all(word[0].isdigit() for word in flag.meaning.flag_of.split())
