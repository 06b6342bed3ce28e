"""What `forecast`, `hindcast` and `train` share: the Record, its sample and the model."""

import logging
import math
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from clinecast.core.errors import InputError
from clinecast.core.predictor import Predictor
from clinecast.core.record import label, temperature_kind, variables, with_note
from clinecast.core.time_axis import WeekAxis
from clinecast.forecast.engine.columns import Columns, in_tiles, last_observed_step
from clinecast.forecast.engine.job import Job
from clinecast.forecast.engine.notes import list_wild_values, weak_series_notes, wild_values_note
from clinecast.forecast.engine.plan import (
    SAMPLE_SERIES,
    SAMPLE_SERIES_OF_WEEKS,
    observed_years,
    sample_places,
)
from clinecast.forecast.engine.regular_steps import Stepped
from clinecast.forecast.engine.request import Request
from clinecast.forecast.models.baselines import BASELINES
from clinecast.forecast.models.trained import TrainedModel, Training, new_forecaster, placed_on
from clinecast.forecast.panel import DAILY_YEARS, Panel
from clinecast.forecast.screening import screened
from clinecast.forecast.standing import Standing
from clinecast.nets.registry import FORECASTERS
from clinecast.water.layers import limits
from clinecast.water.locate import Sites

if TYPE_CHECKING:
    from clinecast.forecast.climate.influence import Influence

_LOG = logging.getLogger("clinecast")


class Run:
    """One command's work on one Record."""

    def __init__(
        self, stepped: Stepped, inputs: list[Path], output: Path | None, request: Request
    ) -> None:
        """`inputs` are the Record's files. Scratch files lie beside `output` until `close`."""
        record, self.axis, self.days = stepped
        self.source, self.inputs, self.output = label(record), [*inputs, *request.files], output
        self.request, self.name, self.given = request, request.name, request.given
        self._scratch = ExitStack()
        self.predictors: Sequence[Predictor] = ()
        if request.at is not None:
            Sites(record).find(request.at)
        if isinstance(self.axis, WeekAxis) and not FORECASTERS[self.name].portable:
            raise InputError(
                f"{self.source}: expected steps of months for {self.name}, found weeks. The "
                "default model and the baselines forecast weeks."
            )
        count = record.sizes["time"]
        self._check_length(count / self.axis.per_year, count - 1)
        self.record = in_tiles(record)
        self.record.encoding = record.encoding
        self.depth_m = self.record["depth"].values
        has_layers = len(self.depth_m) > 1 or "salinity" in record
        self.criteria = request.criteria if has_layers else None
        if self.given:
            self.given.check_suits(self.axis, variables(record), self.depth_m, self.source)

    @property
    def count(self) -> int:
        """Of the Record's steps."""
        return self.record.sizes["time"]

    def note(self, text: str) -> None:
        """Tell the user now, and in the result."""
        _LOG.warning(text)
        self.record = with_note(self.record, text)

    def take_predictors(self, predictors: Sequence[Predictor], files: list[Path]) -> None:
        """Let the forecasts draw on `predictors`, which were read from `files`."""
        if predictors and self.name in (baseline.name for baseline in BASELINES):
            raise InputError(
                f"`predictors`: expected a model that can draw on them, found {self.name}, which "
                "is a baseline and keeps to its definition. Leave out either."
            )
        self.predictors = predictors
        self.inputs += files

    def drop_empty_end(self, fewest_steps: int = 1) -> None:
        """End the Record at its last observation, as files are often laid out for years ahead."""
        count = last_observed_step(self.record) + 1
        if 0 < count < self.count:
            count = max(count, self._steps_before_last_day(count))
        if 0 < count <= self.count - fewest_steps:
            empty, encoding = self.count - count, self.record.encoding
            self.record = self.record.isel(time=slice(count))
            self.record.encoding = encoding
            self.note(
                f"Left out {empty:,} empty step{'s' * (empty > 1)} at the end: the last "
                f"observations are from {self.axis.date(count - 1)}."
            )

    def _steps_before_last_day(self, first_empty_step: int) -> int:
        """A logger that is back from an outage may have days too few to make a step."""
        if self.days is None:
            return 0
        later = self.days.sel(time=slice(self.axis.first_days(first_empty_step), None))
        row = last_observed_step(in_tiles(later)) if later.sizes["time"] else -1
        if row < 0:
            return 0
        last_days = self.axis.last_days(np.arange(self.count))
        last_day = later["time"].values[row]
        return int(np.searchsorted(last_days, last_day, side="right"))

    def note_layer_limits(self) -> None:
        """Say what the layers will lack. Nobody expects any of a single level."""
        if self.criteria and len(self.depth_m) > 1:
            for text in limits(self.record, self.criteria):
                self.note(text)

    def read(self, last_training_step: int, first_start: int) -> None:
        """Pass over the input, screen it, and draw the sample from the places known by then.

        Days are kept for the forecasts from `first_start` on.
        """
        self.columns = Columns(
            self.record, self.axis, last_training_step, self.output, self._scratch
        )
        if not self.columns.in_training.any():
            raise InputError(
                f"{self.source}: expected observations up to the end of training, found none. "
                "Check `region`, `depth` and `train_until`."
            )
        self._read_days(first_start)
        inventory = self.columns.inventory()
        self._suspects = {last_training_step: inventory.suspects}
        self.wild_values = list_wild_values(inventory.latest_wild, self.record, self.axis)
        if inventory.wild_count:
            self.note(wild_values_note(inventory.wild_count, self.wild_values))

        ranked, places = inventory.ranked_places(), self.columns.places
        observed = ranked[self.columns.in_training[ranked]]
        by_weeks = isinstance(self.axis, WeekAxis)
        most_series = SAMPLE_SERIES_OF_WEEKS if by_weeks else SAMPLE_SERIES
        self.sampled = sample_places(observed, places.series_each, most_series)
        stored = np.sort(self.sampled)
        store = self.columns.store()
        # Only the models of weeks read days themselves.
        sample = (store if by_weeks else store._replace(days=None)).panel(places.block(stored))
        self._unscreened_sample = sample.at(np.searchsorted(stored, self.sampled))
        self._screened_samples: dict[int, Panel] = {}

    def _read_days(self, first_start: int) -> None:
        self._day_count = 0
        if self.days is None:
            return
        first_day = self.axis.first_days(first_start - DAILY_YEARS * self.axis.per_year)
        # Training on weeks starts from every step.
        trains = isinstance(self.axis, WeekAxis) and self.request.epochs
        days = self.days if trains else self.days.sel(time=slice(first_day, None))
        self.columns.add_days(days)
        self._day_count = days.sizes["time"]

    def sample(self, last_training_step: int) -> Panel:
        """The sampled places, in their own order, screened as forecasts from that step need."""
        if last_training_step not in self._screened_samples:
            known = self._suspects.get(last_training_step)
            suspects = None if known is None else np.isin(self.sampled, known)
            sample = screened(self._unscreened_sample, last_training_step, suspects)
            self._screened_samples[last_training_step] = sample
        return self._screened_samples[last_training_step]

    def note_weak_series(self, last_step: int) -> None:
        """Say which series are stale or short-lived at the Record's `last_step`."""
        whole = len(self.sampled) == self.columns.wet.sum()
        for text in weak_series_notes(self.sample(last_step), whole=whole):
            self.note(text)

    def check_training_years(self, last_step: int) -> None:
        """Refuse a sample that holds too little for the model up to `last_step`."""
        self._check_length(observed_years(self.sample(last_step).until(last_step)), last_step)

    def _check_length(self, years: float, last_step: int) -> None:
        needed = FORECASTERS[self.name].min_years
        # Two years of days hold a step less than that, unless they begin just as a step does.
        lost_steps = 0 if self.days is None else 1
        if round(years * self.axis.per_year) + lost_steps < needed * self.axis.per_year:
            raise InputError(
                f"{self.source}: expected at least {needed} years of observations for {self.name} "
                f"to learn the seasons from, found {math.floor(10 * years) / 10} up to "
                f"{self.axis.end_date(last_step)}. Give a longer record, or train on more of it."
            )

    def train(self, last_step: int) -> TrainedModel:
        """A new model of the kind asked for, fitted on the steps up to `last_step`."""
        epochs = self.request.epochs
        forecaster = placed_on(self.request.device, new_forecaster(self.name, epochs))
        self.check_training_years(last_step)
        forecaster.fit(self.sample(last_step).until(last_step), self.request.seed)
        training = Training(
            source=self.source,
            **Training.of_steps(self.axis, last_step),
            variables=list(variables(self.record)),
            depth_m=self.depth_m.tolist(),
            seed=self.request.seed,
            epochs=epochs,
        )
        return TrainedModel(forecaster, training)

    def job(self, model: TrainedModel, starts: np.ndarray, leads: int, *, scored: bool) -> Job:
        """The job of forecasting from `starts`, and if `scored`, of doing so beside baselines."""
        self.check_training_years(starts[0])
        sample = self.sample(starts[0])
        rivals = [baseline() for baseline in BASELINES if scored and baseline.name != self.name]
        forecasters = [
            (forecaster, forecaster.summarise(sample, starts))
            for forecaster in (placed_on(self.request.device, model.forecaster), *rivals)
        ]
        return Job(
            forecasters=forecasters,
            starts=starts,
            leads=leads,
            attrs={name: self.record[name].attrs for name in sample.variables},
            temperature_kind=temperature_kind(self.record),
            seed=self.request.seed,
            sample=sample,
            longest_years=Standing.of(sample, starts).longest_years,
            suspects=self._suspects.get(starts[0]),
            day_count=self._day_count,
            criteria=self.criteria,
            members=self.request.members,
            influence=self._influence(sample, starts, leads),
        )

    def _influence(self, sample: Panel, starts: np.ndarray, leads: int) -> "Influence | None":
        if not self.predictors:
            return None
        from clinecast.forecast.climate.influence import Influence

        return Influence.of(self.predictors, sample, starts, leads)

    def note_predictors(self, job: Job) -> None:
        """Say which predictors some of the job's starts must do without."""
        for text in job.influence.notes(job.sample, job.starts) if job.influence else ():
            self.note(text)

    def close(self) -> None:
        """Remove the scratch files."""
        self._scratch.close()
