"""What `forecast`, `hindcast` and `train` share: the Record, its sample and the model."""

import logging
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.paths import user_path
from clinecast.core.record import label, notes, temperature_kind, variables, with_note
from clinecast.forecast.engine.columns import Columns, in_tiles, last_observed_step
from clinecast.forecast.engine.job import Job
from clinecast.forecast.engine.notes import list_wild_values, weak_series_notes, wild_values_note
from clinecast.forecast.engine.options import Forecasting, Model
from clinecast.forecast.engine.plan import SAMPLE_SERIES, observed_years, sample_places
from clinecast.forecast.engine.regular_steps import on_regular_steps
from clinecast.forecast.models.baselines import BASELINES
from clinecast.forecast.models.trained import TrainedModel, Training, new_forecaster, placed_on
from clinecast.forecast.panel import Panel
from clinecast.forecast.screening import screened
from clinecast.forecast.standing import Standing
from clinecast.nets.arrays import CPU, check_device
from clinecast.nets.registry import DEFAULT_FORECASTER, FORECASTERS
from clinecast.water.criteria import Criteria
from clinecast.water.layers import limits
from clinecast.water.locate import Sites

_LOG = logging.getLogger("clinecast")


class Run:
    """One command's work on one Record."""

    def __init__(
        self, record: xr.Dataset, inputs: list[Path], output: Path | None, options: Forecasting
    ) -> None:
        """`inputs` are the Record's files. Scratch files lie beside `output` until `close`."""
        self.source, self.inputs, self.output = label(record), inputs, output
        self.seed, self.epochs = options.get("seed", 0), options.get("epochs")
        self.horizon, self.at = options.get("horizon"), options.get("at")
        self.criteria = _criteria(options)
        self.device = options.get("device", CPU)
        self._scratch = ExitStack()
        if self.seed < 0:
            raise InputError(f"`seed`: expected 0 or more, found {self.seed}.")
        check_device(self.device)
        if self.at is not None:
            Sites(record).find(self.at)

        model = options.get("model", DEFAULT_FORECASTER)
        self.given = self._given_model(model)
        self.name = self.given.forecaster.name if self.given else str(model).lower()
        regular, self.axis = on_regular_steps(record)
        count = regular.sizes["time"]
        self._check_length(count / self.axis.per_year, count - 1)
        self.record = in_tiles(regular)
        self.record.encoding = record.encoding
        for text in notes(regular)[len(notes(record)) :]:
            _LOG.warning(text)
        self.depth_m = self.record["depth"].values
        if self.given:
            self.given.check_suits(self.axis, variables(record), self.depth_m, self.source)

    def _given_model(self, model: Model) -> TrainedModel | None:
        if isinstance(model, str) and model.lower() in FORECASTERS:
            return None
        if self.epochs is not None:
            raise InputError("`epochs`: expected a model's name, found a trained one. Give one.")
        if isinstance(model, TrainedModel):
            return model
        path = user_path(model)
        if not path.is_file():
            raise InputError(
                f"{model}: expected a model file or one of {', '.join(FORECASTERS)}, found neither."
            )
        self.inputs = [*self.inputs, path]
        return TrainedModel.from_file(path)

    @property
    def count(self) -> int:
        """Of the Record's steps."""
        return self.record.sizes["time"]

    def note(self, text: str) -> None:
        """Tell the user now, and in the result."""
        _LOG.warning(text)
        self.record = with_note(self.record, text)

    def drop_empty_end(self, fewest_steps: int = 1) -> None:
        """End the Record at its last observation, as files are often laid out for years ahead."""
        count = last_observed_step(self.record) + 1
        if 0 < count <= self.count - fewest_steps:
            empty, encoding = self.count - count, self.record.encoding
            self.record = self.record.isel(time=slice(count))
            self.record.encoding = encoding
            self.note(
                f"Left out {empty:,} empty step{'s' * (empty > 1)} at the end: the last "
                f"observations are from {self.axis.date(count - 1)}."
            )

    def note_layer_limits(self) -> None:
        """Say what the layers will lack."""
        for text in limits(self.record, self.criteria) if self.criteria else ():
            self.note(text)

    def read(self, last_training_step: int) -> None:
        """Pass over the input, screen it, and draw the sample from the places known by then."""
        self.columns = Columns(
            self.record, self.axis, last_training_step, self.output, self._scratch
        )
        if not self.columns.in_training.any():
            raise InputError(
                f"{self.source}: expected observations up to the end of training, found none. "
                "Check `region`, `depth` and `train_until`."
            )
        inventory = self.columns.inventory()
        self._suspects = {last_training_step: inventory.suspects}
        self.wild_values = list_wild_values(inventory.latest_wild, self.record, self.axis)
        if inventory.wild_count:
            self.note(wild_values_note(inventory.wild_count, self.wild_values))

        ranked, places = inventory.ranked_places(), self.columns.places
        observed = ranked[self.columns.in_training[ranked]]
        self.sampled = sample_places(observed, places.series_each, SAMPLE_SERIES)
        stored = np.sort(self.sampled)
        sample = places.block(stored).panel(self.columns.read(stored))
        self._unscreened_sample = sample.at(np.searchsorted(stored, self.sampled))
        self._screened_samples: dict[int, Panel] = {}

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
        if years < (needed := FORECASTERS[self.name].min_years):
            raise InputError(
                f"{self.source}: expected at least {needed} years of observations for {self.name} "
                f"to learn the seasons from, found {years:.1f} up to {self.axis.date(last_step)}. "
                "Give a longer record, or train on more of it."
            )

    def train(self, last_step: int) -> TrainedModel:
        """A new model of the kind asked for, fitted on the steps up to `last_step`."""
        epochs = self.given.training.epochs if self.given else self.epochs
        forecaster = placed_on(self.device, new_forecaster(self.name, epochs))
        self.check_training_years(last_step)
        forecaster.fit(self.sample(last_step).until(last_step), self.seed)
        training = Training(
            source=self.source,
            last_date=self.axis.date(last_step),
            last_month=self.axis.month(last_step),
            step_months=self.axis.step_months,
            variables=list(variables(self.record)),
            depth_m=self.depth_m.tolist(),
            seed=self.seed,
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
            for forecaster in (placed_on(self.device, model.forecaster), *rivals)
        ]
        return Job(
            forecasters=forecasters,
            starts=starts,
            leads=leads,
            attrs={name: self.record[name].attrs for name in sample.variables},
            temperature_kind=temperature_kind(self.record),
            seed=self.seed,
            sample=sample,
            longest_years=Standing.of(sample, starts).longest_years,
            suspects=self._suspects.get(starts[0]),
            criteria=self.criteria,
        )

    def close(self) -> None:
        """Remove the scratch files."""
        self._scratch.close()


def _criteria(options: Forecasting) -> Criteria | None:
    criteria = Criteria(
        options.get("critical_gradient"),
        options.get("bounds", Criteria.bounds),
        options.get("isotherm", Criteria.isotherm_degc),
    )
    return criteria if options.get("layers", True) else None
