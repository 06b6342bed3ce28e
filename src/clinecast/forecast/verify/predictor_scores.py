"""What the predictors added: the model's skill without them, and the gain."""

import xarray as xr

from clinecast.core.nan_math import ratio
from clinecast.core.resampling import CONFIDENCE
from clinecast.forecast.models.forecaster import Arrays
from clinecast.forecast.verify.scores import TERMS, resampled_interval

WITHOUT = "by_year_without_predictors"
"""Among a block's sums: those by year of the model's forecast from the record alone."""
_MEANINGS = {
    "skill_without_predictors": "skill of the forecast from the record alone",
    "predictor_gain": "skill minus that without the predictors",
    "predictor_gain_low": f"lower end of the {CONFIDENCE:.0%} interval of the predictors' gain",
    "predictor_gain_high": f"upper end of the {CONFIDENCE:.0%} interval of the predictors' gain",
}
_SQUARE, _REFERENCE = TERMS.index("square"), TERMS.index("observed")


def predictor_scores(sums: Arrays, names: list[str]) -> dict[str, xr.Variable]:
    """For each of the variables `names`, pooled and by lead. None if there were no predictors."""
    scores = {}
    for number, name in enumerate(names if WITHOUT in sums else ()):
        informed, alone = (sums[key][number, :, 0] for key in ("by_year", WITHOUT))
        by_lead = alone[_SQUARE], informed[_SQUARE], alone[_REFERENCE]
        pooled = tuple(part.sum(1, keepdims=True) for part in by_lead)
        for dims, (before, after, reference) in {(): pooled, ("lead",): by_lead}.items():
            skill = 1 - ratio(before.sum(0), reference.sum(0))
            gain = ratio((before - after).sum(0), reference.sum(0))
            found = skill, gain, *resampled_interval(before - after, reference)
            for (score, meaning), values in zip(_MEANINGS.items(), found, strict=True):
                attrs = {"long_name": " by ".join((f"{name}: {meaning}", *dims)), "units": "1"}
                key = "_by_".join((f"{name}_{score}", *dims))
                scores[key] = xr.Variable(dims, values if dims else values[0], attrs)
    return scores
