"""Sets the casts that the policy took beside an even schedule and an oracle."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.track import days_since_1970
from clinecast.eddies.catalogue.crossings import crossing_days, overlaps, within
from clinecast.eddies.catalogue.detection import find_crossings
from clinecast.read.tracks.screen import screen_track

Comparison = dict[Any, dict[Any, float]]

RESOLVING_CASTS = 4
_PHASES = 6
_GOLDEN_RATIO = 0.618034


def fixed_schedules(available: int, count: int) -> list[np.ndarray]:
    """Even schedules of `count` casts, in several phases, so that none is lucky."""
    phases = (np.arange(_PHASES) + 0.5) / _PHASES
    return [((np.arange(count) + phase) * available / count).astype(int) for phase in phases]


def oracle_schedule(inside: np.ndarray, count: int) -> np.ndarray:
    """`count` casts by one who knows the eddies: inside them first, and evenly elsewhere.

    `inside` is on (cast, crossing). Crossings take turns, so each is resolved before any is rich.
    """
    turn = np.full(len(inside), np.inf)
    for column in (*inside.T, ~inside.any(1)):
        # Steps of the golden ratio visit a stretch evenly, however early they are cut short.
        rank = np.argsort(np.argsort(np.arange(column.sum()) * _GOLDEN_RATIO % 1))
        is_crossing = inside[column].any()
        turn[column] = np.minimum(turn[column], rank + (0 if is_crossing else len(inside)))
    return np.sort(np.argsort(turn, kind="stable")[:count])


def compare_schedules(
    track: xr.Dataset, crossings: pd.DataFrame, taken: pd.DataFrame, *, estimates: bool = True
) -> pd.DataFrame:
    """A row each for the policy, a fixed schedule and an oracle.

    All three make as many casts over the same depth ranges, so they travel equally far, and
    shallow bursts earn no part of the gain. `estimates` adds what the catalogue makes of each.
    """
    start, _, end = crossing_days(crossings)
    inside = within(days_since_1970(track.time), start, end)

    def tally(casts: np.ndarray) -> dict[str, float]:
        hits = inside[casts].sum(0)
        return {
            "casts": len(casts),
            "metres": (taken.to_dbar - taken.from_dbar).abs().sum(),
            "casts_inside": inside[casts].any(1).sum(),
            "crossings_resolved": (hits >= RESOLVING_CASTS).sum(),
            "crossings_missed": (hits == 0).sum(),
        } | (_estimate_errors(track.isel(profile=casts), crossings) if estimates else {})

    schedules = {
        "policy": [taken.index.to_numpy()],
        "fixed": fixed_schedules(len(inside), len(taken)),
        "oracle": [oracle_schedule(inside, len(taken))],
    }
    rows = {name: pd.DataFrame(map(tally, each)).mean() for name, each in schedules.items()}
    table = pd.DataFrame(rows).T.rename_axis("schedule")
    return table.assign(gain=table.casts_inside / (table.casts_inside["fixed"] or np.nan))


def _estimate_errors(thinned: xr.Dataset, crossings: pd.DataFrame) -> dict[str, float]:
    try:
        found = find_crossings(screen_track(thinned)).crossings
    except InputError:
        found = crossings.iloc[:0]
    true, seen = np.nonzero(overlaps(crossings, found))
    errors = {"crossings_recovered": float(len(set(true)))}
    for name, column in (("chord_error_km", "chord_length"), ("core_error_m", "core_depth")):
        miss = found[column].to_numpy(float)[seen] - crossings[column].to_numpy(float)[true]
        errors[name] = pd.Series(np.abs(miss)).mean()
    return errors


def comparison_table(comparison: Comparison) -> pd.DataFrame:
    """`compare_schedules`, by schedule, turned on its side for reading."""
    table = pd.DataFrame(comparison).drop("gain").round(1)
    return table.rename(lambda name: name.replace("_", " ")).reset_index(names="")


def gain_sentence(comparison: Comparison) -> str:
    """The result of `compare_schedules`, by schedule, in words."""
    if np.isnan(comparison["policy"]["gain"]):
        return "No gain can be given: a fixed schedule puts no cast inside an eddy on this drift."
    policy, fixed, oracle = (comparison[name] for name in ("policy", "fixed", "oracle"))
    return (
        f"Gain: {policy['gain']:.2f} times the casts inside eddies of a fixed schedule of the same "
        f"cost. An oracle reaches {oracle['gain']:.2f}. Crossings missed: "
        f"{policy['crossings_missed']:.0f}, against {fixed['crossings_missed']:.1f} on the fixed "
        "schedule."
    )
