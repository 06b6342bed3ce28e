"""Depths, positions and chances as a sentence gives them: no finer than is of use."""

from collections.abc import Sequence
from typing import SupportsFloat

from clinecast.core.track import within_half_turn

_WHOLE_METRES_FROM_M = 10
_MOST_DECIMALS = 3


def metres(*depths_m: float, joined_by: str = "to") -> str:
    """As in "15 to 29 m" or "2.5 m", with more decimals only to tell two depths apart."""
    for decimals in range(_MOST_DECIMALS + 1):
        rounded = [
            round(float(depth), decimals if depth >= _WHOLE_METRES_FROM_M else max(decimals, 1))
            for depth in depths_m
        ]
        if len(set(rounded)) == len(set(depths_m)):
            break
    return f" {joined_by} ".join(f"{depth:g}" for depth in rounded) + " m"


def level_name(depth_m: SupportsFloat) -> str:
    """What follows "at": "the surface" or "35 m"."""
    return metres(float(depth_m)) if float(depth_m) else "the surface"


def position_text(lon_deg: float, lat_deg: float) -> str:
    return f"{degrees_north(lat_deg)} {degrees_east(lon_deg)}"


def degrees_east(lon_deg: float) -> str:
    return _degrees(within_half_turn(lon_deg), "EW")


def degrees_north(lat_deg: float) -> str:
    return _degrees(lat_deg, "NS")


def _degrees(angle: float, sides: str) -> str:
    side = "" if round(angle, 3) in (0, -180) else sides[int(angle < 0)]
    return f"{abs(round(angle, 3)):g}°{side}"


def percent(chance: SupportsFloat, *, in_table: bool = False) -> str:
    """Never 0% or 100%: no forecast is certain."""
    whole = round(100 * float(chance))
    under, over = ("<", ">") if in_table else ("under ", "over ")
    return f"{under}1%" if whole < 1 else f"{over}99%" if whole > 99 else f"{whole}%"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves °C and names as they are."""
    return text[:1].upper() + text[1:]


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def span(first: str, last: str) -> str:
    """As in "2001 to 2020", or just one of the two if they are the same."""
    return first if first == last else f"{first} to {last}"
