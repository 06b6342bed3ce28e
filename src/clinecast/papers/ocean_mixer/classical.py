"""Ridge regression and nearest neighbours, by scikit-learn."""

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.neighbors import NearestNeighbors

from clinecast.core.nan_math import ratio, without_gaps
from clinecast.forecast.models.forecaster import Arrays
from clinecast.papers.ocean_mixer.rival import Rival, Settings, Shape
from clinecast.papers.ocean_mixer.windows import SETTING_CHANNELS, WindowExamples


def _features(inputs: np.ndarray, shape: Shape) -> np.ndarray:
    """A row for each window: its values, then the season and place of its start."""
    values = inputs[..., : shape.variables].reshape(len(inputs), -1)
    return np.hstack([values, inputs[:, -1, -SETTING_CHANNELS:]])


class _RidgeLearner:
    def __init__(self, shape: Shape, alpha: float) -> None:
        self.shape, self.alpha = shape, alpha

    def learn(self, training: WindowExamples, validation: WindowExamples) -> None:
        features = _features(training.inputs, self.shape).astype(float)
        # Each lead of each variable has gaps of its own, and so a regression of its own.
        fits = []
        for column in training.targets.reshape(len(features), -1).T:
            seen = ~np.isnan(column)
            fits.append(Ridge(self.alpha).fit(features[seen], column[seen]))
        self.weights = np.array([[*fit.coef_, fit.intercept_] for fit in fits], np.float32).T.copy()

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        outputs = _features(inputs, self.shape) @ self.weights[:-1] + self.weights[-1]
        return outputs.reshape(-1, self.shape.leads, self.shape.variables)

    def arrays(self) -> Arrays:
        return {"weights": self.weights}

    def load(self, arrays: Arrays) -> None:
        self.weights = arrays["weights"]


class _NeighboursLearner:
    def __init__(self, shape: Shape, neighbours: int) -> None:
        self.shape, self.neighbours = shape, neighbours

    def learn(self, training: WindowExamples, validation: WindowExamples) -> None:
        features, targets = _features(training.inputs, self.shape), training.targets
        seen = ~np.isnan(targets)
        self.load({"features": features, "targets": without_gaps(targets), "seen": seen})

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        nearest = self.search.kneighbors(_features(inputs, self.shape), return_distance=False)
        counts = self.known["seen"][nearest].sum(1, np.float32)
        mean = ratio(self.known["targets"][nearest].sum(1), counts)
        # Where no neighbour's target was observed, the same season a year before stands in.
        year_before = inputs[:, -self.shape.leads :, : self.shape.variables]
        return np.where(counts > 0, mean, year_before)

    def arrays(self) -> Arrays:
        return self.known

    def load(self, arrays: Arrays) -> None:
        self.known = {name: arrays[name] for name in ("features", "targets", "seen")}
        neighbours = min(self.neighbours, len(arrays["features"]))
        self.search = NearestNeighbors(n_neighbors=neighbours).fit(arrays["features"])


class RidgeRegression(Rival):
    """A linear map from the window to each lead, with an L2 penalty."""

    name = "ridge"
    candidates = ({"alpha": 10}, {"alpha": 500}, {"alpha": 10_000})

    def new_learner(self, shape: Shape, settings: Settings, seed: int) -> _RidgeLearner:
        return _RidgeLearner(shape, **settings)


class Neighbours(Rival):
    """The mean of what followed the training windows that are most like this one."""

    name = "knn"
    # The paper chose 6 for salinity and 16 for temperature.
    candidates = ({"neighbours": 6}, {"neighbours": 16}, {"neighbours": 64})

    def new_learner(self, shape: Shape, settings: Settings, seed: int) -> _NeighboursLearner:
        return _NeighboursLearner(shape, **settings)
