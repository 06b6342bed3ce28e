"""Depths as a sentence gives them: no finer than a reader can use."""

from typing import SupportsFloat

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
