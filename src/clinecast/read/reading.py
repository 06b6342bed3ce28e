"""The options that every reading function takes, checked before any file is opened."""

# ruff: noqa: RUF009  # `_option` only wraps dataclasses.field.

import codecs
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from types import NoneType
from typing import Any, Self, TypedDict

import numpy as np

from clinecast.core.dates import DATE_ORDERS, DateSpan, date_span
from clinecast.core.errors import InputError
from clinecast.core.time_axis import Step
from clinecast.read.depths import DEEPEST_M

ROLES = (
    *("temperature", "salinity", "depth", "pressure", "time", "lat", "lon"),
    *("station", "cast", "platform"),
)
HEMISPHERE_SIGNS = {"lat": {"N": 1, "S": -1}, "lon": {"E": 1, "W": -1}}
_ROLES_WITH_UNITS = ROLES[:5]
FLAG_SCHEMES = (
    *("argo", "woce", "igoss", "qartod", "odv", "seadatanet", "wod", "imos", "tao"),
    "none",
)


class Reading(TypedDict, total=False):
    """How to read the input, and which part of it."""

    region: Sequence[float] | None
    """West, east, south and north, in degrees."""
    depth: Sequence[float] | None
    """Top and bottom, in metres."""
    period: Sequence[Any] | None
    """First and last date. A year, month or day is taken whole."""
    step: int | str | None
    """"week" or the months (1, 2 or 3) to average over, or "cast" to keep every cast."""
    levels: Sequence[float] | str | None
    """Depths in metres on which to put terrain-following levels and casts."""
    names: Mapping[str, str] | None
    """The variable or column for a role, such as {"temperature": "T2"}."""
    units: Mapping[str, str] | None
    """Units that replace the input's, such as {"depth": "ft"}, or {"lon": "W"} for casts."""
    origin: Any
    """The date that the input's times count from, or the date of an input with no time."""
    dates: str | None
    """"dmy", "mdy" or "ymd", for a table whose dates do not show which."""
    encoding: str | None
    """Of text that is not Unicode, such as "cp949"."""
    flags: str | None
    """The scheme of quality flags that do not name theirs, such as "woce"; "none" ignores flags."""
    vtransform: int | None
    """1 or 2, for ROMS files that do not say."""


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


def _region(value: Any) -> tuple[float, ...]:
    west, east, south, north = map(float, value)
    _require(-90 <= south <= north <= 90 and abs(west) <= 360 and abs(east) <= 360)
    return west, east, south, north


def _depth(value: Any) -> tuple[float, ...]:
    top, bottom = map(float, value)
    _require(0 <= top <= bottom)
    return top, bottom


def _levels(value: Any) -> tuple[float, ...]:
    levels = sorted(set(map(float, value.split(",") if isinstance(value, str) else value)))
    _require(levels and all(0 <= level <= DEEPEST_M for level in levels))
    return tuple(levels)


def _period(value: Any) -> DateSpan:
    start, end = (date_span(date, "period") for date in value)
    _require(start.first <= end.last)
    return DateSpan(start.first, end.last)


def _origin(value: Any) -> np.datetime64:
    return date_span(value, "origin").first


def _text_encoding(name: Any) -> str:
    "a".encode(name)  # Refuses codecs that are not for text, too.
    return codecs.lookup(name).name


def _one_of(*allowed: Any) -> Any:
    return lambda value: allowed[[str(one) for one in allowed].index(str(value).lower())]


def _by_role(roles: Sequence[str]) -> Any:
    def check(value: Any) -> dict[str, str]:
        long = {"latitude": "lat", "longitude": "lon"}
        named = {long.get(role, role): str(name) for role, name in dict(value).items()}
        _require(set(named) <= set(roles))
        return named

    return check


def _units(value: Any) -> dict[str, str]:
    units: dict[str, str] = _by_role([*_ROLES_WITH_UNITS, *HEMISPHERE_SIGNS])(value)
    for role in set(units) & set(HEMISPHERE_SIGNS):
        units[role] = units[role].upper()
        _require(units[role] in HEMISPHERE_SIGNS[role])
    return units


def _option(check: Callable[[Any], Any], expected: str, unset: Callable[[], Any] = NoneType) -> Any:
    """`check` gives the plain value or raises, and `unset` makes the default."""
    return field(default_factory=unset, metadata={"check": check, "expected": expected})


@dataclass(frozen=True)
class ReadOptions:
    """`Reading`, checked and in plain types."""

    region: tuple[float, ...] | None = _option(
        _region, "west, east, south and north in degrees, with south below north"
    )
    depth: tuple[float, ...] | None = _option(
        _depth, "a top and then a bottom, in metres below the surface"
    )
    period: DateSpan | None = _option(_period, "a first and then a last date, such as 1993 2020-06")
    step: Step = _option(_one_of("week", 1, 2, 3, "cast"), "week; 1, 2 or 3 months; or cast")
    levels: tuple[float, ...] | None = _option(_levels, "depths in metres, such as 0,10,20")
    names: dict[str, str] = _option(
        _by_role(ROLES), f"a name for a role among {', '.join(ROLES)}", dict
    )
    units: dict[str, str] = _option(
        _units,
        f"a unit for one of {', '.join(_ROLES_WITH_UNITS)}; N or S for lat; or E or W for lon",
        dict,
    )
    origin: np.datetime64 | None = _option(_origin, "a date such as 2000-01-01")
    dates: str | None = _option(_one_of(*DATE_ORDERS), "dmy, mdy or ymd")
    encoding: str | None = _option(_text_encoding, "an encoding such as cp1252 or cp949")
    flags: str | None = _option(_one_of(*FLAG_SCHEMES), f"one of {', '.join(FLAG_SCHEMES)}")
    vtransform: int | None = _option(_one_of(1, 2), "1 or 2")
    every_cast: bool = False
    """Whether `step` was "cast"."""
    keeps_days: bool = False
    """Whether daily or finer values are left for the caller to average into steps."""

    @classmethod
    def checked(cls, reading: Mapping[str, Any]) -> Self:
        rules = {option.name: option.metadata for option in fields(cls) if option.metadata}
        if unknown := set(reading) - set(rules):
            raise TypeError(f"unexpected keyword arguments: {', '.join(sorted(unknown))}")
        given = {key: value for key, value in reading.items() if value is not None}
        options: dict[str, Any] = {}
        for key, value in given.items():
            try:
                options[key] = rules[key]["check"](value)
            except (ValueError, TypeError, OverflowError, LookupError):
                expected = rules[key]["expected"]
                raise InputError(f"`{key}`: expected {expected}, found {value}.") from None
        if options.get("step") == "cast":
            options |= {"step": None, "every_cast": True}
        return cls(**options)
