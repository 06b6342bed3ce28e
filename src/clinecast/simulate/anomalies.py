"""A wide, seeded family of synthetic records, on which the forecaster is pretrained.

No record imitates a particular sea. Each draws its own mix of processes, so that a network has to
work out from a record's past which of them are at play.
"""

import numpy as np
from numpy.random import Generator

SPIN_UP_MONTHS = 24
_MODES = 10
WARMING_SHARE = 0.85
"""Of the records. A model's control run has none."""
WARMING_DEGC_A_DECADE = 0.17
"""At the surface, on average, in those that warm."""
_QUIET_DEGC = 0.23
"""Water whose weather is weaker than this warms less in proportion."""


def synthetic_records(
    rng: Generator, count: int, years: int, step_months: int, shape: tuple[int, int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Records on (record, time, place, depth, variable): as observed with gaps, and without."""
    sea = MonthlySea(rng, count, 12 * years + SPIN_UP_MONTHS, shape)
    observed, whole = sea.record(step_months)
    return observed.reshape(count, -1, *shape), whole.reshape(count, -1, *shape)


class MonthlySea:
    """Draws the parts of a batch of records. Arrays broadcast to (record, month, series)."""

    def __init__(
        self, rng: Generator, count: int, months: int, shape: tuple[int, int, int]
    ) -> None:
        self.rng, self.count, self.months, self.shape = rng, count, months, shape
        place, level, self.variable = np.indices(shape).reshape(3, -1)
        self.place, self.series = place, len(place)
        self.depth = (level / max(shape[1] - 1, 1)).astype(np.float32)
        across = rng.random((count, 2, shape[0]), dtype=np.float32)[:, :, place]
        down = np.broadcast_to([self.depth, self.variable], (count, 2, self.series))
        self.position = np.concatenate([across, down], 1, dtype=np.float32)
        self.noisiness = self.log_uniform(0.3, 2) * self.chance(0.6) + self.log_uniform(0.01, 0.3)

    def uniform(self, low: float, high: float) -> np.ndarray:
        return self.rng.uniform(low, high, (self.count, 1, 1)).astype(np.float32)

    def log_uniform(self, low: float, high: float) -> np.ndarray:
        return np.exp(self.uniform(np.log(low), np.log(high)))

    def chance(self, probability: float) -> np.ndarray:
        return self.uniform(0, 1) < probability

    def normal(self, *shape: int) -> np.ndarray:
        return self.rng.standard_normal((self.count, *shape), dtype=np.float32)

    def phases(self, modes: int, roughness: np.ndarray | float) -> np.ndarray:
        """Plane waves' phases on (record, mode, series); rougher waves are shorter."""
        scales = [self.log_uniform(0.4, 2.5)] * 2 + [self.log_uniform(0.5, 3), self.uniform(0.5, 4)]
        wavenumbers = self.normal(modes, 4) * np.concatenate(scales, 2)
        wavenumbers[..., :3] *= roughness * np.exp(0.5 * self.normal(modes, 1))
        return wavenumbers @ self.position + 10 * self.normal(modes, 1)

    def pattern(self) -> np.ndarray:
        """A smooth field of unit variance on (record, 1, series)."""
        return np.cos(self.phases(2, 1.5)).sum(1, keepdims=True)

    def season_pattern(self) -> np.ndarray:
        """A smooth function of month and series, of unit variance, on (record, 12, series)."""
        angle = np.arange(12, dtype=np.float32)[:, None] * np.float32(np.pi / 6)
        first, second = np.split(self.phases(2, 0.7), 2, 1)
        return 1.25 * np.cos(angle + first) + 0.6 * np.cos(2 * angle + second)

    def by_season(self, twelve: np.ndarray) -> np.ndarray:
        return np.tile(twelve, (1, self.months // 12, 1))

    def waves(
        self,
        memory_months: np.ndarray,
        cycles_per_year: np.ndarray | float,
        roughness: np.ndarray | float,
        modes: int = _MODES,
    ) -> np.ndarray:
        """Randomly forced, damped, travelling waves of unit variance, varying in size by place."""
        memory = memory_months * np.exp(0.3 * self.normal(1, modes))
        factor = np.exp(2j * np.pi * cycles_per_year / 12 - 1 / memory).astype(np.complex64)[:, 0]
        state = self.normal(self.months, 2 * modes).view(np.complex64)
        state[:, 1:] *= np.sqrt(1 - np.exp(-2 / memory))
        for month in range(1, self.months):
            state[:, month] += factor * state[:, month - 1]
        return self.spread_over_places(state, roughness)

    def spread_over_places(self, state: np.ndarray, roughness: np.ndarray | float) -> np.ndarray:
        modes = state.shape[2]
        phases = self.phases(modes, roughness)
        loadings = np.stack([np.cos(phases), np.sin(phases)], 2).reshape(self.count, 2 * modes, -1)
        size = np.exp(self.pattern() * self.uniform(0, 0.7)) / np.float32(np.sqrt(modes))
        return state.view(np.float32) @ (loadings * size)

    def record(self, step_months: int) -> tuple[np.ndarray, np.ndarray]:
        """All the processes together, in degrees: with gaps, and whole."""
        fast = self.respond(self.weather() + self.local_memory(), self.swings())
        monthly = fast + self.slow_changes() + self.seasonal_memory()
        monthly *= self.by_season(np.exp(self.season_pattern() * self.uniform(0, 0.3)))
        by_point = np.exp(0.25 * self.pattern() + self.depth * self.uniform(-1.5, 0.7))
        unit_degc = self.log_uniform(0.2, 1.2) * by_point
        monthly += self.warming_degc() / unit_degc.clip(min=_QUIET_DEGC)
        return self.sampled(monthly, step_months, unit_degc)

    def weather(self) -> np.ndarray:
        """Red noise that lasts from weeks to a couple of years."""
        brief = self.waves(self.log_uniform(0.3, 3), 0, self.log_uniform(0.5, 4), 2 * _MODES)
        drifting = self.chance(0.3) * self.uniform(-0.5, 0.5)
        lasting = self.waves(self.log_uniform(2, 24), drifting, self.log_uniform(0.3, 3))
        weather = brief + lasting * self.log_uniform(0.15, 2)
        skew = self.uniform(0, 0.12) * self.chance(0.5) * self.pattern()
        return weather + skew * np.minimum(weather * weather, 9)

    def local_memory(self) -> np.ndarray:
        """Red noise that each series has to itself, as where a grid is coarser than its eddies."""
        kept = np.exp(-1 / self.log_uniform(0.5, 24))[:, 0]
        own = self.normal(self.months, self.series) * np.sqrt(1 - kept[:, None] ** 2)
        for month in range(1, self.months):
            own[:, month] += kept * own[:, month - 1]
        return own * np.where(self.chance(0.15), self.log_uniform(0.5, 8), self.uniform(0, 0.3))

    def swings(self) -> np.ndarray:
        """A recharge oscillator, as in El Nino: seasonal, lopsided, and led by a hidden store."""
        turn = (2 * np.pi / 12 / self.log_uniform(2, 7)).ravel()
        damping = turn * self.log_uniform(0.15, 1.2).ravel()
        angle = np.arange(12)[:, None] * np.pi / 6 + self.uniform(0, 2 * np.pi).ravel()
        growth = np.exp(self.uniform(0, 0.22).ravel() * np.cos(angle) - damping)
        skewed = (self.uniform(0, 1) * self.chance(0.7)).ravel()
        kicks = self.normal(self.months, 2).transpose(1, 2, 0) * np.sqrt(damping)
        kicks[:, 1] *= self.uniform(0.3, 1).ravel()
        state = np.zeros((self.months, 2, self.count), np.float32)
        swing, store = state[0]
        for month in range(1, self.months):
            excited = skewed * swing.clip(0, 3)
            kick = kicks[month, 0] * (1 + 0.5 * excited)
            swing = growth[month % 12] * swing + turn * store + kick
            store = (
                (1 - 0.3 * damping) * store - turn * swing * (1 + 0.3 * excited) + kicks[month, 1]
            )
            state[month] = swing, store
        state = np.ascontiguousarray((state / state.std(0)).transpose(2, 0, 1))
        field = self.spread_over_places(state.view(np.complex64), self.log_uniform(0.7, 2.5))
        # The response varies with the season and saturates on one side, as near a thermocline.
        field *= self.by_season(1 + self.season_pattern() * self.uniform(0, 0.4))
        field += 0.15 * self.uniform(0, 1) * self.pattern() * np.minimum(field * field, 9)
        return field * (self.chance(0.3) * self.log_uniform(0.5, 5))

    def respond(self, weather: np.ndarray, swings: np.ndarray) -> np.ndarray:
        """Deeper water follows later, and may keep one season's anomaly until it returns."""
        forcing = weather + swings
        lag_months = self.log_uniform(0.1, 1) * self.log_uniform(1, 60) ** self.depth
        shielding = np.exp(self.season_pattern() * self.uniform(0, 2) * self.chance(0.6))
        kept = np.exp(-1 / (lag_months * shielding * np.exp(0.3 * self.pattern())))
        kept *= self.chance(0.5)
        followed = forcing * self.by_season(1 - kept)
        for month in range(1, self.months):
            followed[:, month] += kept[:, month % 12] * followed[:, month - 1]
        followed /= followed.std(1, keepdims=True) + 1e-6
        return np.where(self.chance(0.2), self.overturn(weather), followed)

    def overturn(self, forcing: np.ndarray) -> np.ndarray:
        """A mixed layer that deepens in winter, buries its anomaly, and digs it up a year later."""
        depths = self.shape[1]
        columns = forcing.reshape(self.count, self.months, *self.shape)
        angle = np.arange(12)[:, None] * np.pi / 12 + self.uniform(0, np.pi)
        reach = 0.05 + self.uniform(0.3, 1.2) * np.abs(np.cos(angle)) ** self.uniform(2, 8)
        mixed = 1 / (1 + np.exp((np.linspace(0, 1, depths) - reach) / 0.05))
        share = (mixed / mixed.sum(2, keepdims=True))[:, :, None, :, None].astype(np.float32)
        relaxing = 1 - np.exp(-self.log_uniform(0.03, 0.5) / reach)
        mixed, relaxing = mixed[:, :, None, :, None].astype(np.float32), relaxing[..., None, None]
        stirring = 1 - np.exp(-1 / self.log_uniform(5, 100))[..., None]
        leak = self.log_uniform(0.02, 0.3)[..., None]
        water = np.zeros_like(columns)
        for month in range(1, self.months):
            season, column = month % 12, water[:, month - 1]
            layer = (column * share[:, season]).sum(2, keepdims=True)
            layer += relaxing[:, season] * (columns[:, month, :, :1] - layer)
            below = column + stirring * (leak * columns[:, month] - column)
            below[:, :, 1:] += stirring * (column[:, :, :-1] - column[:, :, 1:] / 2) / 2
            water[:, month] = below + mixed[:, season] * (layer - below)
        water = water.reshape(forcing.shape)
        return water / (water.std(1, keepdims=True) + 1e-6)

    def slow_changes(self) -> np.ndarray:
        """Decadal wandering, steady or bending drift, and sudden shifts."""
        swinging = self.chance(0.3) / self.log_uniform(8, 40)
        decadal = self.waves(self.log_uniform(20, 300), swinging, self.log_uniform(0.3, 3), 5)
        decades = np.linspace(-0.5, 0.5, self.months, dtype=np.float32)[:, None] * self.months / 120
        bends = self.normal(self.months, 4).cumsum(1).cumsum(1) / np.float32(120 * 300**0.5)
        shifts = self.normal(self.months, 4) * (self.rng.random(bends.shape) < 1 / 400)
        drift = decades * self.normal(1, 4) + bends * self.uniform(0, 1)
        drift += 2 * shifts.cumsum(1) * self.chance(0.3)
        drift = self.spread_over_places(drift.view(np.complex64), self.log_uniform(0.2, 2))
        # In some records, and more so at depth, slow change outweighs all else.
        dominance = np.where(self.chance(0.15), self.log_uniform(1, 30), 1) ** (
            np.clip(0.3 + 0.5 * self.depth + 0.4 * self.pattern(), 0, 1.3)
        )
        slow = decadal * self.log_uniform(0.05, 0.55) + drift * self.log_uniform(0.03, 0.3)
        return (
            slow
            * dominance
            * self.by_season(1 + self.season_pattern() * self.uniform(0, 0.8) / dominance)
        )

    def warming_degc(self) -> np.ndarray:
        """A rise of temperature that most seas share, and that fades with depth."""
        decades = np.linspace(-0.5, 0.5, self.months, dtype=np.float32)[:, None] * self.months / 120
        rate = WARMING_DEGC_A_DECADE * (1 + 0.7 * self.normal(1, 1)) * self.chance(WARMING_SHARE)
        by_depth = np.exp(-self.depth * self.uniform(0, 1.5)) * (self.variable == 0)
        return decades * rate * by_depth * (1 + 0.3 * self.pattern())

    def sampled(
        self, monthly: np.ndarray, step_months: int, unit_degc: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Anomalies as a record would hold them, with its cycle and noise: with gaps, and whole."""
        monthly = (monthly + self.seasonal_cycle())[:, SPIN_UP_MONTHS:]
        months = monthly.reshape(self.count, -1, step_months, self.series)
        # A survey sees one moment of its step, and a model or mooring the mean.
        values = np.where(self.chance(0.7), months[:, :, 0], months.mean(2))
        values += self.noise(step_months)
        values *= unit_degc
        return np.where(self.gaps(values.shape[1], step_months), np.float32(np.nan), values), values

    def seasonal_memory(self) -> np.ndarray:
        """Anomalies that belong to one time of year and come back with it."""
        total = np.zeros((self.count, self.months, self.series), np.float32)
        roughness, size = self.log_uniform(0.4, 3), self.log_uniform(0.08, 0.6) * self.chance(0.8)
        memory_months = self.log_uniform(12, 400)
        for harmonic in (1, 2):
            total += self.waves(memory_months, harmonic, roughness, 4) * (
                size * self.uniform(0.3, 1)
            )
        return total

    def seasonal_cycle(self) -> np.ndarray:
        """A mean cycle, from smooth to sharp."""
        angle = np.arange(12, dtype=np.float32)[:, None] * np.float32(np.pi / 6)
        size = self.log_uniform(0.3, 15) * np.exp(0.7 * self.pattern() - self.depth)
        fall = self.uniform(0.12, 0.5)
        phases = self.phases(6, 1.0)
        harmonics = (
            fall**number * np.cos((number + 1) * angle + phases[:, None, number])
            for number in range(6)
        )
        return self.by_season(size * sum(harmonics))

    def noise(self, step_months: int) -> np.ndarray:
        """Eddies, sampling and instrument error: heavy-tailed, uneven over seasons and years."""
        steps = (self.months - SPIN_UP_MONTHS) // step_months
        kept = slice(SPIN_UP_MONTHS, None, step_months)
        local = self.normal(steps, self.series)
        # A whole cast can be off together, and so can a whole cruise.
        cast = self.normal(steps, self.series // self.shape[1]).reshape(
            self.count, steps, -1, self.shape[2]
        )
        shared = self.spread_over_places(self.normal(steps, 16).view(np.complex64), 2.0)
        noise = local + self.uniform(0, 1.2) * cast[:, :, self.place, self.variable]
        noise *= np.exp(self.normal(steps, self.series) * self.uniform(0, 0.5))
        noise += shared * self.uniform(0, 1.2)
        seasons = self.by_season(np.exp(self.season_pattern() * self.uniform(0, 0.6)))[:, kept]
        eras = self.normal(steps, self.shape[2]).cumsum(1) * np.float32(np.sqrt(step_months / 240))
        eras = np.exp((eras - eras.mean(1, keepdims=True)) * self.uniform(0, 0.8))
        size = 0.6 * self.noisiness * np.exp(0.3 * self.pattern())
        spikes = self.rng.random(noise.shape, np.float32) < self.log_uniform(1e-4, 1e-2)
        return (
            noise * (1 + 5 * spikes * self.chance(0.4)) * seasons * eras[..., self.variable] * size
        )

    def gaps(self, steps: int, step_months: int) -> np.ndarray:
        """Missed values, casts and cruises, and outages that last for months."""
        gappy = self.chance(0.65)

        def missed(width: int, low: float, high: float) -> np.ndarray:
            return self.rng.random((self.count, steps, width), np.float32) < self.log_uniform(
                low, high
            )

        spells = missed(self.shape[0], 1e-3 * step_months, 2e-2 * step_months).cumsum(1)
        length = max(1, int(self.rng.integers(3, 18)) // step_months)
        outage = spells > np.pad(spells, ((0, 0), (length, 0), (0, 0)))[:, :steps]
        casts = (
            missed(self.shape[0], 5e-3, 0.25) | missed(1, 2e-3, 0.1) | (outage & self.chance(0.5))
        )
        return gappy & (casts[..., self.place] | missed(self.series, 2e-3, 0.1))
