"""Training examples for the default network. Real crossings alone are too few to learn from."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.eddies.catalogue.crossings import TIMES, Buoy, overlaps
from clinecast.eddies.catalogue.detection import find_crossings
from clinecast.eddies.catalogue.isopycnals import COLUMNS
from clinecast.eddies.warning.cast_features import network_inputs
from clinecast.eddies.warning.screened_casts import ScreenedCasts
from clinecast.eddies.warning.targets import label_casts
from clinecast.read.tracks.screen import screen_track
from clinecast.simulate.drift import add_faults
from clinecast.simulate.drift_clutter import cluttered_drift, varied_lenses
from clinecast.simulate.drift_lenses import lay_lenses
from clinecast.simulate.drift_roughness import with_failing_profiler
from clinecast.simulate.track_edits import displaced, with_water

_SPACINGS_HOURS = ((6, 18), (6, 18), (6, 18), 6, 6, (6, 6, 6, 18), 12, 3, 1)
_DEEP_DBAR = 760
_ROUGH_SHARE, _FAILING_SHARE = 0.6, 0.25
_MOST_EXAMPLES = 900
_BLOCK_DAYS, _BLOCKS_PER_HELD_BACK = 25, 6


class LabelledCasts(NamedTuple):
    inputs: np.ndarray
    labels: np.ndarray
    held_back: np.ndarray
    """For validation: whole stretches of a drift, the same in every copy of it."""


def joined(parts: Iterable[LabelledCasts]) -> LabelledCasts:
    """Several sets of examples as one."""
    return LabelledCasts(*map(np.concatenate, zip(*parts, strict=True)))


def simulated_examples(seed: int, features: Sequence[str]) -> LabelledCasts:
    """One synthetic drift, labelled by the catalogue as a real one would be."""
    rng = np.random.default_rng([seed, 1])
    spacing = _SPACINGS_HOURS[rng.integers(len(_SPACINGS_HOURS))]
    track, *_ = cluttered_drift(
        seed=seed,
        days=240 if np.mean(spacing) > 3 else 90,
        hours_apart=spacing,
        lens_every_km=float(np.exp(rng.uniform(np.log(35), np.log(250)))),
        # Only deep casts let the catalogue name the deep lenses whose tops the warning sees.
        bottom_dbar=_DEEP_DBAR if seed % 2 else COLUMNS,
        rough=rng.random() < _ROUGH_SHARE,
        rarities=True,
    )
    crossings = _catalogued(track)
    track = track.sel(pressure=slice(0, COLUMNS))
    if rng.random() < _FAILING_SHARE:
        track = with_failing_profiler(track, rng)
    casts = ScreenedCasts.of(add_faults(track, rng) if rng.random() < 0.5 else track)
    return _examples(casts, crossings, np.full(len(casts.days), seed % 12 == 0), features, rng)


def varied_examples(
    buoy: Buoy, copy: int, features: Sequence[str], rng: np.random.Generator
) -> LabelledCasts:
    """A buoy as it might have been. Copy 0 is the buoy itself.

    Others are stretched in depth, and in turn run backwards or have synthetic lenses laid in.
    """
    track, crossings = buoy.track.sel(pressure=slice(0, 1.3 * COLUMNS)), buoy.chances()
    elapsed = (track.time - track.time[0]).values // np.timedelta64(_BLOCK_DAYS, "D")
    track = track.assign(held_back=("profile", elapsed % _BLOCKS_PER_HELD_BACK == 2))
    if copy % 2:
        track, crossings = _backwards(track, crossings)
    if copy:
        stretch = np.full((track.sizes["profile"], 1), rng.uniform(-0.15, 0.15))
        track = with_water(track, *displaced(track, stretch * track.pressure.values))
    if copy % 8 >= 2:
        track, truth = lay_lenses(track, varied_lenses(track, rng, every_km=120))
        found = _catalogued(screen_track(track))
        laid = overlaps(found, truth).any(1) & ~overlaps(found, crossings).any(1)
        crossings = pd.concat([crossings, found[laid]])
    if copy % 3 == 2:
        track = add_faults(track, rng)
    return _examples(
        ScreenedCasts.of(track), crossings, track.held_back.values, features, rng, thin=copy >= 2
    )


def _catalogued(track: xr.Dataset) -> pd.DataFrame:
    return Buoy.graded("", track, find_crossings(track).crossings).chances()


def _backwards(track: xr.Dataset, crossings: pd.DataFrame) -> tuple[xr.Dataset, pd.DataFrame]:
    first, last = track.time.values[[0, -1]]
    track = track.isel(profile=slice(None, None, -1))
    mirrored = {
        new: first + (last - crossings[old]) for new, old in zip(TIMES, TIMES[::-1], strict=True)
    }
    times = track.time.copy(data=first + (last - track.time.values))
    return track.assign_coords(time=times), crossings.assign(**mirrored)


def _examples(
    casts: ScreenedCasts,
    crossings: pd.DataFrame,
    held_back: np.ndarray,
    features: Sequence[str],
    rng: np.random.Generator,
    thin: bool = True,
) -> LabelledCasts:
    """Half of the drifts are thinned, by turns sparse and dense, as a policy would leave them."""
    if thin and rng.random() < 0.5:
        spell = ((casts.days - casts.days[0]) / rng.uniform(2, 8)).astype(int)
        gap_days = rng.choice([0.01, 0.25, 0.5, 1, 1, 1.5, 2, 3], spell[-1] + 1)[spell]
        taken = np.diff(np.floor(casts.days / gap_days), prepend=0) != 0
        casts, held_back = casts.only(taken), held_back[taken]
    asked = np.sort(rng.permutation(len(casts.days))[: _MOST_EXAMPLES if thin else None])
    windows = list(casts.windows(casts.days[asked]))
    return LabelledCasts(
        inputs=np.concatenate([network_inputs(one, features) for one in windows], dtype=np.float16),
        labels=label_casts(casts.days[asked], crossings),
        held_back=held_back[asked],
    )
