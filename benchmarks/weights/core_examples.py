"""What the core finder learns from: synthetic drifts, and variants of the labelled buoys."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.eddies.labelled import as_labels
from clinecast.eddies.catalogue.crossings import crossing_days
from clinecast.eddies.catalogue.density_section import make_sections
from clinecast.eddies.catalogue.layer_changes import measure_layers
from clinecast.eddies.catalogue.section_image import row_depths_m, section_image
from clinecast.read.tracks.screen import screen_track
from clinecast.simulate.drift_clutter import cluttered_drift, varied_lenses
from clinecast.simulate.drift_lenses import lay_lenses
from clinecast.simulate.drift_roughness import with_failing_profiler
from clinecast.simulate.track_edits import displaced, with_water

SPACINGS_HOURS = [(6, 18), 6, (6, 18), 6, 3, (6, 18), 24, (6, 6, 6, 18), 12, (6, 18), 2]
PLAIN_COPIES = 4
"""The first copies of a buoy have no synthetic lenses."""
FEWEST_THINNED_CASTS = 200
THICKNESS_PER_DEPTH = 0.6
"""Labels of real eddies give no thickness."""
CORE_WEIGHT = 6
"""Spread so that a long or thick crossing counts for more, but far from in proportion."""


class Marked(NamedTuple):
    """A section's picture, with the answer and its weight on (column, row, polarity)."""

    channels: np.ndarray
    is_core: np.ndarray
    weight: np.ndarray


def simulated_sections(seed):
    """Lenses are Gaussian, so that the Rankine shape stays unseen."""
    rng = np.random.default_rng([seed, 5])
    hours = SPACINGS_HOURS[seed % len(SPACINGS_HOURS)]
    track, truth, _ = cluttered_drift(
        seed=seed,
        days=160 if np.mean(hours) > 3 else 70,
        hours_apart=hours,
        lens_every_km=float(np.exp(rng.uniform(np.log(35), np.log(120)))),
        unedited=rng.random() < 0.5,
        rough=rng.random() < 0.75,
        rarities=rng.random() < 0.7,
    )
    if rng.random() < 0.35:
        track = with_failing_profiler(track, rng)
    if rng.random() < 0.15:
        track = seldom_deep(track, rng)
    return marked_sections(screen_track(track), as_labels(truth))


def varied_sections(track, labels, copy):
    """Copy 0 is the buoy itself. Others are stretched in depth, thinned, and given more lenses."""
    cast = np.arange(track.sizes["profile"])
    rng = np.random.default_rng([len(cast), copy])
    if copy:
        stretch = rng.uniform(-0.2, 0.2)
        shift_m = np.full((len(cast), 1), stretch) * track.pressure.values
        track = with_water(track, *displaced(track, shift_m))
        labels = labels.assign(core_depth=labels.core_depth / (1 - stretch))
    if copy % 3 == 1 and len(cast) >= FEWEST_THINNED_CASTS:
        track = track.isel(profile=(cast + copy // 3) % 4 < 2)
    if copy >= PLAIN_COPIES:
        track, truth = lay_lenses(track, varied_lenses(track, rng, every_km=rng.uniform(70, 160)))
        labels = pd.concat([labels, as_labels(truth)]) if len(truth) else labels
    if copy % 5 == 4:
        track = screen_track(with_failing_profiler(track, rng).drop_attrs(deep=False))
    return marked_sections(track, labels)


def seldom_deep(track, rng):
    """Many profilers save their battery by turning at 200 or 250 dbar on most casts."""
    shallow = np.arange(track.sizes["profile"]) % rng.choice([3, 4, 8]) > 0
    missed = np.outer(shallow, track.pressure.values > rng.choice([200, 250]))
    kept = (np.where(missed, np.nan, track[name].values) for name in ("temperature", "salinity"))
    return with_water(track, *kept)


def marked_sections(track, labels):
    return [marked(section, labels) for section in make_sections(track)]


def marked(section, labels):
    """An eddy's fringe has no weight, nor has a doubtful eddy: either answer may be right."""
    image = section_image(measure_layers(section))
    days, row_m = section.days[image.casts], row_depths_m(section)
    row_height_m = row_m[1] - row_m[0]
    core_weight = np.zeros((len(days), len(row_m), 2))
    plain_weight = np.ones_like(core_weight)
    start, _, end = crossing_days(labels)
    thickness = labels.reindex(columns=["thickness"]).thickness.to_numpy(float)
    thickness = np.where(np.isnan(thickness), THICKNESS_PER_DEPTH * labels.core_depth, thickness)
    for label, first, last, height_m in zip(
        labels.itertuples(), start, end, thickness, strict=True
    ):
        polarity, off_m = int(label.polarity == "cyclone"), np.abs(row_m - label.core_depth)
        doubtful = label.certainty == "doubtful"
        fringe_days = 0.25 if doubtful else max(0.3, (last - first) / 2)
        fringe_m = max(0.3 * label.core_depth if doubtful else 0.35 * height_m, 2 * row_height_m)
        near = (days >= first - fringe_days) & (days <= last + fringe_days)
        plain_weight[..., polarity][np.outer(near, off_m < fringe_m)] = 0
        in_core = off_m <= max(0.12 * height_m, 0.6 * row_height_m)
        core = np.outer((days >= first) & (days <= last), in_core)
        if core.any() and not doubtful:
            core_weight[..., polarity][core] = CORE_WEIGHT / np.sqrt(core.sum())
    weight = np.where(core_weight > 0, core_weight, plain_weight)
    weight[:, row_m < section.shallowest_core_m] = 0
    return Marked(*(part.astype("f2") for part in (image.channels, core_weight > 0, weight)))
