"""Which values a quality flag condemns, by the file's own legend or by a scheme in flags.toml."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError
from clinecast.read.vocabulary.words import load_toml

_DATA = load_toml("flags.toml")
_SCHEMES: dict[str, dict[str, Any]] = _DATA["schemes"]
_ASCII_DIGITS = range(ord("0"), ord("9") + 1)
_SMALLEST_FLOAT_FILL = 1e9
_NO_SCHEME = "no scheme is named: `flags` gives one"
_GHRSST_USABLE = frozenset("45")
_NERRS = re.compile(r"(<-?\d>).*|(?:\{[a-z]{3}\} *)+")
"""A flag and its reasons, as in "<-3> [GIM]"; or mere comments on a row, as in "{CSM}"."""
_RARE_SHARE = 0.02
"""A code that marks so few values is taken as a warning, whatever it means."""


class Verdict(NamedTuple):
    bad: np.ndarray
    note: str
    """Ends "Dropped N values ...", as in "flagged 3, 4 (Argo's flags)". Empty if none is bad."""


@dataclass(frozen=True)
class Rule:
    """From flags to whether each condemns its value. A blank flag never does."""

    basis: str
    """Whose flags these are taken to be, for notes."""
    kept: frozenset[str] | None
    """None keeps every value."""

    def __call__(self, flags: np.ndarray) -> np.ndarray:
        codes, spellings = _factorized(flags)
        return np.array([self.condemns(flag) for flag in spellings], bool)[codes]

    def condemns(self, flag: str) -> bool:
        if self.kept is None or not flag or flag in self.kept:
            return False
        return not _is_good(flag)


def judge_flags(flags: np.ndarray, *, clues: str, scheme: str | None) -> Verdict:
    """For flags that are all in memory, and have no legend. The keywords are those of `rule`."""
    judge = rule(clues=clues, scheme=scheme, seen=flags)
    bad = judge(flags)
    found = sorted(set(_factorized(np.asarray(flags)[bad])[1]) - {""})
    return Verdict(bad, f"flagged {', '.join(found[:10])} ({judge.basis})" if found else "")


def rule(
    *,
    clues: str,
    legend: Mapping[str, str] | None = None,
    scheme: str | None = None,
    seen: np.ndarray | None = None,
) -> Rule:
    """The rule for one variable's flags, which may be numbers, characters or words.

    `clues` is the flag's title and then, on further lines, any text that may name its scheme.
    The file's `legend` (flag to meaning) comes first, then a scheme that the title names, then
    `scheme`, then one that the other clues name. Failing all, the flags `seen` decide. A `scheme`
    of "none" condemns nothing.
    """
    if scheme == "none":
        return Rule("ignored", None)
    counts = _counts(np.array([]) if seen is None else seen)
    if _is_ghrsst(clues, legend or {}, counts):
        return Rule("GHRSST's legend", _GHRSST_USABLE)
    if kept := {_spelling(flag) for flag, meaning in (legend or {}).items() if _is_good(meaning)}:
        return Rule("the file's legend", frozenset(kept))
    is_nerrs = any(map(_NERRS.fullmatch, counts))
    name = "nerrs" if is_nerrs else _named(clues.partition("\n")[0]) or scheme
    # A header may mention a programme whose flags the file does not use.
    if not name and (mentioned := _named(clues)) and mentioned in _fitting(counts):
        name = mentioned
    if name:
        return Rule(f"{_SCHEMES[name]['title']} flags", frozenset(_SCHEMES[name]["keep"]))
    return Rule(_NO_SCHEME, _safe(counts))


def has_no_scheme(basis: str) -> bool:
    return _NO_SCHEME in basis


def check_understood(dropped: np.ndarray, count: int, basis: str, where: str) -> None:
    """Refuse to drop more than a few of `count` values for numbers that no scheme has.

    `dropped` holds the flag of each value that would go, and `basis` is the rule's or its note.
    """
    if not has_no_scheme(basis):
        return
    unknown = {flag: n for flag, n in _counts(dropped).items() if re.fullmatch(r"-?\d\d+", flag)}
    if (marked := sum(unknown.values())) > max(_RARE_SHARE * count, 1):
        raise InputError(
            f"{where}: expected quality flags of a known scheme or with a legend, found "
            f"{', '.join(sorted(unknown)[:10])} on {marked:,} of {count:,} values. If these codes "
            "mark bad values, blank those values; if not, ignore the flags.",
            remedy={"flags": "none"},
        )


def _is_ghrsst(clues: str, legend: Mapping[str, str], counts: Counter[str]) -> bool:
    """Its levels rise from 0 to 5, and each producer words their legend in its own way."""
    levels = {_spelling(flag): meaning for flag, meaning in legend.items()}
    if not clues.lower().startswith("quality_level") or set(levels or counts) - {"", *"012345"}:
        return False
    if levels:
        return "5" in levels and not _says("bad", levels["5"])
    return "ghrsst" in clues.lower() or counts["5"] > counts["0"] + counts["1"]


def _named(clues: str) -> str | None:
    matches = {name: re.search(one["named_by"], clues.lower()) for name, one in _SCHEMES.items()}
    starts = {name: match.start() for name, match in matches.items() if match}
    return min(starts, key=starts.__getitem__, default=None)


def _fitting(counts: Counter[str]) -> list[str]:
    """The schemes that have every digit seen, and that keep the commonest of the usual flags."""
    digits = set(counts) & set("0123456789")
    most = max(counts[flag] for flag in _DATA["usual"])
    commonest = {flag for flag in _DATA["usual"] if counts[flag] == most}
    return [
        name
        for name, one in _SCHEMES.items()
        if digits <= set(one["keep"] + one["drop"]) and commonest & set(one["keep"])
    ]


def _safe(counts: Counter[str]) -> frozenset[str]:
    """The flags that no fitting scheme drops."""
    if not counts:
        return frozenset(_DATA["usual"])
    kept = set(_DATA["usual"])
    for name in _fitting(counts):
        kept -= set(_SCHEMES[name]["drop"]) - set(_SCHEMES[name].get("no_value", ()))
    # A provider's own code, such as "A" or 100, is its mark of a good value if most values have it.
    commonest = counts.most_common(1)[0][0]
    if not re.fullmatch(r"\d|-\d+|\W", commonest) and not _says("bad", commonest):
        kept.add(commonest)
    return frozenset(kept)


@cache
def _is_good(meaning: str) -> bool:
    return _says("unjudged", meaning) or (_says("good", meaning) and not _says("bad", meaning))


def _says(verdict: str, meaning: str) -> bool:
    return bool(re.search(_DATA["meanings"][verdict], meaning.lower().replace("_", " ")))


def _counts(flags: np.ndarray) -> Counter[str]:
    codes, spellings = _factorized(flags)
    counts: Counter[str] = Counter()
    for flag, count in zip(spellings, np.bincount(codes.ravel()), strict=False):
        counts[flag] += int(count)
    return counts


def _factorized(flags: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """An index for each flag into a short list of spellings."""
    flags = np.asarray(flags)
    native = flags.astype(flags.dtype.newbyteorder("="), copy=False)
    codes, distinct = pd.factorize(native.ravel(), use_na_sentinel=False)
    return codes.reshape(flags.shape), [_spelling(flag) for flag in distinct]


def _spelling(flag: Any) -> str:
    """One text for 4, 4.0, "4,0", b"4" and the byte 52, as SeaDataNet stores it; "" for a fill."""
    text = (flag.decode("latin-1") if isinstance(flag, bytes) else str(flag)).strip(" \t\0").lower()
    if coded := _NERRS.fullmatch(text):
        return coded[1] or ""
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return "" if text in _DATA["fills"] else text
    if number in _ASCII_DIGITS:
        return chr(int(number))
    text = f"{number:g}"
    return "" if text in _DATA["fills"] or abs(number) > _SMALLEST_FLOAT_FILL else text
