"""Finds the casts of a fouled conductivity cell, in hindsight.

Fouling shifts salinity through the whole cast and leaves temperature alone. It sets in between
one cast and the next, and often wears off over days. Real water does otherwise: another water mass
has another temperature, and heave changes salinity only where that varies with depth. So the
offset is read in deep water, where salinity is steadiest.
"""

from itertools import pairwise

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.track import days_since_1970

_LAYER_DBAR = 50
_DEEP_DBAR = 300
"""Below the halocline."""
_LEAST_DEEP_LAYERS = 3
"""A cast with fewer cannot clear the cell, unless the platform's others go no deeper."""
_LEAST_CASTS = 3
"""Of two that disagree, either may be wrong."""
_ONSET_SALINITY = 0.04
"""An unexplained jump from one cast to the next that begins a fault."""
_RECOVERED_SALINITY = 0.01
"""An unexplained offset that ends one. It moves a surface in the halocline by about a metre."""
_HEAVE_DBAR = 50
"""How far deep water may be raised or lowered with no help from its temperature to show it."""
_SALINITY_PER_DEGC = 0.15
"""Goes with a change of temperature: half as much again as keeps cold water's density the same."""
_OTHER_WATER_DEGC = 0.3
"""A layer whose temperature has changed by more says nothing of the cell."""
_SEASON = pd.Timedelta(days=90)
"""Long enough to hold sound casts on a buoy that is fouled for weeks on end."""
_SOUND_QUANTILE = 0.8
"""A fouled cell nearly always reads fresh, so sound casts are among a season's saltier ones."""
_STEADY_SHARE = 2 / 3
"""If this share of a record's casts agree in deep water, they are taken to be sound."""
_NEARBY_CASTS = 15
_REFINEMENTS = 2


def find_fouled(track: xr.Dataset) -> np.ndarray:
    """Marks each cast of a fault, from its onset to the end of its recovery."""
    salinity, temperature = (_layer_means(track[name]) for name in ("salinity", "temperature"))
    deep = salinity.columns[salinity.columns.to_numpy() >= _DEEP_DBAR]
    layers = (salinity[deep] + temperature[deep]).count(axis=1).to_numpy()
    if np.count_nonzero(layers) < _LEAST_CASTS:
        return np.zeros(len(layers), bool)
    judged = layers >= min(_LEAST_DEEP_LAYERS, np.median(layers[layers > 0]))
    offset = np.full(len(judged), np.nan)
    offset[judged] = _fault_offsets(salinity[judged], temperature[judged])
    fouled = _with_shallow_casts(offset, salinity.drop(columns=deep))
    return fouled & salinity.notna().any(axis=1).to_numpy()


def _layer_means(values: xr.DataArray) -> pd.DataFrame:
    """A row a cast, by its time, and a column a layer, by the pressure at its top."""
    top_dbar = values.pressure.values // _LAYER_DBAR * _LAYER_DBAR
    means = pd.DataFrame(values.values.T).groupby(top_dbar).mean().T
    # Rolling windows need times that never fall.
    days = np.maximum.accumulate(days_since_1970(values.time))
    return means.astype(float).set_axis(pd.to_timedelta(days, "D"))


def _fault_offsets(salinity: pd.DataFrame, temperature: pd.DataFrame) -> np.ndarray:
    """The cell's error at each of these deep casts, and 0 where it is sound."""
    jump = _unexplained(
        salinity, temperature, salinity.ffill().shift(), temperature.ffill().shift()
    )
    usual = (
        _without_salty_faults(salinity, temperature)
        .rolling(_SEASON, center=True)
        .quantile(_SOUND_QUANTILE),
        temperature.rolling(_SEASON, center=True).median(),
    )
    offset = _from_onsets(_unexplained(salinity, temperature, *usual), jump)
    for _ in range(_REFINEMENTS):
        usual = _nearby(salinity, offset == 0), _nearby(temperature, offset == 0)
        offset = _from_onsets(_unexplained(salinity, temperature, *usual), jump)
    return offset


def _without_salty_faults(salinity: pd.DataFrame, temperature: pd.DataFrame) -> pd.DataFrame:
    """Casts that are saltier than a whole record's steady water must not set a season's level."""
    offset = _unexplained(salinity, temperature, _typical(salinity), _typical(temperature))
    if np.mean(np.abs(offset) <= _RECOVERED_SALINITY) < _STEADY_SHARE:
        return salinity
    return salinity.mask(np.broadcast_to(offset[:, None] > _ONSET_SALINITY, salinity.shape))


def _typical(layers: pd.DataFrame) -> pd.DataFrame:
    return layers.median().to_frame().T


def _nearby(layers: pd.DataFrame, sound: np.ndarray) -> pd.DataFrame:
    """The median of the nearest sound casts, carried across each fault."""
    numbered = layers.reset_index(drop=True)
    usual = numbered[sound].rolling(_NEARBY_CASTS, center=True, min_periods=1).median()
    return usual.reindex(numbered.index).interpolate(limit_direction="both")


def _unexplained(
    salinity: pd.DataFrame,
    temperature: pd.DataFrame,
    usual_salinity: pd.DataFrame,
    usual_temperature: pd.DataFrame,
) -> np.ndarray:
    """The change of deep salinity, less all that heave or other water could account for."""
    change = salinity.to_numpy() - usual_salinity.to_numpy()
    warming = np.abs(temperature.to_numpy() - usual_temperature.to_numpy())
    gradient = np.fmax(_gradient_per_dbar(salinity), _gradient_per_dbar(usual_salinity))
    natural = _HEAVE_DBAR * np.nan_to_num(gradient) + _SALINITY_PER_DEGC * warming
    excess = change - np.clip(change, -natural, natural)
    excess[warming > _OTHER_WATER_DEGC] = 0
    return (
        pd.DataFrame(excess[:, salinity.columns.to_numpy() >= _DEEP_DBAR]).median(axis=1).to_numpy()
    )


def _gradient_per_dbar(layers: pd.DataFrame) -> np.ndarray:
    """The size of the gradient between each layer and the one above."""
    steps = np.diff(layers.to_numpy(), prepend=np.nan)
    return np.abs(steps) / np.diff(layers.columns, prepend=np.nan)


def _from_onsets(offset: np.ndarray, jump: np.ndarray) -> np.ndarray:
    """`offset` from each jump for as long as it lasts, and 0 elsewhere."""
    sign = np.where(np.abs(offset) > _RECOVERED_SALINITY, np.sign(offset), 0)
    # The first cast has none before it, and may be fouled already.
    onset = sign * np.append(offset[:1], jump[1:]) > _ONSET_SALINITY
    run = np.cumsum(np.diff(sign, prepend=0) != 0)
    return np.where(pd.Series(onset).groupby(run).cummax(), offset, 0)


def _with_shallow_casts(offset: np.ndarray, shallow: pd.DataFrame) -> np.ndarray:
    """Marks the faults, with the casts in them whose `offset` is NaN for want of deep water."""
    fouled = np.abs(offset) > 0
    step = (shallow - shallow.ffill().shift()).median(axis=1).fillna(0).to_numpy()
    judged = np.flatnonzero(np.isfinite(offset))
    for before, after in pairwise(judged):
        if fouled[before] or fouled[after]:
            # The cell changed where the casts' own salinity stepped furthest that way.
            towards = step[before + 1 : after + 1] * (offset[after] - offset[before])
            change = before + 1 + towards.argmax()
            fouled[before:change], fouled[change:after] = fouled[before], fouled[after]
    return fouled
