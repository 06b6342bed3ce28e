"""A forecast for one place in words, beside the average that its anomaly is taken from."""

import numpy as np
import xarray as xr

from clinecast.report.shared.shown_levels import is_profile, shows_layers
from clinecast.report.words.phrases import level_name, metres
from clinecast.report.words.step_text import step_labels, unit_of


def average_name(forecast: xr.Dataset) -> str:
    """As in "the 1984-2023 average"."""
    return f"the {forecast['temperature_anomaly'].attrs['baseline']} average"


def _beside_average(anomaly_degc: float, average: str) -> str:
    """As in "0.4 °C warmer than the 1984-2023 average"."""
    if not round(anomaly_degc, 1):
        return f"close to {average}"
    return f"{abs(anomaly_degc):.1f} °C {'warmer' if anomaly_degc > 0 else 'colder'} than {average}"


def forecast_sentences(column: xr.Dataset, where: str) -> str:
    """What is expected at one place: at its top level, deeper down, and of its thermocline."""
    anomaly = column["temperature_anomaly"].dropna("depth", how="all").mean("time")
    if not anomaly.size:
        return f"There is no forecast at {where}, which has no observations."
    top, *deeper = anomaly
    degc = column["temperature"].sel(depth=top["depth"]).values
    first = int(np.isfinite(degc).argmax())
    now = column.sel(depth=top["depth"]).isel(time=first)
    lower, upper = float(now["temperature_lower"]), float(now["temperature_upper"])
    text = (
        f"At {where}, water at {level_name(top['depth'])} is expected to be {degc[first]:z.1f} °C "
        f"{_when(column, first)}, with an 80% chance of lying between {lower:z.1f} and "
        f"{upper:z.1f} °C. Averaged over the forecast, it is "
        f"{_beside_average(float(top), average_name(column))}"
    )
    for level in deeper[-1:] if is_profile(column) else deeper:
        beside = _beside_average(float(level), "average")
        text += f". At {level_name(level['depth'])} it is {beside}"
    if not shows_layers(column):
        return f"{text}."
    strength = column["thermocline_strength"].values
    if np.isnan(strength).all():
        return f"{text}. No {unit_of(column)} is likely to have a thermocline."
    step = np.nanargmax(strength)
    peak = column.isel(time=step)
    # A band of one depth is no certainty: it stands for the whole interval between two levels.
    levels_m = anomaly["depth"].values
    upper_m = levels_m[levels_m < peak["thermocline_depth_lower"].item()][-1]
    lower_m = levels_m[levels_m > peak["thermocline_depth_upper"].item()][0]
    return (
        f"{text}. The thermocline is strongest {_when(column, int(step))}, "
        f"and then likely steepest between {metres(upper_m, lower_m, joined_by='and')}."
    )


def _when(column: xr.Dataset, step: int) -> str:
    return f"{'from' if unit_of(column) == 'week' else 'in'} {step_labels(column)[step]}"
