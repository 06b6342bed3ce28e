"""One model on one record by one split: how it is trained, and the scores that its cell keeps."""

import math
from functools import cached_property

import numpy as np
import xarray as xr

from benchmarks.skill.protocol import last_training_step, scored_starts
from clinecast.forecast.distribution import Distribution
from clinecast.forecast.models.baselines import Baseline, Climatology
from clinecast.forecast.models.trained import new_forecaster
from clinecast.forecast.seasons import seasonal_mean
from clinecast.forecast.verify.scores import score_sums, scores_from_sums
from clinecast.nets.registry import FORECASTERS
from clinecast.papers.ocean_mixer.rival import Rival
from clinecast.papers.ocean_mixer.windows import (
    MOST_TRAINING,
    MOST_VALIDATION,
    WINDOW_YEARS,
    Windows,
    place_bounds,
)
from clinecast.water.criteria import Criteria
from clinecast.water.layers import layers

HORIZONS_MONTHS = (2, 4, 6, 12)
DEPTH_HORIZON_MONTHS = 5
SHELF_SEAS = ("yellow_sea", "korea_strait")
TEST_SHARE = 0.4
SUBSETS = 10
SEED = 0


def near_15_m(panel):
    """The nearest level, or both where two are as near."""
    distance = abs(panel.depth_m - 15)
    return np.flatnonzero(distance == distance.min())


def variables(panel):
    return ("temperature", "salinity")[: panel.values.shape[3]]


def thermoclines(record, panel, temperature):
    """`layers` of profiles on (..., depth), with the bounds at the curvature points."""
    dims = [*"abc"[: temperature.ndim - 1], "depth"]
    profiles = xr.Dataset({"temperature": (dims, temperature)}, {"depth": panel.depth_m})
    return layers(profiles, Criteria(0.2 if record in SHELF_SEAS else 0.05, "curvature"))


def subsets(panel):
    """On (start, place): the random split's tenth of training for each window, or -1 for test."""
    rng = np.random.default_rng(SEED)
    shape = panel.values.shape[:2]
    return np.where(rng.random(shape) < TEST_SHARE, -1, rng.integers(SUBSETS, size=shape))


def shown_year(panel):
    """The start and place of the profile figure: the last fullest year that both splits test."""
    starts = scored_starts(panel)
    starts = starts[panel.axis.season(starts + 1) == 0][::-1]
    seen = np.isfinite(panel.values[panel.axis.targets(starts, panel.axis.per_year), ..., 0])
    row, place = np.unravel_index(
        (seen.sum((1, 3)) * (subsets(panel)[starts] < 0)).argmax(), (len(starts), seen.shape[2])
    )
    return starts[row], place


class Experiment:
    """The "later" split is the forecast protocol's; the "random" one is the paper's, and leaks."""

    def __init__(self, record, panel, split, updates, folds):
        self.record, self.panel, self.random = record, panel, split == "random"
        self.updates, self.folds, self.leads = updates, folds, panel.axis.per_year
        steps = len(panel.values)
        self.last = steps - 1 if self.random else last_training_step(panel)
        self.starts = scored_starts(panel)
        if self.random:
            self.starts = np.arange(WINDOW_YEARS * self.leads - 1, steps - self.leads)
        targets = panel.axis.targets(self.starts, self.leads)
        self.years = panel.axis.year(targets)
        self.normal = seasonal_mean(panel, self.last, targets)
        self.observed = panel.values[targets]
        if self.random:
            tested = (subsets(panel)[self.starts] < 0)[:, None, :, None, None]
            # A causal model gives nothing for a season that it has not met, so none is asked to.
            met = [
                seasonal_mean(panel, start, row)
                for start, row in zip(self.starts, targets, strict=True)
            ]
            self.observed = np.where(tested & np.isfinite(met), self.observed, np.nan)

    @cached_property
    def windows(self):
        summary = Climatology().summarise(self.panel, np.array([self.last]))
        return Windows(self.panel, self.last, place_bounds(self.panel), summary)

    def fold(self, number):
        """Training and validation examples: eight and two of the ten subsets, if at random."""
        if not self.random:
            return self.windows.split_in_time(SEED)
        subset = subsets(self.panel)[:, self.windows.points // len(self.panel.depth_m)]
        held = subset // 2 == number
        return (
            self.windows.examples((subset >= 0) & ~held, self.last, MOST_TRAINING, SEED),
            self.windows.examples(held, self.last, MOST_VALIDATION, SEED),
        )

    def run(self, name, settings=None):
        """The cell of the model `name`: tuned, or at the `settings` given."""
        model = new_forecaster(name)
        if isinstance(model, Rival):
            if FORECASTERS[name].takes_epochs:
                model.updates = self.updates
            error = self._tune(model, (settings,) if settings else model.candidates)
            prediction = model.predict_windows(self.windows, self.starts, self.leads)
            return self.scores(prediction) | {"settings": model.settings, "validation": error}
        if isinstance(model, Baseline):
            # A baseline learns up to its first start and reads up to its last. By the random
            # split it so gets the whole record's seasonal mean, as the trained models do.
            starts = np.r_[self.last, self.starts, len(self.panel.values) - 1]
            whole = model.predict(
                self.panel, model.summarise(self.panel, starts), starts, self.leads
            )
            return self.scores(Distribution(*(part[1:-1] for part in whole)))
        model.fit(self.panel.until(self.starts[0]), SEED)
        summary = model.summarise(self.panel, self.starts)
        return self.scores(model.predict(self.panel, summary, self.starts, self.leads))

    def _tune(self, model, candidates):
        if self.random and self.folds > 1 and len(candidates) > 1:
            errors = [
                [model.tune(*examples, (settings,), SEED) for settings in candidates]
                for examples in map(self.fold, range(self.folds))
            ]
            candidates = (candidates[np.mean(errors, 0).argmin()],)
        return model.tune(*self.fold(0), candidates, SEED)

    def scores(self, prediction):
        """Errors are on (variable, ...), and pool every lead up to the horizon."""
        panel, names = self.panel, variables(self.panel)

        def sums(months, levels):
            leads = slice(math.ceil(months / panel.axis.step_months))
            mean, observed, normal = (
                part[:, leads][:, :, :, levels]
                for part in (prediction.mean, self.observed, self.normal)
            )
            # The scorer wants a baseline beside the model.
            pair = [Distribution(mean, mean, mean), Distribution(normal, normal, normal)]
            area = np.ones(len(panel.lat_deg))
            return score_sums(pair, observed, normal, area, self.years[:, leads])

        def pick(found, *metrics):
            scores = scores_from_sums(found, dict.fromkeys(names, "")).isel(model=0)
            return {key: [scores[f"{name}_{key}"].values for name in names] for key in metrics}

        whole = sums(12, slice(None))
        start, place = shown_year(panel)
        return {
            **pick(whole, "skill", "count"),
            "by_year": whole["by_year"][:, :, :1].sum(4, keepdims=True),
            "near_15_m": [pick(sums(m, near_15_m(panel)), "mae", "rmse") for m in HORIZONS_MONTHS],
            **pick(sums(DEPTH_HORIZON_MONTHS, slice(None)), "mae_by_depth", "rmse_by_depth"),
            "thermocline": self._thermocline_errors(prediction.mean),
            "profiles": prediction.mean[start - self.starts[0], :, place, :, 0],
        }

    def _thermocline_errors(self, mean):
        """On the levels observed: how often presence is right, and errors where both have one."""
        seen = np.isfinite(self.observed[..., 0] + self.normal[..., 0])
        forecast, truth = (
            thermoclines(self.record, self.panel, np.where(seen, part[..., 0], np.nan))
            for part in (mean, self.observed)
        )
        error = abs(forecast - truth).mean()
        return [
            1 - float(error.thermocline_present),
            *(float(error[f"thermocline_{part}"]) for part in ("top", "bottom", "strength")),
        ]
