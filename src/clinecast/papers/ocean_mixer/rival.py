"""What the five share: inputs, tuning, intervals and the Forecaster interface."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from clinecast.core.errors import InputError
from clinecast.core.nan_math import ratio
from clinecast.forecast.distribution import COVERAGE, Distribution
from clinecast.forecast.models.baselines import Climatology
from clinecast.forecast.models.forecaster import Arrays
from clinecast.forecast.panel import Panel
from clinecast.papers.ocean_mixer.windows import WINDOW_YEARS, WindowExamples, Windows, place_bounds

Settings = dict[str, Any]
_PIECE_WINDOWS = 2048


class Shape(NamedTuple):
    """Of one example's inputs, then of its targets."""

    steps: int
    channels: int
    leads: int
    variables: int


class Learner(Protocol):
    """One design at one choice of settings, between WindowExamples' inputs and targets."""

    def learn(self, training: WindowExamples, validation: WindowExamples) -> None: ...

    def __call__(self, inputs: np.ndarray) -> np.ndarray: ...

    def arrays(self) -> Arrays: ...

    def load(self, arrays: Arrays) -> None: ...


def squared_error(learner: Learner, examples: WindowExamples) -> float:
    """The mean over the observed targets."""
    return float(np.nanmean((learner(examples.inputs) - examples.targets) ** 2))


class Rival(ABC):
    """Tries each of its `candidates`, and keeps the one that does best on validation windows."""

    name: ClassVar[str]
    candidates: ClassVar[tuple[Settings, Settings, Settings]]
    """Three for every model, so that none is tuned harder than another."""

    @abstractmethod
    def new_learner(self, shape: Shape, settings: Settings, seed: int) -> Learner:
        """One that has learnt nothing yet."""

    def fit(self, training: Panel, seed: int) -> None:
        """Learn from the earlier steps; choose settings and intervals by the later ones."""
        last = len(training.values) - 1
        self.bounds = place_bounds(training)
        windows = Windows(training, last, self.bounds, self.summarise(training, np.array([last])))
        self.tune(*windows.split_in_time(seed), self.candidates, seed)

    def tune(
        self,
        training: WindowExamples,
        validation: WindowExamples,
        candidates: tuple[Settings, ...],
        seed: int,
    ) -> float:
        """Keep the best of `candidates`, and give its validation error."""
        if not all(np.isfinite(part.targets).any(0).all() for part in (training, validation)):
            raise InputError(
                f"`model={self.name!r}`: expected every variable to be observed after the first "
                f"{WINDOW_YEARS} years, both in the last fifth of training and before it, found "
                "too long a gap. Give a longer record, or use the default model."
            )
        self.shape = Shape(*training.inputs.shape[1:], *training.targets.shape[1:])
        learners = [self.new_learner(self.shape, settings, seed) for settings in candidates]
        for learner in learners:
            learner.learn(training, validation)
        errors = [squared_error(learner, validation) for learner in learners]
        best = int(np.argmin(errors))
        self.learner, self.settings = learners[best], candidates[best]
        misses = abs(self.learner(validation.inputs) - validation.targets)
        # The floor keeps the factor finite where a series repeats itself exactly every year.
        excess = ratio(misses, np.maximum(validation.half_widths, 1e-3))
        self.width_factors = np.nanquantile(excess, COVERAGE, axis=0).astype(np.float32)
        return errors[best]

    def summarise(self, sample: Panel, starts: np.ndarray) -> Arrays:
        """Only what climatology's intervals need: each point is forecast from its own past."""
        return Climatology().summarise(sample, starts)

    def predict(
        self, block: Panel, summary: Arrays, starts: np.ndarray, leads: int
    ) -> Distribution:
        """Forecast `leads` steps from each start."""
        return self.predict_windows(Windows(block, starts[0], self.bounds, summary), starts, leads)

    def predict_windows(self, windows: Windows, starts: np.ndarray, leads: int) -> Distribution:
        """The same, with the scaling that `windows` holds."""
        _, places, depths, variables = windows.panel.values.shape
        ends = np.full((3, len(starts), places * depths, leads, variables), np.nan, np.float32)
        count = len(starts) * len(windows.points)
        for first in range(0, count, _PIECE_WINDOWS):
            piece = np.arange(first, min(first + _PIECE_WINDOWS, count))
            rows, points = np.divmod(piece, len(windows.points))
            half_width = windows.half_widths(starts[rows], points) * self.width_factors
            z = self.learner(windows.inputs(starts[rows], points))
            z = np.where(np.isnan(half_width), np.nan, [z, z - half_width, z + half_width])
            values = windows.mean[points, None] + windows.spread[points, None] * z
            ends[:, rows, windows.points[points]] = values[:, :, :leads]
        ends = np.ascontiguousarray(ends.swapaxes(2, 3))
        return Distribution(*ends.reshape(3, len(starts), leads, places, depths, variables))

    def state(self) -> tuple[dict[str, Any], Arrays]:
        own = {"bounds": self.bounds, "width_factors": self.width_factors}
        return {"shape": self.shape, "settings": self.settings}, self.learner.arrays() | own

    @classmethod
    def from_state(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        model = cls()
        model.shape, model.settings = Shape(*description["shape"]), description["settings"]
        model.bounds, model.width_factors = arrays["bounds"], arrays["width_factors"]
        model.learner = model.new_learner(model.shape, model.settings, 0)
        model.learner.load(arrays)
        return model
