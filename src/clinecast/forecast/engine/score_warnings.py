"""Signs that the scores of saved forecasts do not mean what they seem to."""

from collections.abc import Iterator, Sequence

from clinecast.forecast.engine.entrants import Entrant
from clinecast.forecast.engine.job import Job
from clinecast.forecast.engine.result import baseline_years
from clinecast.forecast.models.forecaster import Arrays
from clinecast.forecast.verify.scores import TERMS

SHIFTS = (-1, 0, 1)
"""In steps. The sums "shifted" hold each entrant's squared errors against these."""
_MISCOUNTED_SHARE = 0.5
"""Leads look miscounted if shifting them by a step leaves under this share of the squared error."""
_GROSS_ERROR_RATIO = 25
"""To the seasonal mean's squared error. No forecast of the same quantity errs by more."""
_FEW_YEARS = 10
"""A seasonal mean of fewer years is easy to beat."""


def score_warnings(sums: Arrays, job: Job, entrants: Sequence[Entrant]) -> Iterator[str]:
    if job.starts[0] + 1 < _FEW_YEARS * job.axis.per_year:
        yield (
            f"Skill is over the seasonal mean of {baseline_years(job)} alone, which is easy to "
            "beat. A longer record or a later `train_until` makes a harder test."
        )
    totals = dict(zip(TERMS, sums["by_depth"][0].sum(-1), strict=True))
    for number, entrant in enumerate(entrants):
        if totals["square"][number] > _GROSS_ERROR_RATIO * totals["observed"][number]:
            yield (
                f"The temperatures of {entrant.name} are far from those observed. Check that "
                "they are not anomalies, and remove any drift."
            )
        squares = sums["shifted"][number]
        looks_miscounted = squares.min() < _MISCOUNTED_SHARE * squares[SHIFTS.index(0)]
        if looks_miscounted and not entrant.files[0].saved.is_ours:
            side = "before" if SHIFTS[squares.argmin()] < 0 else "after"
            yield (
                f"The values of {entrant.name} fit the step {side} far better than the one that "
                "they were paired with. Check how it counts its leads, and `first_lead`."
            )
