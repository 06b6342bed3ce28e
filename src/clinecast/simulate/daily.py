"""A wide, seeded family of synthetic daily records, on which the forecaster of weeks is pretrained.

Their slow changes are those of the monthly family. To these each record adds its own mix of
storms, a mixed layer's memory, eddies, tides, ice and a logger's faults.
"""

import math

import numpy as np
from numpy.random import Generator

from clinecast.core.months import MONTHS_IN_YEAR
from clinecast.core.time_axis import YEAR_DAYS
from clinecast.simulate.anomalies import MonthlySea

_SPIN_UP_DAYS = 200
_MONTH_DAYS = YEAR_DAYS / MONTHS_IN_YEAR
_FORTNIGHTS_DAYS = (14.765294, 13.660791)
_CYCLE_HARMONICS = 8


def synthetic_days(
    rng: Generator, count: int, days: int, shape: tuple[int, int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Records on (record, day, place, depth, variable): as observed with gaps, and without."""
    sea = _DailySea(rng, count, days + _SPIN_UP_DAYS, shape)
    weather = sea.heaved(sea.mixed_layer(), 0.4) + sea.heaved(sea.storms() + sea.eddies(), 0.8)
    anomaly = weather + sea.slow_parts() + sea.tide()
    values = (
        sea.smoothed(sea.frozen(sea.skewed(anomaly) + sea.cycle) + sea.drift())
        + sea.reading_errors()
    )
    values = values[:, _SPIN_UP_DAYS:]
    observed = np.where(sea.missed_days()[:, _SPIN_UP_DAYS:], np.float32(np.nan), values)
    return observed.reshape(count, days, *shape), values.reshape(count, days, *shape)


class _DailySea(MonthlySea):
    """Arrays broadcast to (record, day, series). The mixed layer's anomalies are about one."""

    def __init__(self, rng: Generator, count: int, days: int, shape: tuple[int, int, int]) -> None:
        super().__init__(rng, count, MONTHS_IN_YEAR * (int(days / YEAR_DAYS) + 2), shape)
        self.days, self.day = days, np.arange(days)[:, None]
        angles = 2 * math.pi / YEAR_DAYS * self.day * np.arange(1, _CYCLE_HARMONICS + 1)
        self.harmonics = np.concatenate([np.cos(angles), np.sin(angles)], 1, dtype=np.float32)
        self.is_model = self.chance(0.25)
        """Output of a model or an analysis: smooth, whole and free of noise."""
        self.summer_phase = self.uniform(0, 2 * math.pi) + self.pattern() * self.uniform(0, 0.5)
        self.summer_phase += self.depth * self.uniform(0, 1.5) + self.variable * self.uniform(0, 6)
        self.summer = self.harmonic_sum([1.0], self.summer_phase)
        self.cycle = self.daily_cycle()
        self.heave = self.chance(0.65) * self.uniform(0.4, 0.98) * np.sign(self.uniform(-2, 1))
        """How salinity goes with temperature when their gradients are moved."""

    def harmonic_sum(self, sizes: list, phases: np.ndarray) -> np.ndarray:
        """Of the year's first harmonics, with `phases` on (record, harmonic, series)."""
        size = np.concatenate([each * np.ones_like(phases[:, :1]) for each in sizes], 1)
        amplitudes = np.concatenate([size * np.cos(phases), size * np.sin(phases)], 1, dtype="f4")
        used = np.arange(len(sizes))
        return self.harmonics[:, [*used, *used + _CYCLE_HARMONICS]] @ amplitudes

    def daily_cycle(self) -> np.ndarray:
        """A mean cycle, from smooth to as sharp as the onset of upwelling."""
        size = self.log_uniform(0.7, 14) * np.exp(0.3 * self.pattern() - self.depth)
        size *= np.where(self.variable, self.log_uniform(0.15, 0.7), 1).astype(np.float32)
        second, fall = self.log_uniform(0.07, 0.5), self.uniform(0.2, 0.65)
        sizes = [size, *(size * second * fall**n for n in range(_CYCLE_HARMONICS - 1))]
        phases = self.phases(_CYCLE_HARMONICS - 1, 0.7)
        return self.harmonic_sum(sizes, np.concatenate([self.summer_phase, phases], 1))

    def seasonal_factor(self, most_by_summer: float, most_otherwise: float) -> np.ndarray:
        """Around one. It is tied to the cycle in part, as summer's thin layer forgets sooner."""
        size = self.uniform(0, most_otherwise)
        other = self.harmonic_sum([size, size / 2], self.phases(2, 1.0))
        return np.exp(self.summer * (most_by_summer * self.uniform(-0.4, 1)) + other)

    def forcing(self, modes: int, roughness: np.ndarray, local: np.ndarray) -> np.ndarray:
        """White in time, of about unit variance, and shared but for the `local` part."""
        shared = self.spread_over_places(self.normal(self.days, 2 * modes).view("c8"), roughness)
        return (shared + local * self.normal(self.days, self.series)) / np.sqrt(1 + local**2)

    def mixed_layer(self) -> np.ndarray:
        """Weather, summed by water whose memory changes with the season and grows with depth."""
        weather = self.forcing(6, self.log_uniform(0.2, 2), self.log_uniform(0.05, 1))
        weather = _red_noise(weather, self.log_uniform(0.3, 4))
        memory_days = self.log_uniform(5, 100) * self.log_uniform(1, 5) ** self.depth
        memory_days *= np.exp(0.3 * self.pattern())
        weather *= self.seasonal_factor(0.7, 0.4)
        return _unit_variance(_red_noise(weather, memory_days / self.seasonal_factor(1.0, 0.6)))

    def storms(self) -> np.ndarray:
        """Days of upwelling, mixing or runoff, which leave little behind."""
        bursts = self.forcing(6, self.log_uniform(0.5, 4), self.log_uniform(0.1, 2))
        bursts = _red_noise(bursts, self.log_uniform(1, 10) * np.exp(0.3 * self.pattern()))
        bursts += np.minimum(bursts * bursts, 12) * (self.uniform(0, 0.2) * self.pattern())
        size = self.log_uniform(0.25, 2) * np.exp(0.4 * self.pattern())
        return bursts * self.seasonal_factor(0.8, 0.6) * np.where(self.is_model, size / 3, size)

    def eddies(self) -> np.ndarray:
        """Waves and eddies that pass in weeks or months."""
        modes = 4
        period_days = self.log_uniform(15, 200) * np.exp(0.3 * self.normal(1, modes))
        memory_days = period_days * self.log_uniform(0.15, 1)
        kicks = self.normal(self.days, 2 * modes).view(np.complex64)
        kept = np.exp(2j * np.pi / period_days - 1 / memory_days).astype(np.complex64)
        field = self.spread_over_places(_autoregression(kicks, kept), self.log_uniform(0.5, 3))
        field = _unit_variance(_red_noise(field, period_days[..., :1] * self.uniform(0.01, 0.15)))
        return field * (self.chance(0.3) * self.log_uniform(0.3, 3))

    def heaved(self, field: np.ndarray, least_share: float) -> np.ndarray:
        """Salinity follows temperature in quick changes, and not in those of the water mass."""
        if self.shape[2] == 2:
            correlation = self.heave * self.uniform(least_share, 1)
            field[..., 1::2] *= np.sqrt(1 - correlation**2)
            field[..., 1::2] += correlation * field[..., ::2]
        return field

    def slow_parts(self) -> np.ndarray:
        """A region's warm and cold years, El Nino, drift, warming and a cycle that changes."""
        years = self.waves(self.log_uniform(3, 24), 0, self.log_uniform(0.1, 1.5), 3)
        years *= self.log_uniform(0.3, 1.8) * self.by_season(
            1 + self.season_pattern() * self.uniform(0, 0.35)
        )
        monthly = years + self.swings() + 0.85 * self.slow_changes() + 0.6 * self.seasonal_memory()
        monthly *= np.where(self.variable, self.log_uniform(0.3, 1.5), 1)
        decades = np.arange(self.months, dtype=np.float32)[:, None] / (10 * MONTHS_IN_YEAR)
        monthly += decades * self.uniform(-0.1, 0.5) * (self.variable == 0)
        month, share = np.divmod(self.day / _MONTH_DAYS, 1)
        before = month.astype(int).ravel()
        rise = np.diff(monthly, axis=1).take(before, 1)
        return monthly.take(before, 1) + rise * share.astype(np.float32)

    def drift(self) -> np.ndarray:
        """In deep water, a steady rise or a long wander can outweigh seasons and weather."""
        wander = self.normal(self.days, 4).cumsum(1) / np.float32(math.sqrt(YEAR_DAYS))
        rise = self.day.astype(np.float32) / np.float32(YEAR_DAYS) * self.normal(1, 4)
        paths = wander * self.log_uniform(0.05, 2) + rise * self.log_uniform(0.05, 1)
        size = self.chance(0.1) * self.log_uniform(1, 30)
        return self.spread_over_places(paths.view(np.complex64), 1.0) * size

    def tide(self) -> np.ndarray:
        """Fortnightly beats, as in a strait or in readings that follow the high tide."""
        angles = 2 * math.pi * self.day / _FORTNIGHTS_DAYS
        beats = np.exp(1j * angles).astype(np.complex64) * self.normal(1, 4).view(np.complex64)
        size = self.chance(0.4) * self.log_uniform(0.05, 0.5) * np.exp(0.7 * self.pattern())
        return self.spread_over_places(beats, 3.0) * size * self.seasonal_factor(1.2, 0.3)

    def skewed(self, anomaly: np.ndarray) -> np.ndarray:
        """Larger in some seasons and on one side, as near a thermocline or a river."""
        anomaly = _unit_variance(anomaly) * self.log_uniform(1, 2)
        skew = self.chance(0.4) * self.uniform(0, 0.08) * self.pattern()
        anomaly += skew * np.minimum(anomaly * anomaly, 20)
        return anomaly * self.seasonal_factor(0.3, 0.6) ** self.chance(0.4).astype(np.float32)

    def frozen(self, values: np.ndarray) -> np.ndarray:
        """Under ice, or in a winter's mixed water, the temperature all but stops at a floor."""
        floor = self.cycle.std(1, keepdims=True) * self.uniform(-1.3, 0.5)
        below = np.minimum(values - floor, 0) * (self.chance(0.1) & (self.variable == 0))
        return values - below * (1 - self.log_uniform(0.002, 0.3))

    def smoothed(self, values: np.ndarray) -> np.ndarray:
        """An analysis blends each day with those before."""
        kept = np.exp(-1 / self.log_uniform(0.5, 4)) * self.is_model
        return _autoregression(values * (1 - kept), kept)

    def reading_errors(self) -> np.ndarray:
        """A day's noise, rare spikes, and the offset of each new deployment."""
        noise = self.normal(self.days, self.series)
        spikes = self.rng.random(noise.shape, np.float32) < self.log_uniform(1e-4, 1e-2)
        noise[spikes] *= 5
        noise *= self.log_uniform(0.03, 1.2) * np.exp(0.4 * self.pattern())
        noise *= self.seasonal_factor(0.6, 0.3)
        deployment_days = int(self.rng.integers(150, 700))
        offsets = self.normal(self.days // deployment_days + 1, self.series)
        offsets *= self.chance(0.3) * self.log_uniform(0.05, 0.8)
        return (noise + offsets.take(self.day[:, 0] // deployment_days, 1)) * ~self.is_model

    def missed_days(self) -> np.ndarray:
        """Single days, outages of weeks to years, late starts, and loggers lifted for winter."""
        places, levels, _ = self.shape
        point = np.arange(self.series) // self.shape[2]
        single = self.rng.random((self.count, self.days, places), np.float32)
        missed = single < self.chance(0.5) * self.log_uniform(0.003, 0.3)
        missed |= self.outages(places, 5, 60) | self.outages(places, 60, 600)
        of_sensor = self.outages(places * levels, 20, 400)
        first_day = self.days * self.rng.random((self.count, 1, places * levels)) ** 2
        of_sensor |= self.chance(0.15) & (self.day < first_day)
        lifted = self.chance(0.05) & (self.summer[..., :1] < self.uniform(-0.9, 0.2))
        return (missed[..., self.place] | of_sensor[..., point] | lifted) & ~self.is_model

    def outages(self, width: int, shortest_days: int, longest_days: int) -> np.ndarray:
        length = self.rng.integers(shortest_days, longest_days)
        spells = self.rng.random((self.count, self.days // length + 2, width))
        out = spells < self.chance(0.4) * self.log_uniform(0.02, 0.25)
        return out.take((self.day[:, 0] + self.rng.integers(length)) // length, 1)


def _autoregression(kicks: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Each day's kick, plus the share `kept` of the day before."""
    state = np.ascontiguousarray(kicks.swapaxes(0, 1))
    shares = np.broadcast_to(kept, kicks.shape).swapaxes(0, 1)
    for today, yesterday, share in zip(state[1:], state, shares[1:], strict=False):
        today += share * yesterday
    return np.ascontiguousarray(state.swapaxes(0, 1))


def _red_noise(forcing: np.ndarray, memory_days: np.ndarray) -> np.ndarray:
    """Red noise, of the variance of its forcing if that is white."""
    kept = np.exp(-1 / memory_days)
    return _autoregression(forcing * np.sqrt(1 - kept * kept), kept)


def _unit_variance(field: np.ndarray) -> np.ndarray:
    """Each record at unit variance."""
    return field / field.std((1, 2), keepdims=True)
