"""What `forecast`, `hindcast` and `train` share: the input, the model, and the way to a file."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from clinecast.api.files import Input, Reading, input_paths, open_record
from clinecast.core.errors import InputError
from clinecast.core.paths import user_path
from clinecast.core.record import label, notes, temperature_kind, variables, with_note
from clinecast.forecast.engine.columns import Columns, in_tiles, last_observed_step
from clinecast.forecast.engine.job import Job
from clinecast.forecast.engine.notes import list_wild_values, weak_series_notes, wild_values_note
from clinecast.forecast.engine.plan import SAMPLE_SERIES, observed_years, sample_places
from clinecast.forecast.engine.regular_steps import on_regular_steps
from clinecast.forecast.engine.result import result_bytes
from clinecast.forecast.models.baselines import BASELINES
from clinecast.forecast.models.trained import TrainedModel, Training, new_forecaster
from clinecast.forecast.panel import Panel
from clinecast.forecast.screening import screened
from clinecast.forecast.standing import Standing
from clinecast.nets.registry import FORECASTERS
from clinecast.water.criteria import Criteria
from clinecast.water.layers import limits
from clinecast.water.locate import Sites, Where
from clinecast.write.atomic import check_output
from clinecast.write.cluster import computing, dask_work
from clinecast.write.dataset import write_result
from clinecast.write.provenance import stamp

Model = str | os.PathLike[str] | TrainedModel
"""A model's name, its file, or what `train_forecaster` gave."""

MOST_BYTES_IN_MEMORY = 2_000_000_000
_IN_SECONDS = xr.coders.CFDatetimeCoder(time_unit="s")
_LOG = logging.getLogger("clinecast")


class Run:
    """One command's work on one Record."""

    def __init__(
        self, record: xr.Dataset, model: Model, seed: int, epochs: int | None, exits: ExitStack
    ) -> None:
        if seed < 0:
            raise InputError(f"--seed: expected 0 or more, found {seed}.")
        self.source, self.inputs = label(record), input_paths(record)
        self.seed, self.epochs, self._exits = seed, epochs, exits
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
            step_months = self.axis.step_months
            self.given.check_suits(step_months, variables(record), self.depth_m, self.source)

    def _given_model(self, model: Model) -> TrainedModel | None:
        if isinstance(model, str) and model.lower() in FORECASTERS:
            return None
        if self.epochs is not None:
            raise InputError("--epochs: expected a model's name, found a trained one. Give one.")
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

    def check_layers(self, criteria: Criteria, at: Where | None) -> None:
        """Say what the layers will lack, and refuse an unknown place before the work."""
        for text in limits(self.record, criteria):
            self.note(text)
        if at is not None:
            Sites(self.record).find(at)

    def check_room(self, forecasts: int, members: int, output: Path | None) -> None:
        """Refuse before the work if so many forecast steps would not fit."""
        size = result_bytes(self.record, forecasts, members)
        if output:
            check_output(output, self.inputs, size)
        elif size > MOST_BYTES_IN_MEMORY:
            raise InputError(
                f"{self.source}: expected a result that fits in memory, found one of "
                f"{size / 1e9:.1f} GB. Give an output, and it is written block by block."
            )

    def read(self, last_training_step: int, beside: Path | None) -> None:
        """Pass over the input, screen it, and draw the sample from the places known by then."""
        self.columns = Columns(self.record, self.axis, last_training_step, beside, self._exits)
        if not self.columns.in_training.any():
            raise InputError(
                f"{self.source}: expected observations up to the end of training, found none. "
                "Check --region, --depth and --train-until."
            )
        inventory = self.columns.inventory()
        self._suspects = {last_training_step: inventory.suspects}
        self._wild_values = list_wild_values(inventory.latest_wild, self.record, self.axis)
        if inventory.wild_count:
            self.note(wild_values_note(inventory.wild_count, self._wild_values))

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

    def note_weak_series(self, sample: Panel) -> None:
        """Say which series are stale or short-lived at the end of `sample`."""
        whole = len(self.sampled) == self.columns.wet.sum()
        for text in weak_series_notes(sample, whole=whole):
            self.note(text)

    def training_panel(self, last_step: int) -> Panel:
        """The sample up to `last_step`, if that is enough for the model."""
        training = self.sample(last_step).until(last_step)
        self._check_length(observed_years(training), last_step)
        return training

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
        forecaster = new_forecaster(self.name, epochs)
        forecaster.fit(self.training_panel(last_step), self.seed)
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

    def job(
        self,
        model: TrainedModel,
        starts: np.ndarray,
        leads: int,
        criteria: Criteria,
        *,
        scored: bool,
    ) -> Job:
        """The job of forecasting from `starts`, and if `scored`, of doing so beside baselines."""
        self.training_panel(starts[0])
        sample = self.sample(starts[0])
        rivals = [baseline() for baseline in BASELINES if scored and baseline.name != self.name]
        forecasters = [
            (forecaster, forecaster.summarise(sample, starts))
            for forecaster in (model.forecaster, *rivals)
        ]
        return Job(
            forecasters=forecasters,
            axis=self.axis,
            depth_m=self.depth_m,
            attrs={name: self.record[name].attrs for name in variables(self.record)},
            temperature_kind=temperature_kind(self.record),
            criteria=criteria,
            starts=starts,
            leads=leads,
            seed=self.seed,
            sample=sample,
            longest_years=Standing.of(sample, starts).longest_years,
            suspects=self._suspects.get(starts[0]),
        )

    def deliver(
        self, result: xr.Dataset, model: TrainedModel, job: Job, output: Path | None, **options: Any
    ) -> xr.Dataset:
        """Stamp `result` and write it. A large one comes back as a lazy view of its file."""
        facts = {
            "source": self.record.attrs.get("source"),
            "step_months": self.axis.step_months,
            "last_training_date": model.training.last_date,
            "critical_gradient": job.criteria.critical_gradient,
            "thermocline_bounds": job.criteria.bounds,
            "wild_values": "\n".join(self._wild_values) or None,
        }
        result = stamp(
            result.assign_attrs({key: fact for key, fact in facts.items() if fact is not None}),
            self.record,
            "hindcast" if job.scored else "forecast",
            model=self.name,
            horizon=job.leads,
            seed=self.seed,
            epochs=model.training.epochs,
            **asdict(job.criteria),
            **options,
        )
        if output:
            write_result(result, output)
        if not result.chunks:
            return result
        if not output:
            with dask_work("Forecasting"):
                return result.compute()
        written = xr.open_dataset(output, chunks={}, decode_times=_IN_SECONDS)
        views = {
            name: written[name].variable.transpose(*field.dims)
            for name, field in result.data_vars.items()
        }
        scores = {name: view.compute() for name, view in views.items() if _is_score(view)}
        return result.copy(data={name: view.data for name, view in (views | scores).items()})


@contextmanager
def started(
    source: Input,
    reading: Reading,
    outputs: Sequence[Path | None],
    model: Model,
    seed: int,
    epochs: int | None,
    scheduler: str | None,
) -> Iterator[Run]:
    """A Run whose outputs have been checked; its scratch files last as long as the block."""
    with computing(scheduler), ExitStack() as exits:
        run = Run(open_record(source, chunked=False, **reading), model, seed, epochs, exits)
        for path in filter(None, outputs):
            check_output(path, run.inputs)
        yield run


def _is_score(variable: xr.Variable) -> bool:
    return set(variable.dims) <= {"model", "lead", "depth"}
