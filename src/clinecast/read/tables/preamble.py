"""What the lines above a table state for all its rows: "Latitude: 44.5" and the like."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from clinecast.read.tables.header import split_line
from clinecast.read.vocabulary.titles import Title, meaning

_LABELS = ("station", "cast", "platform")
_NUMBERS = ("time", "lat", "lon", "depth", "floor")
_KEY = re.compile(
    r"(?:^|[\t,;]|\s\s|(?<=[\dNSEWm])\s)\s*"  # A line may hold several keys,
    r"(?!(?:[NSEW]|m|ft)\b)"  # of which none starts with the unit of the value before.
    r"([^\W\d][^:=\t,;\d]*?)\s*[:=]\s*"
)


def stated_above(lines: Sequence[str], separator: str, given: Collection[object]) -> dict[str, str]:
    """Each key with its value, but for the roles that are `given` by columns."""
    stated: dict[str, str] = {}
    for line in lines:
        for key, value in _pairs(line[:300].strip("#%*/! \t"), separator):
            role = _role(key)
            has_value = bool(value) if role in _LABELS else re.match(r"\W*\w{0,9}\W*\d", value)
            # A date above a column of clock times is wanted too.
            if role and has_value and (role not in given or role == "time"):
                stated.setdefault(key, value)
    return stated


@lru_cache(maxsize=1024)
def _role(key: str) -> str | None:
    found = meaning(Title(key), in_table=True)
    if not found or not found.sure or found.role not in (*_LABELS, *_NUMBERS):
        return None
    # A header's location is as often the whole sea, and its water depth is the floor's.
    return {"location": None, "water": "floor"}.get(found.kind, found.role)


def _pairs(line: str, separator: str) -> list[tuple[str, str]]:
    parts = _KEY.split(line)
    if len(parts) > 1 and not parts[0]:
        values = [value.strip(' \t,;"') for value in parts[2::2]]
        return list(zip(parts[1::2], values, strict=True))
    cells = [cell for cell in split_line(line, separator) if cell]
    return list(zip(cells[::2], cells[1::2], strict=False))
