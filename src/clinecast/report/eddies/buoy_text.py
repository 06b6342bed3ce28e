"""A buoy's track and its crossings in words."""

import pandas as pd
import xarray as xr


def track_facts(track: xr.Dataset) -> dict[str, object]:
    """Where a report's casts came from."""
    first, last = track.time.values[[0, -1]].astype("datetime64[D]")
    facts = {
        "Buoy": track.attrs["platform"],
        "Casts": f"{track.sizes['profile']:,}, {first} to {last}",
    }
    return facts | {"Input": track.attrs.get("input_files", "a dataset in memory")}


def unusable_cast_sentences(warnings: pd.DataFrame) -> list[str]:
    """One if the latest row of `warn_eddies` rests on earlier casts alone, or else none."""
    if warnings.usable.iloc[-1]:
        return []
    cause = "That cast has too few salinities in the upper water to be judged."
    times = warnings.time[warnings.usable == 1]
    if times.empty:
        return [f"{cause} So have all before it."]
    return [f"{cause} The answer rests on casts up to {times.iloc[-1]:%Y-%m-%d %H:%M} UTC."]


def crossing_caption(row: pd.Series) -> str:
    """A sentence on what a crossing is, and one on its physics."""
    what = (
        f"Eddy {row.eddy}, {row.grade} {row.polarity}, core at {row.core_depth:.0f} m, "
        f"confidence {row.confidence:.2f}."
    )
    if pd.isna(row.radius):
        return f"{what} No vortex was fitted: {row.vortex_fit}."
    return (
        f"{what} Radius {row.radius:.1f} km ({row.radius_lower:.1f} to {row.radius_upper:.1f}), "
        f"swirl {row.swirl_speed:.2f} m/s ({row.swirl_speed_lower:.2f} to "
        f"{row.swirl_speed_upper:.2f}), Rossby number {row.rossby_number:.2f}."
    )
