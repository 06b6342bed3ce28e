"""Casts as the policy is told of them."""

from collections.abc import Sequence

import numpy as np

from clinecast.eddies.sampling.policy import Observation
from clinecast.eddies.warning.alarm import alarm_score
from clinecast.eddies.warning.cast_features import has_signal
from clinecast.eddies.warning.cast_window import CastWindow
from clinecast.eddies.warning.classifier import Answer
from clinecast.eddies.warning.screened_casts import ScreenedCasts


def observe(
    latest: ScreenedCasts,
    windows: Sequence[CastWindow],
    answer: Answer,
    day: np.ndarray,
    spent: np.ndarray,
) -> tuple[list[Observation], np.ndarray]:
    """What the policy is told of each of the casts `latest`, and the warning's probabilities.

    Between them, `windows` hold an answer for each of those casts, in order.
    """
    predicted = np.concatenate([answer(block) for block in windows])
    columns = Observation(
        day=day,
        spent=spent,
        lon_deg=latest.lon_deg,
        lat_deg=latest.lat_deg,
        top_dbar=latest.top_dbar,
        bottom_dbar=latest.bottom_dbar,
        usable=latest.usable,
        comparable=np.concatenate([has_signal(block) for block in windows]),
        chance=alarm_score(predicted).astype(float),
    )
    return [Observation(*row) for row in zip(*columns, strict=True)], predicted
