"""The state of the climate, and its forecasts from the months of one year."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clinecast.core.months import MONTHS_IN_YEAR
from clinecast.core.predictor import Predictor
from clinecast.forecast.climate.components import FORGOTTEN_AFTER_MONTHS, components
from clinecast.forecast.climate.gap_filling import filled
from clinecast.forecast.climate.inverse_model import InverseModel, Trajectory

MOST_YEARS = 60
MOST_COMPONENTS = 80
"""Bounds the time of a fit. Those of least weight give way."""
_MODES = 20
_MODE_LEADS = slice(3, 9)
"""The modes are those best foreseen four to nine months ahead. Sooner, a series foresees itself."""
_FOLDS, _FOLD_MONTHS = 5, 48
"""Runs of months are left out in turn, each about as long as a cycle of El Nino."""
_USUAL_BLEND, _BLEND_RIDGES_MONTHS = np.array([0.8, 0]), np.diag([30, 90])
"""The weights of the model and of persistence, until the months left out show otherwise."""
_HINDCAST_YEARS = 20
"""Forecasts from so many past years are kept, to show how large a series' errors will be."""


@dataclass(frozen=True)
class ClimateState:
    """Fitted on the months up to a December, and read from then until the next November."""

    months: np.ndarray
    components: np.ndarray
    """On (month, component), with no gaps. No row from December on depends on a later month."""
    has_values: np.ndarray
    """Whether any predictor has values in each month."""
    forecasts: np.ndarray
    """On (start, lead in months, component), from each of the last `months`.

    Those from before the December are by models that were not fitted to their months.
    """
    modes: np.ndarray
    """On (component, mode), each scaled by how far it can be foreseen."""
    known: np.ndarray
    """From the December on, the share of the modes' variance that the predictors still show."""
    used: tuple[int, ...]
    """The numbers of the predictors that it draws on."""

    @property
    def last_fitted_month(self) -> int:
        return int(self.months[-MONTHS_IN_YEAR])

    @property
    def first_start_month(self) -> int:
        return int(self.months[-len(self.forecasts)])

    def forecasts_from(self, months: np.ndarray) -> np.ndarray:
        return np.asarray(self.forecasts[months - self.first_start_month])


def last_december(months: np.ndarray) -> np.ndarray:
    """At or before each of the numbered `months`."""
    return (months + 1) // MONTHS_IN_YEAR * MONTHS_IN_YEAR - 1


def climate_state(
    predictors: Sequence[Predictor], december: int, lead_months: int
) -> ClimateState | None:
    """None if no predictor is both long enough and recent by that numbered `december`."""
    fitted = MOST_YEARS * MONTHS_IN_YEAR
    months = december + np.arange(1 - fitted, MONTHS_IN_YEAR)
    parts = [components(predictor, months, fitted) for predictor in predictors]
    used = tuple(number for number, part in enumerate(parts) if len(part.weights))
    if not used:
        return None
    values, weights = (np.concatenate(each, -1) for each in zip(*parts, strict=True))
    # Beside a long predictor, a short one would fit chance.
    lengths = (~np.isnan(values[:fitted])).sum(0)
    weights = weights * lengths.clip(min=1) / lengths.max(initial=1)
    kept = np.argsort(-weights, kind="stable")[:MOST_COMPONENTS]
    first = int((~np.isnan(values[:, kept])).any(1).argmax())
    months, fitted = months[first:], fitted - first
    values, weights = values[first:, kept], weights[kept]

    past, seen = Trajectory.of(months[:fitted], filled(values[:fitted])), ~np.isnan(values[:fitted])
    model = InverseModel.fit(past, seen, weights)
    settled = fitted - FORGOTTEN_AFTER_MONTHS
    latest, errors = model.continued(past[:settled], values[settled:])
    trajectory = Trajectory.of(months, np.concatenate([past.state[:settled], latest]))

    leads = max(lead_months, _MODE_LEADS.stop)
    hindcasts = _cross_validated(past, seen, weights, leads)
    blend = _blend_weights(hindcasts, past.state, seen)
    starts = trajectory[-MONTHS_IN_YEAR:]
    forecasts = _blended(model.forecast(starts, leads), starts.state, blend)
    hindcasts = _blended(hindcasts, past.state, blend)
    modes = _predictable_modes(hindcasts, past.state, weights)
    unknown = (errors[-MONTHS_IN_YEAR:] @ modes * modes).sum((1, 2))
    earlier = hindcasts[-_HINDCAST_YEARS * MONTHS_IN_YEAR : -1]
    kept_forecasts = np.concatenate([earlier, forecasts], dtype="f4")
    has_values, known = ~np.isnan(values).all(1), (1 - unknown).clip(0, 1)
    return ClimateState(months, trajectory.state, has_values, kept_forecasts, modes, known, used)


def _cross_validated(
    past: Trajectory, seen: np.ndarray, weights: np.ndarray, leads: int
) -> np.ndarray:
    """On (start, lead, component), each by a model that was not fitted to its run of months."""
    forecasts = np.empty((len(seen), leads, len(weights)))
    folds = np.arange(len(seen)) // _FOLD_MONTHS % _FOLDS
    for fold in np.unique(folds):
        left_out = folds == fold
        model = InverseModel.fit(past, seen & ~left_out[:, None], weights)
        forecasts[left_out] = model.forecast(past[left_out], leads)
    return forecasts


def _blend_weights(hindcasts: np.ndarray, state: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """On (lead, component, 2): the best weights for the `hindcasts` and for persistence."""
    blend = []
    for lead in range(1, hindcasts.shape[1] + 1):
        both = np.stack([hindcasts[:-lead, lead - 1], state[:-lead]], -1) * seen[lead:, :, None]
        both = both.transpose(1, 2, 0)
        gram = both @ both.mT + _BLEND_RIDGES_MONTHS
        products = both @ state[lead:].T[..., None] + (_BLEND_RIDGES_MONTHS @ _USUAL_BLEND)[:, None]
        blend.append(np.linalg.solve(gram, products)[..., 0])
    return np.array(blend)


def _blended(forecasts: np.ndarray, state: np.ndarray, blend: np.ndarray) -> np.ndarray:
    return np.asarray(blend[..., 0] * forecasts + blend[..., 1] * state[:, None])


def _predictable_modes(forecasts: np.ndarray, state: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """On (component, mode): the leading patterns of the forecasts. Their variances sum to one."""
    weighted = (forecasts[:, _MODE_LEADS] * weights).reshape(-1, len(weights))
    variances, vectors = np.linalg.eigh(weighted.T @ weighted)
    variances, modes = variances[-_MODES:].clip(min=0), vectors[:, -_MODES:] * weights[:, None]
    spread = (state @ modes).std(0).clip(min=np.finfo(np.float32).eps)
    return np.asarray(modes / spread * np.sqrt(variances / variances.sum()))
