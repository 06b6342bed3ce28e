"""Splits a title into the words of words.toml."""

import re
import tomllib
import unicodedata
from functools import lru_cache
from importlib.resources import files
from typing import Any

_UNIT_ENDINGS = ("c", "f", "k", "m", "ft", "psu", "ppt", "dbar", "db")
"""These may end words that are run together, as in "tempc" and "depthm"."""


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _lists(data: Any) -> Any:
    if isinstance(data, str):
        return tuple(_folded(data).split())
    return {key: _lists(value) for key, value in data.items()}


def load_toml(file: str) -> dict[str, Any]:
    """A file of this folder."""
    return tomllib.loads(files(__package__).joinpath(file).read_text("utf-8"))


def word_lists(file: str) -> dict[str, Any]:
    """A file of this folder, with each string as a tuple of words."""
    return dict(_lists(load_toml(file)))


def all_words(lists: Any) -> set[str]:
    return set().union(*map(all_words, lists.values())) if isinstance(lists, dict) else set(lists)


WORDS = word_lists("words.toml")
_KNOWN = all_words(WORDS)
# Two letters turn up inside any long word.
_PIECES = {word for word in _KNOWN if len(word) > 2} | {"id", "no", "nr", "of", "qc", "sd"}


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """`name` without case, accents, spaces or punctuation."""
    return re.sub(r"[\W_]", "", _folded(name))


def words_of(text: str) -> list[str]:
    """ "SampleDepth_m" and "sampledepthm" both give sample, depth and m."""
    words: list[str] = []
    for run in re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+", unicodedata.normalize("NFKC", text)):
        humps = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", run).split()
        for word in map(_folded, [run] if _pieces(_folded(run[:40])) else humps):
            words += _pieces(word[:40]) or [word]
    return words


@lru_cache(maxsize=4096)
def _pieces(word: str) -> tuple[str, ...]:
    """Known words that make up the whole of `word`; none if there are no such."""
    if word in _KNOWN or word in _UNIT_ENDINGS:
        return (word,)
    for cut in range(len(word) - 1, 1, -1):
        start, rest = word[:cut], word[cut:]
        may_end = len(rest) > 2 or rest in _PIECES or rest in _UNIT_ENDINGS
        if start in _PIECES and may_end and (pieces := _pieces(rest)):
            return (start, *pieces)
    return ()
