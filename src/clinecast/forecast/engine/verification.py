"""Scores saved forecasts against what came, beside forecasts made afresh from the same starts."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import xarray as xr

from clinecast.core.dates import Date
from clinecast.core.errors import InputError
from clinecast.core.progress import watched
from clinecast.core.record import variables
from clinecast.forecast.engine import job as jobs
from clinecast.forecast.engine.entrants import Entrant
from clinecast.forecast.engine.fields import DIFFERENCE_UNITS
from clinecast.forecast.engine.job import Job, add_sums
from clinecast.forecast.engine.plan import step_until
from clinecast.forecast.engine.result import baseline_years, lead_coords
from clinecast.forecast.engine.run import Run
from clinecast.forecast.engine.score_warnings import SHIFTS, score_warnings
from clinecast.forecast.models.forecaster import Arrays
from clinecast.forecast.seasons import seasonal_mean
from clinecast.forecast.verify.pairing import UNPAIRED
from clinecast.forecast.verify.scores import TERMS, score_sums, scores_from_sums
from clinecast.nets.registry import FORECASTERS

_LOG = logging.getLogger("clinecast")


class _RunSums(NamedTuple):
    job: Job
    years: np.ndarray
    """That its sums by year are for."""
    sums: Arrays


@dataclass
class Verification:
    """Adds up the Runs of one Record: one for months, and one for each day that weeks start on."""

    entrants: Sequence[Entrant]
    train_until: Date | None
    _parts: list[_RunSums] = field(default_factory=list)
    _starts: list[str] = field(default_factory=list)
    _places: int = 0
    _too_early: int = 0
    _too_late: int = 0

    def add(self, run: Run) -> None:
        """Score the forecasts that lie on the Run's axis."""
        run.drop_empty_end()
        case_starts, case_leads = self._cases(run)
        if not len(case_starts):
            return
        first = case_starts.min() if self.train_until is None else self._first_start(run)
        starts = np.arange(first, case_starts.max() + 1)
        run.read(first, first_start=first)
        job = run.job(run.given or run.train(first), starts, int(case_leads.max()), scored=True)

        paired = run.columns.in_training.copy()
        for entrant in self.entrants:
            paired &= np.any([file.places != UNPAIRED for file in entrant.files], axis=0)
        places = np.flatnonzero(paired)
        if not len(places):
            return
        parts = np.array_split(places, math.ceil(len(places) / self._places_per_block(job)))
        sums = [self._block_sums(run, job, part) for part in watched(parts, "Scoring")]
        total = add_sums(*sums)
        self._parts.append(_RunSums(job, np.unique(job.axis.year(job.targets)), total))
        self._starts += [job.axis.end_date(start) for start in starts[total["by_start"] > 0]]
        self._places = max(self._places, len(places))

    def _first_start(self, run: Run) -> int:
        """The baselines need some years, and a trained model must not have seen what is scored."""
        first = FORECASTERS[run.name].min_years * run.axis.per_year - 1
        if self.train_until is not None:
            first = max(first, step_until(self.train_until, run.axis, run.source))
        return max(first, run.given.training.last_step(run.axis)) if run.given else first

    def _cases(self, run: Run) -> tuple[np.ndarray, np.ndarray]:
        """The starts and leads that all entrants have, and that can be scored."""
        shared = set.intersection(*(entrant.cases(run.axis) for entrant in self.entrants))
        starts, leads = np.array(sorted(shared), int).reshape(-1, 2).T
        most = run.axis.most_leads if FORECASTERS[run.name].portable else run.axis.per_year
        if (leads > most).any():
            run.note(f"Left out the leads beyond {most} steps.")
        early, observed = starts < self._first_start(run), starts + leads < run.count
        self._too_early += len(set(starts[early]))
        self._too_late += len(set(starts) - set(starts[observed]))
        scored = ~early & observed & (leads <= most)
        return starts[scored], leads[scored]

    def _places_per_block(self, job: Job) -> int:
        largest = max(file.values_each for entrant in self.entrants for file in entrant.files)
        most = min(job.places_per_block // (1 + len(self.entrants)), jobs.BLOCK_VALUES // largest)
        return max(1, most)

    def _block_sums(self, run: Run, job: Job, places: np.ndarray) -> Arrays:
        block = run.columns.places.block_to_forecast(places, run.columns.wet)
        panel, afresh = job.distributions(block, run.columns.store().panel(block))
        to_come = np.full((job.leads + 1, *panel.values.shape[1:]), np.nan, np.float32)
        values = np.concatenate([panel.values, to_come])
        observed = values[job.targets]
        saved = [
            each.forecast(places, job.axis, job.starts, observed.shape) for each in self.entrants
        ]
        # A case that one model lacks is a case for none.
        for forecast in saved:
            observed[np.isnan(forecast.mean)] = np.nan
        normal = seasonal_mean(panel, job.starts[0], job.targets)
        years = job.axis.year(job.targets)
        sums = score_sums([*saved, *afresh], observed, normal, block.area, years)
        sums["by_start"] = (~np.isnan(observed - normal)).sum((1, 2, 3, 4))
        shifted = np.stack([values[job.targets + shift, ..., 0] for shift in SHIFTS])
        errors = ((shifted - forecast.mean[..., 0]) ** 2 for forecast in saved)
        sums["shifted"] = np.array([e[:, ~np.isnan(e).any(0)].sum(1, float) for e in errors])
        return sums

    def scores(self, record: xr.Dataset, source: str) -> xr.Dataset:
        """As a hindcast's, with the entrants first along `model`."""
        if not self._starts:
            raise self._nothing_to_score(record, source)
        job = max((part.job for part in self._parts), key=lambda job: job.leads)
        sums = self._total(job.leads)
        for number, entrant in enumerate(self.entrants):
            if not all(file.has_interval for file in entrant.files):
                for name in ("by_year", "by_depth"):
                    sums[name][:, TERMS.index("covered"), number] = np.nan
        scores = scores_from_sums(sums, {name: DIFFERENCE_UNITS[name] for name in job.attrs})
        for name in variables(record):
            if not scores[f"{name}_count"]:
                scores = scores.drop_vars([key for key in scores if str(key).startswith(name)])
        self._warn(sums, job)
        names = [each.name for each in self.entrants]
        names = [f"{name} (saved)" if name in job.names else name for name in names]
        counts = sums["by_year"][:, TERMS.index("count"), 0]
        return scores.assign_coords(
            model_name=("model", np.array([*names, *job.names]), {"long_name": "forecaster"}),
            depth=record["depth"].variable,
            **lead_coords(job),
        ).assign_attrs(
            scored_starts=len(self._starts),
            first_start=min(self._starts),
            last_start=max(self._starts),
            scored_years=int(counts.any((0, 2)).sum()),
            scored_places=self._places,
            baseline=baseline_years(job),
        )

    def _total(self, leads: int) -> Arrays:
        """The Runs differ in their years and leads."""
        every_year = np.unique(np.concatenate([part.years for part in self._parts]))
        padded = []
        for job, years, sums in self._parts:
            by_year = np.zeros((*sums["by_year"].shape[:-2], len(every_year), leads))
            by_year[..., np.searchsorted(every_year, years), : job.leads] = sums["by_year"]
            padded.append(
                {"by_year": by_year, "by_depth": sums["by_depth"], "shifted": sums["shifted"]}
            )
        return add_sums(*padded)

    def _warn(self, sums: Arrays, job: Job) -> None:
        if self._too_early:
            _LOG.warning(f"Left out {self._too_early:,} starts from before the end of training.")
        if self._too_late:
            _LOG.warning(f"Left out {self._too_late:,} starts of which nothing is observed yet.")
        for text in score_warnings(sums, job, self.entrants):
            _LOG.warning(text)

    def _nothing_to_score(self, record: xr.Dataset, source: str) -> InputError:
        first, last = record["time"].values[[0, -1]].astype("datetime64[D]")
        if self._too_early:
            return InputError(
                f"{source}: expected forecasts that start after the years of training, of which "
                f"the baselines need two, found observations from {first} to {last}. Give the "
                "whole record, and check `train_until` and `model`."
            )
        if self._too_late:
            return InputError(
                f"{source}: expected observations of a step that was forecast, found that they end "
                f"on {last}. Try again when a whole step has passed."
            )
        return InputError(
            f"{source}: expected observed steps, places and levels for which each of "
            f"{', '.join(each.name for each in self.entrants)} has a forecast, found none. Verify "
            "one model at a time, and check that its weeks are those of the observations."
        )
