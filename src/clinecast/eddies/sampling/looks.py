"""Casts as the policy is told of them."""

import numpy as np

from clinecast.eddies.sampling.policy import Look
from clinecast.eddies.warning.alarm import alarm_score
from clinecast.eddies.warning.cast_features import has_signal
from clinecast.eddies.warning.classifier import Answer
from clinecast.eddies.warning.screened_casts import ScreenedCasts


def latest_looks(
    casts: ScreenedCasts, answer: Answer, day: np.ndarray, spent: np.ndarray
) -> tuple[list[Look], np.ndarray]:
    """For as many of the last of `casts` as there are mission days: looks, and probabilities."""
    latest = casts.only(slice(-len(day), None))
    windows = list(casts.windows(latest.days))
    said = np.concatenate([answer(block) for block in windows])
    columns = Look(
        day=day,
        spent=spent,
        lon_deg=latest.lon_deg,
        lat_deg=latest.lat_deg,
        top_dbar=latest.top_dbar,
        bottom_dbar=latest.bottom_dbar,
        usable=latest.usable,
        comparable=np.concatenate([has_signal(block) for block in windows]),
        chance=alarm_score(said).astype(float),
    )
    return [Look(*row) for row in zip(*columns, strict=True)], said
