"""The titles of flags that say yes or no, and which values a flag's title refers to."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from clinecast.read.vocabulary.title_words import RANKS, Meaning, flag_meaning
from clinecast.read.vocabulary.titles import column_meaning
from clinecast.read.vocabulary.words import WORDS, all_words, words_of


def yes_or_no_flag(name: str, texts: Callable[[], Sequence[str]]) -> Meaning | None:
    """Of "temp_valid" over True and False, but not of "valid_time" over dates."""
    words = words_of(name[:200])
    for kind, marks in WORDS["verdicts"].items():
        if set(words).intersection(marks) and not {"not", "no", "non"} & set(words):
            answers = {text.lower() for text in texts()}
            if answers and answers <= all_words(WORDS["answers"]):
                owner = " ".join(word for word in words if word not in (*marks, "is"))
                return replace(flag_meaning(f"{owner} flag", "") or Meaning("flag"), kind=kind)
    return None


def flagged_titles(flag: Meaning, titles: Sequence[str]) -> list[int]:
    """Which of `titles` a flag belongs to: its namesakes or else those that mean the same."""
    wanted = _identity(flag.flag_of)
    if namesakes := [k for k, title in enumerate(titles) if _identity(title) == wanted]:
        return namesakes

    def essence(name: str) -> tuple[object, ...] | None:
        found = column_meaning(name)
        if not found:
            return None
        return (found.role, found.kind, found.adjusted, found.depth_m, found.bottom)

    # "T_flag" beside "Temperature", but not "SALNTY_FLAG" beside "CTDSAL".
    ranked = {word for word in wanted if word in RANKS or word[0].isdigit()}
    return [
        k
        for k, title in enumerate(titles)
        if essence(title) and essence(title) == essence(flag.flag_of)
        if ranked <= set(_identity(title))
    ]


@lru_cache(maxsize=4096)
def _identity(name: str) -> tuple[str, ...]:
    """The words of a title but for its unit."""
    found = column_meaning(name)
    unit = set(words_of(found.unit)) if found else set()
    return tuple(word for word in words_of(name) if word not in unit)
