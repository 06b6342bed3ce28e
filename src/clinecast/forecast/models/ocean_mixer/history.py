"""What each series' own past says at a start: its seasons, its anomalies and their habits.

Tensors here are on (case, time, series). A case is one start, with time aligned so that its last
step is that start; a year's k-th position is therefore also the season of lead k + 1.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

LONGEST_YEARS = 60
WINDOW_YEARS = 3

_HALF_LIVES_YEARS = (0.15, 0.4, 1.5, 6.0)
LEVELS = len(_HALF_LIVES_YEARS) + 1
_SEASON_HALF_LIVES_YEARS = (2.0, 8.0)
_LAGS_YEARS = (0.5, 1, 2, 4)
_SPREAD_PRIOR_YEARS = 4
_SMALLEST_SPREAD = 1e-4
_LARGEST_ANOMALY = 8.0


@dataclass(frozen=True)
class History:
    """Series split into a running climatology and standardised anomalies."""

    anomaly: Tensor
    """In units of `spread`; zero where not observed."""
    seen: Tensor
    climatology: Tensor
    """On (case, season, series), like `spread` and `counts`; zero for a season never seen."""
    spread: Tensor
    counts: Tensor

    @property
    def steps_per_year(self) -> int:
        return self.counts.shape[1]

    def by_year(self, series: Tensor) -> Tensor:
        """View (case, time, series) as (case, year, season, series)."""
        return series.unflatten(1, (-1, self.steps_per_year))


def years_back(starts: Tensor, steps_per_year: int) -> int:
    """How many whole years hold the usable past of every start."""
    # The first year is left blank, as it is for earlier starts, so that all are treated alike.
    return min(max(int(starts.max()) // steps_per_year + 2, _LAGS_YEARS[-1] + 1), LONGEST_YEARS)


def align(values: Tensor, starts: Tensor, steps: int, columns: slice | Tensor) -> Tensor:
    """Cut (time, series) values into `steps` up to each start, NaN before the record begins."""
    past = values.new_full((len(starts), steps, values[0, columns].shape[-1]), math.nan)
    for case, start in enumerate(starts.tolist()):
        known = values[max(start + 1 - steps, 0) : start + 1]
        chosen = known[:, columns] if isinstance(columns, slice) else known[:, columns[case]]
        past[case, -len(known) :] = chosen
    return past


def split_seasons(past: Tensor, steps_per_year: int, late_years: Tensor | None = None) -> History:
    """Separate the seasonal cycle from anomalies, using nothing but `past`.

    `late_years` says how long after its step's stamp each value was measured.
    """
    past = past.unflatten(1, (-1, steps_per_year))
    seen = past.clamp(1, 1).nan_to_num_(0.0)
    values = past.nan_to_num(0.0)
    counts = seen.sum(1)
    divisor = counts.clamp(min=1)
    climatology = values.sum(1) / divisor
    anomaly = values.sub_(climatology[:, None]).mul_(seen)

    if late_years is not None:
        # A cast taken late in a warming season is warm for no reason that will last.
        late = late_years.nan_to_num(0.0).view_as(seen)
        usual = (late * seen).sum(1) / divisor
        late = (late - usual[:, None]) * seen
        rate = _seasonal_rate(climatology, counts)
        anomaly.addcmul_(late, rate[:, None], value=-1)
        # The next survey is expected halfway between its stamp and the dates of recent years.
        fading = fading_weights(ages_years(past.shape[1], 1), (3.0,))[0, :, None, None]
        lately = usual + (late * fading).sum(1) / ((seen * fading).sum(1) + 1)
        climatology = climatology + rate * (lately / 2 - usual)

    # A season that was missed in the warm years would otherwise look cold for ever.
    year_effect = anomaly.sum(2, keepdim=True) / (seen.sum(2, keepdim=True) + 1)
    missed = (year_effect * seen).sum(1) / divisor
    climatology = climatology - missed
    anomaly.addcmul_(seen, missed[:, None])

    squares = anomaly.square().sum(1)
    freedom = (counts - 1).clamp(min=0)
    overall = squares.sum(1, keepdim=True) / freedom.sum(1, keepdim=True).clamp(min=1)
    nearby = (_beside(squares) + overall) / (_beside(freedom) + 1)
    variance = (squares + _SPREAD_PRIOR_YEARS * nearby) / (freedom + _SPREAD_PRIOR_YEARS)
    spread = variance.sqrt().clamp(min=_SMALLEST_SPREAD)
    anomaly.div_(spread[:, None]).clamp_(-_LARGEST_ANOMALY, _LARGEST_ANOMALY)
    return History(anomaly.flatten(1, 2), seen.flatten(1, 2), climatology, spread, counts)


def _seasonal_rate(climatology: Tensor, counts: Tensor) -> Tensor:
    """The seasonal cycle's change per year; zero beside a season that was never seen."""
    change = climatology.roll(-1, 1) - climatology.roll(1, 1)
    return change * (climatology.shape[1] / 2) * (_beside((counts == 0).float()) == 0)


def ages_years(steps: int, steps_per_year: int) -> Tensor:
    """How long before the start each step lies."""
    return torch.arange(steps - 1, -1, -1) / steps_per_year


def levels(history: History) -> Tensor:
    """Fading means of the anomaly, and its trend line's end: (case, predictor, series)."""
    age = ages_years(history.anomaly.shape[1], history.steps_per_year)
    fading = fading_weights(age, _HALF_LIVES_YEARS)
    weights = torch.cat([fading, torch.stack([age**0, age, age**2])])
    sums, seen = weights @ history.anomaly, weights @ history.seen
    means = sums[:, :-3] / (seen[:, :-3] + 0.02)
    count, total_age, total_square = seen[:, -3:].unbind(1)
    centre = total_age / count.clamp(min=1)
    slope = (sums[:, -2] - centre * sums[:, -3]) / (total_square - centre * total_age + 1)
    return torch.cat([means, -(slope * centre)[:, None]], 1)


def latest(history: History) -> Tensor:
    """The newest anomaly in the window, however old, and its age: (case, 2, series)."""
    steps = WINDOW_YEARS * history.steps_per_year
    weights = 8.0 ** torch.arange(1.0 - steps, 1)[None]
    seen = (weights @ history.seen[:, -steps:]).clamp(min=weights[0, 0].item())
    age_years = -seen.log().clamp(max=0) / math.log(8.0) / history.steps_per_year
    return torch.cat([weights @ history.anomaly[:, -steps:] / seen, age_years.sqrt()], 1)


def season_levels(history: History) -> Tensor:
    """Predictors that belong to each lead's own season: (case, predictor, lead, series)."""
    anomaly, seen = history.by_year(history.anomaly), history.by_year(history.seen)
    fading = fading_weights(ages_years(anomaly.shape[1], 1), _SEASON_HALF_LIVES_YEARS)
    means = (fading @ anomaly.flatten(2)) / (fading @ seen.flatten(2) + 0.02)
    means = means.unflatten(2, anomaly.shape[2:])
    # Both of these are errors that the plain seasonal mean is likely to hold.
    outliers = (anomaly - anomaly.clamp(-1.5, 1.5)).sum(1) / history.counts.clamp(min=1)
    jags = _jags(history)
    others = [anomaly[:, -1], _beside(means[:, -1]) / 2, 4 * outliers, 4 * jags]
    return torch.cat([means, torch.stack(others, 1)], 1)


def habits(anomaly: Tensor, seen: Tensor, steps_per_year: int) -> Tensor:
    """How anomalies have persisted and varied: (case, statistic, series)."""
    steps = anomaly.shape[1]
    count = seen.sum(1).clamp(min=1)
    squares = anomaly.square()
    variance = squares.sum(1) / count + 1e-3

    def memory(lag: int) -> Tensor:
        pairs = seen[:, lag:] * seen[:, :-lag]
        change = (anomaly[:, lag:] - anomaly[:, :-lag]).square_().mul_(pairs).sum(1)
        return ((change / variance / 2 + 0.1) / (pairs.sum(1) + 0.1) + 1e-3).log()

    lags = [1, 2, *(round(years * steps_per_year) for years in _LAGS_YEARS)]
    # Steps from one value to the next show how lively a series is now, free of any drift.
    pairs = seen[:, 1:] * seen[:, :-1]
    jumps = anomaly.diff(dim=1).abs_().mul_(pairs)
    fading = fading_weights(ages_years(steps - 1, steps_per_year), (1.0, 4.0, 1e3))
    lively = ((fading @ jumps + 1e-2) / (fading @ pairs + 1e-2)).log()

    years = anomaly.unflatten(1, (-1, steps_per_year))
    year_means = years.mean(2)
    running = torch.ones(years.shape[1], years.shape[1]).tril()
    share = steps_per_year / count / variance
    # Running sums wander far only where anomalies last for many years.
    wander = (running @ year_means).square_().sum(1) * share * steps_per_year / count
    season_sums = (
        (running @ years.flatten(2)).square_().sum(1).view_as(years[:, 0]).mean(1)
        * share
        * steps_per_year
        / count
    )
    statistics = [
        *map(memory, lags),
        (year_means.square().sum(1) * share + 1e-2).log(),
        (wander + 1e-3).log() / 2 + 1,
        ((season_sums - wander).clamp(min=0) + 1e-3).log() + 2,
        (squares.square_().sum(1) / count / variance.square() / 3 + 0.1).log(),
        variance.log(),
    ]
    return torch.cat([torch.stack(statistics, 1), lively[:, :2] - lively[:, 2:], lively[:, 2:]], 1)


def skewness(history: History) -> Tensor:
    """Which way the large anomalies go, on (case, 1, series)."""
    anomaly = history.anomaly
    return 3 * (anomaly * anomaly.abs()).sum(1, True) / (history.seen.sum(1, True) + 5)


def season_habits(history: History) -> Tensor:
    """How a lead's season has followed the start's and itself: (case, statistic, lead, series)."""
    anomaly = history.by_year(history.anomaly)
    before, after = anomaly[:, :-1], anomaly[:, 1:]
    counts = history.counts + 2
    log_spread = history.spread.log()
    fading = fading_weights(ages_years(anomaly.shape[1], 1), (4.0,))[0, :, None, None]
    recent = (anomaly.abs().mul_(fading).sum(1) + 0.8) / (
        (history.by_year(history.seen) * fading).sum(1) + 1
    )
    # Chaining one-step correlations finds the season that wipes memory out with little noise.
    earlier = history.by_year(history.anomaly[:, history.steps_per_year - 1 : -1])
    products = earlier * after
    power = earlier.square().addcmul_(after, after).mul_(products.sign().abs_()).sum(1) / 2
    links = products.sum(1) / (power + 0.5)
    statistics = [
        2 * links.cumprod(1),
        2 * (before[:, :, -1:] * after).sum(1) / counts,
        2 * (before * after).sum(1) / counts,
        log_spread - log_spread[:, -1:],
        log_spread - log_spread.mean(1, keepdim=True),
        2 * (recent / 0.8).log(),
    ]
    return torch.stack(statistics, 1)


def _jags(history: History) -> Tensor:
    """The part of the seasonal cycle that is no larger than its own sampling noise."""
    seasons = history.steps_per_year
    harmonic = torch.arange(seasons // 2 + 1)
    bands = torch.stack([harmonic == 2, harmonic == 3, harmonic > 3]).float()
    filters = torch.fft.irfft(torch.fft.rfft(torch.eye(seasons)) * bands[:, None], seasons)
    centred = history.climatology - history.climatology.mean(1, keepdim=True)
    parts = (filters.flatten(0, 1) @ centred).unflatten(1, (3, seasons))
    noise = (history.spread.square() / history.counts.clamp(min=1)).mean(1)[:, None, None]
    noise = noise * filters[:, :1, :1]
    doubt = noise / (noise + parts.square().mean(2, keepdim=True) + 1e-12)
    whole_year = history.counts.amin(1, keepdim=True) > 0
    return (parts * doubt).sum(1) / history.spread * whole_year


def fading_weights(age_years: Tensor, half_lives_years: tuple[float, ...]) -> Tensor:
    # The cut-off keeps denormal numbers, which are very slow, out of the products.
    halvings = age_years / torch.tensor(half_lives_years)[:, None]
    return 0.5**halvings * (halvings < 30)


def _beside(by_season: Tensor) -> Tensor:
    return by_season.roll(1, -2) + by_season.roll(-1, -2)
