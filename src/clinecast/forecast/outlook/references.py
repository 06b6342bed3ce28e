"""The odds that anyone could give without a forecast, which a forecast's must beat."""

import numpy as np

from clinecast.core.nan_math import ratio, without_gaps
from clinecast.core.time_axis import WeekAxis
from clinecast.forecast.outlook.baseline import BaselineYears
from clinecast.forecast.outlook.chances import Odds
from clinecast.forecast.outlook.events import Event
from clinecast.forecast.outlook.periods import Periods
from clinecast.forecast.seasons import NEARBY_WEEKS

REFERENCES = ("fixed", "recent")
RECENT_YEARS = 10


def reference_odds(
    event: Event, odds: Odds, periods: Periods, baseline: BaselineYears
) -> dict[str, np.ndarray]:
    """Shaped like `odds.chance`: the baseline's odds, and the frequency of the last ten years.

    A threshold that follows the seasons is as likely passed in any, so all of them count. That
    makes a steadier rival than the ten values of one month. A fixed limit counts its own season.
    """
    count, asked = len(odds.outcome), periods.asked
    seasons, per_year = periods.time_of_year, periods.per_year
    if event.quantile:
        half_window = per_year
    else:
        half_window = NEARBY_WEEKS if isinstance(periods.axis, WeekAxis) else 0
    tallies = np.stack([without_gaps(odds.outcome), ~np.isnan(odds.outcome)])

    def frequency(among: np.ndarray, start: int) -> np.ndarray:
        near = periods.near_in_year(seasons[among], seasons[asked[start], None], half_window)
        passed, observed = near.astype(np.float32) @ tallies[:, among]
        return ratio(passed, observed)

    in_baseline = np.flatnonzero(baseline.holds(periods.axis, periods.ends[:count]))
    fixed, recent = np.empty((2, *odds.chance.shape), np.float32)
    for start, ended in enumerate(periods.ended):
        fixed[start] = frequency(in_baseline, start) if odds.fixed is None else odds.fixed
        recent[start] = frequency(np.arange(max(ended - RECENT_YEARS * per_year, 0), ended), start)
    return {"fixed": fixed, "recent": np.where(np.isnan(recent), fixed, recent)}
