"""The warning as it would have been given at sea, before later casts showed up a bad clock."""

import numpy as np
import xarray as xr

from clinecast.core.track import days_since_1970, time_from_days
from clinecast.eddies.warning.cast_choice import HISTORY_DAYS
from clinecast.eddies.warning.classifier import Classifier
from clinecast.read.tracks.clocks import Stamps, true_days, unsettled_casts
from clinecast.read.tracks.screen import without_repeats

_SECOND_DAYS = 1 / 86400
_RECALLED_CASTS = 150
"""Far more than it takes to judge a clock."""


def predict_as_received(
    classifier: Classifier, given: xr.Dataset, track: xr.Dataset, device: str
) -> np.ndarray:
    """Probabilities for each cast of `track`, which is `given` at its true times.

    Dates are put right in hindsight. Where the casts so far would have been dated otherwise, the
    answer is worked out again from those alone.
    """
    predicted = classifier.predict(track, device)
    given = without_repeats(given)
    stamps = Stamps.of(given)
    hindsight = true_days(stamps)
    for cast in unsettled_casts(stamps):
        so_far = slice(max(cast - _RECALLED_CASTS, 0), cast + 1)
        days = true_days(stamps.only(so_far))
        age, true_age = days[-1] - days, hindsight[cast] - hindsight[so_far]
        recent = np.minimum(age, true_age) <= HISTORY_DAYS
        if (np.abs(age - true_age)[recent] < _SECOND_DAYS).all():
            continue
        # Casts before those recalled keep their place behind the first of them.
        days = np.append(hindsight[: so_far.start] - hindsight[so_far.start] + days[0], days)
        read = (days <= days[-1]) & (days >= days[-1] - HISTORY_DAYS)
        known = given.isel(profile=stamps.row[: cast + 1][read])
        known = known.assign_coords(time=("profile", time_from_days(days[read]))).sortby("time")
        row = np.abs(days_since_1970(track.time) - hindsight[cast]) < _SECOND_DAYS
        predicted[row] = classifier.predict(known, device)[-1]
    return predicted
