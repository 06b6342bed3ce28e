"""Every feature against a plain formula: one series at a time, in double precision, gaps as NaN.

To test a new feature, add its formula to `Plain`, under its name less any number in it.
"""

import re
from functools import cache, cached_property

import numpy as np
import pytest

from clinecast.forecast.models.ocean_mixer.features.catalogue import BY_LEAD, BY_SERIES, BY_STEP
from clinecast.forecast.models.ocean_mixer.features.setting import Points
from clinecast.forecast.models.ocean_mixer.history import split_seasons
from clinecast.forecast.models.ocean_mixer.inputs import (
    Given,
    quantities,
    region_needs,
    summarise_region,
)

NAMES = [*BY_STEP, *BY_SERIES, *BY_LEAD]
YEARS, STARTS, SERIES = 9, 2, 14
FORECAST, ANCHORS = np.arange(4), np.arange(2, SERIES)
"""Two of the series forecast are anchors themselves."""
PHASES = np.array([0.5, 4.0])
SIGNED = re.compile(
    "fading_mean|trend|anomaly|skewness|last_year|outlier|noise|regression|shared_season"
)


class Plain:
    """One series at one start. `x` holds its anomalies, and `z` the same with zero in gaps."""

    def __init__(self, x, sea, number, mean=None, spread=None):
        self.x, self.z, self.sea, self.number = x, np.nan_to_num(x), sea, number
        self.mean, self.spread, self.per_year = mean, spread, sea.per_year
        self.n = np.isfinite(x).sum()
        self.variance = np.nanmean(x**2) + 1e-3
        self.age = np.arange(len(x))[::-1] / self.per_year
        self.leads = np.arange(1, sea.leads + 1)
        self.targets = (self.leads - 1) % self.per_year

    @cache  # noqa: B019 - a few small objects, kept for the module
    def __getitem__(self, name):
        prefix, _, rest = name.partition(".")
        if prefix in ("close", "broad", "regional", "partner", "smoothed", "abs", "persistence_by"):
            return getattr(self, f"of_{prefix}")(rest)
        if number := re.search(r"_([\d.]+)(?=y$|_step$)", name):
            return getattr(self, name.replace(number[0], "_"))(float(number[1]))
        return getattr(self, name)()

    # Other series

    def correlation(self, other):
        return self.z @ other.z / np.linalg.norm(self.z) / np.linalg.norm(other.z)

    @cached_property
    def correlations(self):
        return np.array([self.correlation(anchor) for anchor in self.sea.anchors])

    def weights(self, power, floor):
        r = np.where(self.number == ANCHORS, 0, self.correlations)
        return np.sign(r) * r**power / ((r**power).sum() + floor)

    def average(self, name, weights):
        def mean(name, weights):
            return weights @ np.array([anchor[name] for anchor in self.sea.anchors])

        if name == "window":
            return mean(name, weights) / (mean("window_seen", abs(weights)) + 0.05)
        if name in ("last_anomaly", "previous_anomaly"):
            return self.average("window", weights)[-1 if name == "last_anomaly" else -2]
        if name == "skew_alignment":
            return mean("skewness", weights) * mean("fading_mean_0.15y", weights)
        if name == "level_agreement":
            return np.tanh(mean("fading_mean_0.15y", weights) * mean("fading_mean_1.5y", weights))
        return mean(name, weights if SIGNED.search(name) else abs(weights))

    def of_close(self, name):
        return self.average(name, self.weights(6, 1e-5))

    def of_broad(self, name):
        return self.average(name, self.weights(2, 1e-2))

    def of_regional(self, name):
        same_variable = self.number % 2 == ANCHORS % 2
        return self.average(name, same_variable / same_variable.sum())

    def of_partner(self, name):
        return self.sea.series[self.number ^ 1][name] * self.partner_correlation()

    def of_smoothed(self, name):
        weights, x = self.weights(6, 1e-5), np.array([anchor.x for anchor in self.sea.anchors])
        seen = abs(weights) @ np.isfinite(x)
        mean = weights @ np.nan_to_num(x) / np.where(seen > 0.2, seen, np.nan)
        return Plain(mean, self.sea, None)[name]

    def of_abs(self, name):
        return abs(self[name])

    def of_persistence_by(self, name):
        return self.newest_anomaly() * self[name] / 2

    def partner_correlation(self):
        return self.correlation(self.sea.series[self.number ^ 1])

    def close_correlation(self):
        return 2 * self.weights(6, 1e-5) @ self.correlations - 1

    def broad_correlation(self):
        return 2 * self.weights(2, 1e-2) @ self.correlations - 1

    def regional_correlation(self):
        return 2 * self.correlations[self.number % 2 == ANCHORS % 2].mean()

    def close_concentration(self):
        return np.log((self.weights(6, 1e-5) ** 2).sum() + 1e-3) / 2 + 1

    def broad_concentration(self):
        return np.log((self.weights(2, 1e-2) ** 2).sum() + 1e-3) / 2 + 1

    # The cells around, which are here the next four series

    @cached_property
    def shapes(self):
        seasons = np.arange(len(self.x)) % self.per_year
        excesses = []
        for values in self.sea.values[self.number + 1 : self.number + 5]:
            excess = (values - self.mean[seasons]) / self.spread[seasons] - self.x
            usual = np.nanmean(excess.reshape(-1, self.per_year), 0)
            excesses.append(np.nan_to_num(excess - usual[seasons]))
        back, forth, below, above = excesses
        shapes = np.array([forth - back, above - below, sum(excesses)])
        shapes -= np.outer(shapes @ self.z / self.n / self.variance, self.z)
        return (shapes / np.sqrt((shapes**2).sum(1, keepdims=True) / self.n + 1e-3)).clip(-5, 5)

    def responses(self):
        return np.array([self.shapes[:, :-lead] @ self.z[lead:] for lead in self.leads]) / self.n

    def advection(self):
        return 2 * self.responses()[:, :2] @ self.shapes[:2, -1]

    def diffusion(self):
        return 2 * self.responses()[:, 2] * self.curvature()

    def curvature(self):
        return self.shapes[2, -1]

    def response_size(self):
        return 4 * np.linalg.norm(self.responses(), axis=1)

    # Setting

    def warming(self):
        rise = 0.05 * self.age[np.isfinite(self.x)].mean()
        return 0 if self.number % 2 else rise / max(self.spread.mean(), 0.3)

    def warming_alignment(self):
        return np.tanh(self.warming() * self["regional.trend"])

    def globe_x(self):
        return np.cos(np.radians(lat_deg(self.number))) * np.cos(np.radians(lon_deg(self.number)))

    def globe_y(self):
        return np.cos(np.radians(lat_deg(self.number))) * np.sin(np.radians(lon_deg(self.number)))

    def globe_z(self):
        return np.sin(np.radians(lat_deg(self.number)))

    def log_depth(self):
        return np.log(1 + depth_m(self.number) / 10) / 2 - 1

    def is_salinity(self):
        return self.number % 2

    def start_sine(self):
        return np.sin(self.sea.phase)

    def start_cosine(self):
        return np.cos(self.sea.phase)

    def step_length(self):
        return 12 / self.per_year - 2

    def constant(self):
        return np.ones(len(self.leads))

    def lead_step_length(self):
        return self.constant() * (6 / self.per_year - 1)

    def lead_length(self):
        return 2 * self.leads / self.per_year - 1

    def lead_cosine(self):
        return np.cos(2 * np.pi * self.leads / self.per_year)

    def lead_decay_y(self, years):
        return 2 * np.exp(-self.leads / self.per_year / years)

    # State

    def window(self):
        return self.z[self.age < 3]

    def window_seen(self):
        return np.isfinite(self.x[self.age < 3]) * 1.0

    def seen_at_start(self):
        return np.isfinite(self.x[-1]) * 1.0

    def last_anomaly(self):
        return self.z[-1]

    def previous_anomaly(self):
        return self.z[-2]

    def fading_mean_y(self, years):
        return faded(self.x, self.age, years, prior=0.02)

    def trend(self):
        seen = np.isfinite(self.x)
        year = -self.age[seen]
        scatter = ((year - year.mean()) ** 2).sum()
        return np.polyfit(year, self.x[seen], 1)[0] * scatter / (scatter + 1) * -year.mean()

    def newest_anomaly(self):
        return faded(self.x[self.age < 3], self.age[self.age < 3] * self.per_year, 1 / 3)

    def newest_age(self):
        steps_ago = np.flatnonzero(self.window_seen()[::-1])
        return np.sqrt(max(-np.emath.logn(8, (8.0**-steps_ago).sum()), 0) / self.per_year)

    def skew_alignment(self):
        return self.skewness() * self.fading_mean_y(0.15)

    def level_agreement(self):
        return np.tanh(self.fading_mean_y(0.15) * self.fading_mean_y(1.5))

    # Variability

    def variogram__step(self, lag):
        squares = (self.x[int(lag) :] - self.x[: -int(lag)]) ** 2 / 2 / self.variance
        return np.log((np.nansum(squares) + 0.1) / (np.isfinite(squares).sum() + 0.1) + 1e-3)

    def variogram_y(self, years):
        return self.variogram__step(years * self.per_year)

    def annual_variance_share(self):
        annual = self.z.reshape(YEARS, -1).mean(1).repeat(self.per_year)
        return np.log(annual @ annual / self.n / self.variance + 1e-2)

    def kpss(self):
        running = self.z.cumsum()[self.per_year - 1 :: self.per_year]
        return np.log(running @ running / self.n**2 / self.variance + 1e-3) / 2 + 1

    def seasonal_kpss(self):
        years = self.z.reshape(YEARS, -1)
        running = (years - years.mean(1, keepdims=True)).cumsum(0)
        return np.log((running**2).sum() * self.per_year / self.n**2 / self.variance + 1e-3) + 2

    def kurtosis(self):
        return np.log(np.nanmean(self.x**4) / self.variance**2 / 3 + 0.1)

    def log_variance(self):
        return np.log(self.variance)

    def skewness(self):
        return 3 * (np.sign(self.z) * self.z**2).sum() / (self.n + 5)

    def volatility(self, half_life=1000):
        return np.log(faded(abs(np.diff(self.x)), self.age[1:], half_life, prior=0.01, toward=1))

    def recent_volatility_y(self, years):
        return self.volatility(years) - self.volatility()

    def record_length(self):
        return np.log(self.n / self.per_year + 0.5) - 2.5

    # The target's season

    def by_target(self, function, shift=0):
        """`function` of the years of each lead's season."""
        seasons = (self.targets + shift) % self.per_year
        return np.array([function(self.x[season :: self.per_year]) for season in seasons])

    def years_seen(self):
        return self.by_target(lambda x: np.isfinite(x).sum())

    def season_fading_mean_y(self, years, shift=0):
        return self.by_target(lambda x: faded(x, np.arange(YEARS)[::-1], years, 0.02), shift)

    def adjacent_seasons_fading_mean_y(self, years):
        return (self.season_fading_mean_y(years, -1) + self.season_fading_mean_y(years, 1)) / 2

    def season_last_year(self):
        return np.nan_to_num(self.by_target(lambda x: x[-1]))

    def outlier_bias(self):
        return 4 * self.by_target(lambda x: np.nanmean(np.sign(x) * np.maximum(abs(x) - 1.5, 0)))

    def climatology_noise(self):
        counts = np.isfinite(self.x).reshape(YEARS, -1).sum(0)
        harmonic = abs(np.fft.fftfreq(self.per_year, 1 / self.per_year)).round()
        likely = np.zeros(self.per_year)
        for band in filter(np.any, (harmonic == 2, harmonic == 3, harmonic > 3)):
            wave = np.fft.ifft(np.fft.fft(self.mean) * band).real
            noise = np.mean(self.spread**2 / counts) * band.mean()
            likely += wave * noise / (noise + wave.var())
        return 4 * (likely / self.spread)[self.targets]

    def chained_autocorrelation(self):
        def one_step(season):
            steps = np.arange(self.per_year + season, len(self.x), self.per_year)
            pairs = np.array([self.x[steps - 1], self.x[steps]])
            before, after = pairs[:, np.isfinite(pairs).all(0)]
            return before @ after / ((before @ before + after @ after) / 2 + 0.5)

        return 2 * np.cumprod([one_step(season) for season in self.targets])

    def start_autocorrelation(self):
        starts = range(self.per_year - 1, len(self.z), self.per_year)
        sums = [
            sum(self.z[t] * self.z[t + lead] for t in starts if t + lead < len(self.z))
            for lead in self.leads
        ]
        return 2 * np.array(sums) / (self.years_seen() + 2)

    def annual_autocorrelation(self):
        return 2 * self.by_target(lambda x: np.nansum(x[1:] * x[:-1])) / (self.years_seen() + 2)

    def spread_over_start(self):
        return np.log(self.spread[self.targets] / self.spread[-1])

    def spread_over_typical(self):
        return np.log(self.spread[self.targets] / self.spread.prod() ** (1 / self.per_year))

    def recent_amplitude(self):
        sizes = self.by_target(lambda x: faded(abs(x), np.arange(YEARS)[::-1], 4, 1, toward=0.8))
        return 2 * np.log(sizes / 0.8)

    def standard_error(self):
        return (self.years_seen() + 0.5) ** -0.5

    def rescaled_newest_anomaly(self):
        return self.newest_anomaly() * np.log(self.spread[-1] / self.spread[self.targets])

    def rescaled_fading_mean_y(self, years):
        return self.fading_mean_y(years) * np.log(self.spread.mean() / self.spread[self.targets])

    # The region's patterns

    def ridge(self, weights, penalty):
        """For each lead: the normal equations' right-hand side, and the coefficients."""
        state = self.sea.state
        gram = state.T @ np.diag(weights) @ state
        gram += (penalty * gram.diagonal().mean() + 1e-3) * np.eye(len(gram))
        sides = np.array([(weights[:-k] * self.z[k:]) @ state[:-k] for k in self.leads])
        return sides, sides @ np.linalg.inv(gram)

    def regression(self, weights, penalty):
        return self.ridge(weights, penalty)[1] @ self.sea.state[-1]

    def regression_all_seasons(self):
        return self.regression(np.ones_like(self.age), 0.15)

    def regression_near_seasons(self):
        return self.regression(0.1 + np.cos(np.pi * self.age) ** 4, 0.15)

    def regression_same_season(self):
        return self.regression(0.02 + np.cos(np.pi * self.age) ** 16, 1.0)

    def explained_variance(self):
        sides, coefficients = self.ridge(np.ones_like(self.age), 0.15)
        return 3 * (sides * coefficients).sum(1) / (self.z @ self.z + 1)

    def shared_season_mean(self):
        def of_season(season):
            anchors = np.array([anchor.x[season :: self.per_year] for anchor in self.sea.anchors])
            _, sizes, patterns = np.linalg.svd(np.nan_to_num(anchors), full_matrices=False)
            kept = sizes**2 / (sizes**2 + 0.1 * (sizes**2).sum() + 1e-3)
            shared = (patterns @ self.z[season :: self.per_year] * kept) @ patterns
            shared[np.isnan(anchors).all(0)] = np.nan
            return faded(shared, np.arange(YEARS)[::-1], 5, prior=0.02)

        return 2 * np.array([of_season(season) for season in self.targets])


class PlainSea:
    """All series at one start. The anchors' leading patterns are taken as given."""

    def __init__(self, past, history, start, leads, patterns):
        self.values = past[:, start].T.astype(float)
        self.per_year, self.leads, self.phase = history.per_year, leads, PHASES[start]
        x = np.where(history.seen, history.anomaly, np.nan)
        parts = [
            part[:, start].T.astype(float) for part in (x, history.climatology, history.spread)
        ]
        self.series = [
            Plain(x, self, number, mean, spread)
            for number, (x, mean, spread) in enumerate(zip(*parts, strict=True))
        ]
        self.anchors = [self.series[number] for number in ANCHORS]
        anchors, half = parts[0][ANCHORS].T, self.per_year // 2
        now = np.nan_to_num(anchors) @ patterns
        before = [now[max(t - half, 0) : t].sum(0) / half for t in range(len(now))]
        size, any_seen = abs(now[:, 0]), np.isfinite(anchors).any(1)
        size[any_seen] -= size[any_seen].mean()
        self.state = np.column_stack([now, before, size])


def faded(x, age, half_life, prior=0.0, toward=0.0):
    weights = 0.5 ** (age / half_life) * np.isfinite(x)
    return (np.nansum(weights * x) + prior * toward) / (weights.sum() + prior)


def lat_deg(series):
    return -60 + 19 * (series // 2)


def lon_deg(series):
    return 170 - 41 * (series // 2)


def depth_m(series):
    return 5 + 30 * (series // 2)


def synthetic_past(per_year):
    """Skewed and spiky series on (time, start, series), some mirroring others, all with gaps."""
    rng = np.random.default_rng(per_year)
    shape = YEARS * per_year, STARTS, SERIES
    shared = rng.normal(size=(*shape[:2], 3)).cumsum(0) @ rng.normal(size=(3, SERIES)) / 3
    season = np.arange(shape[0])[:, None, None] * 2 * np.pi / per_year
    past = 3 * np.sin(season) + shared + rng.exponential(size=shape) * (1.5 + np.cos(season))
    past[rng.random(shape) < 0.1] = np.nan
    past[: per_year + 2] = past[-2:, :, 1] = past[-1, :, 5] = np.nan
    return past.astype(np.float32)


@pytest.fixture(scope="module", params=[(12, 14), (4, 3)], ids=["monthly", "quarterly"])
def both_ways(request):
    per_year, leads = request.param
    past = synthetic_past(per_year)

    def given(series):
        numbers = np.tile(series, (STARTS, 1))
        points = np.float32([lat_deg(numbers), lon_deg(numbers), depth_m(numbers), numbers % 2])
        history = split_seasons(past[..., series], per_year)
        return Given(history, Points(*points), np.float32(PHASES[:, None]), leads, variables=2)

    region = summarise_region(given(ANCHORS), region_needs({}, *NAMES, "anchors.patterns"))
    everything = split_seasons(past, per_year)
    seas = [
        PlainSea(past, everything, start, leads, patterns)
        for start, patterns in enumerate(region["anchors.patterns"])
    ]
    around = np.stack([past[..., FORECAST + side] for side in (1, 2, 3, 4)])
    return quantities(given(FORECAST)._replace(around=around), region), seas


@pytest.mark.parametrize("name", NAMES)
def test_a_feature_equals_its_plain_formula(name, both_ways):
    known, seas = both_ways
    plain = np.array([[sea.series[number][name] for number in FORECAST] for sea in seas])
    plain = np.moveaxis(plain, (0, 1), (-2, -1))
    assert np.isfinite(plain).all() and plain.any()
    found = np.broadcast_to(known[name], plain.shape)
    np.testing.assert_allclose(found, plain, rtol=1e-3, atol=2e-4)
    assert isinstance(known[name], float) or found.dtype == np.float32
