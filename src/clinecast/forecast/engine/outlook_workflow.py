"""What `outlook` does with a Run: the rows asked for, their proof, and a bulletin's maps."""

from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from clinecast.core.area import Area
from clinecast.core.dates import Date
from clinecast.core.errors import InputError
from clinecast.core.record import variables
from clinecast.forecast.engine.blocks import run_in_blocks
from clinecast.forecast.engine.delivery import stamped
from clinecast.forecast.engine.outlook_job import OutlookJob, RowRequest
from clinecast.forecast.engine.outlook_plan import (
    check_answered,
    check_size,
    check_suits,
    map_subjects,
    proof_starts,
    sampled_areas,
)
from clinecast.forecast.engine.plan import checked_leads, observed_steps, tested_places
from clinecast.forecast.engine.run import Run
from clinecast.forecast.engine.workflows import last_training_step, model_for_today, model_to_test
from clinecast.forecast.models.trained import TrainedModel
from clinecast.forecast.outlook.baseline import BaselineYears
from clinecast.forecast.outlook.findings import Finding, Outlook
from clinecast.forecast.outlook.labels import labelled
from clinecast.forecast.outlook.odds import RowMaker
from clinecast.forecast.outlook.outlook_notes import outlook_notes, unscored_note
from clinecast.forecast.outlook.periods import Periods
from clinecast.forecast.outlook.proof import prove, skill_by_place
from clinecast.forecast.outlook.question import Question
from clinecast.water.locate import Sites

if TYPE_CHECKING:
    from clinecast.forecast.outlook.area_weights import AreaPlaces

WHOLE_RECORD = Area("whole record", None)


class OutlookWorkflow:
    """One question, put to one Run."""

    def __init__(
        self, run: Run, question: Question, areas: list[Area] | None, train_until: Date | None
    ) -> None:
        """With `train_until`, it answers from that step and from every later one."""
        self._run, self._question, self._is_live = run, question, train_until is None
        run.drop_empty_end()
        self._leads = checked_leads(run.request.horizon, run.axis, run.name, run.source)
        self._subjects = question.subjects(variables(run.record), run.depth_m[0])
        check_suits(self._subjects[0], run)
        first = run.count - 1 if self._is_live else last_training_step(run, train_until)
        if first >= run.count:
            raise InputError(
                f"{run.source}: expected `train_until` before the record ends on "
                f"{run.axis.end_date(run.count - 1)}, found {train_until}. To start from there, "
                "leave it out."
            )
        self._periods = self._periods_from(np.arange(first, run.count))
        self._last_training_step = first
        # The baseline needs every day.
        run.read(self._last_training_step, first_start=0)
        self._sites = Sites(run.record)
        self._areas = self._with_places(areas)
        self._wet = np.flatnonzero(run.columns.in_training)
        check_size(run, self._periods, self._areas, len(self._wet), len(self._subjects))

    def outlook(self, *, for_bulletin: bool) -> Outlook:
        """A bulletin also gets maps, and a proof from the last 30% of the record."""
        run = self._run
        model = model_for_today(run, self._leads) if self._is_live else run.given
        model = model or run.train(self._last_training_step)
        baseline = self._baseline(self._last_training_step, self._question.baseline)
        row_maker = RowMaker(self._periods, baseline, tested=not self._is_live)
        mapped = map_subjects(self._subjects[0], run.depth_m) if for_bulletin else []
        asked = [RowRequest(subject, self._areas) for subject in self._subjects]
        maps = [RowRequest(subject) for subject in mapped]
        map_means = [RowRequest(subject, means_only=True) for subject in mapped]
        places = self._places(with_surroundings=for_bulletin)

        # Both `rows` and `tested` hold what was asked for, and then the maps.
        if self._is_live:
            rows = self._rows(model, row_maker, asked + maps, places, notes=True)
            tested = self._tested(asked + map_means, places) if for_bulletin else None
        else:
            tested = self._rows(model, row_maker, asked + map_means, places, notes=True)
            rows = tested[: len(asked)]
            if maps:
                first_start = self._periods_from(self._periods.starts[:1])
                untested = RowMaker(first_start, baseline, tested=False)
                rows += self._rows(model, untested, maps, places)
        check_answered(run, self._subjects[0], rows[0])
        for text in outlook_notes(
            self._question, baseline, self._subjects[0], rows[0], run.depth_m
        ):
            run.note(text)

        proofs: list[xr.Dataset | None] = [None] * len(rows)
        if tested:
            proofs = [prove(each) for each in tested[: len(asked)]]
            proofs += map(skill_by_place, tested[len(asked) :], rows[len(asked) :])
            if proofs[0] is None:
                run.note(unscored_note(of_areas=bool(self._areas)))
        findings = list(map(Finding, [*self._subjects, *mapped], rows, proofs))
        options = {**self._question.given, "horizon": self._leads, "baseline": baseline.name}
        return Outlook(
            question=self._question,
            axis=run.axis,
            baseline=baseline.name,
            findings=findings[: len(asked)],
            areas=[each.area for each in self._areas or ()],
            maps=findings[len(asked) :],
            attrs=stamped(xr.Dataset(), run, model, "outlook", **options).attrs,
        )

    def _periods_from(self, starts: np.ndarray) -> Periods:
        return Periods.of(self._run.axis, starts, self._leads, self._question.season)

    def _with_places(self, areas: list[Area] | None) -> "list[AreaPlaces] | None":
        run, is_extent = self._run, self._subjects[0].quantity.is_extent
        if areas is None and not is_extent:
            return None
        from clinecast.forecast.outlook.area_weights import places_in_areas

        places = run.columns.places
        sizes = places.cell_km2 if is_extent else places.area
        wet, areas = run.columns.in_training, areas or [WHOLE_RECORD]
        found = list(places_in_areas(areas, self._sites, wet, sizes, of_extent=is_extent))
        empty = ", ".join(repr(each.area.name) for each in found if not len(each.places))
        if not any(len(each.places) for each in found):
            extent = self._sites.extent() or "no known position"
            raise InputError(
                f"`area`: expected polygons that hold some of the places of {run.source}, found "
                f"none in {empty[:200]}. Its places lie at {extent}."
            )
        if empty:
            run.note(f"Left out these areas, in which the record has no water: {empty}.")
        if sizes is None:
            km2 = sum(each.weights.sum() for each in found)
            run.note(f"Only the sea within the stations' outline is counted: {km2:,.0f} km2.")
        return [each for each in found if len(each.places)]

    def _places(self, *, with_surroundings: bool) -> np.ndarray:
        """Those to forecast."""
        if self._areas is None or self._areas[0].area is WHOLE_RECORD:
            return self._wet
        from clinecast.forecast.outlook.area_weights import surroundings

        held = np.unique(np.concatenate([each.places for each in self._areas]))
        wet = self._run.columns.in_training
        return surroundings(held, self._sites, wet) if with_surroundings else held

    def _baseline(self, start: int, asked: tuple[int, int] | None) -> BaselineYears:
        steps = observed_steps(self._run.sample(start).until(start))
        return BaselineYears.chosen(asked, self._run.axis.year(steps), start)

    def _rows(
        self,
        model: TrainedModel,
        row_maker: RowMaker,
        requests: list[RowRequest],
        places: np.ndarray,
        *,
        notes: bool = False,
    ) -> list[xr.Dataset]:
        run = self._run
        job = run.job(model, row_maker.periods.starts, self._leads, scored=False)
        if notes:
            run.note_predictors(job)
        work = OutlookJob(job, row_maker, requests)
        blocks = run_in_blocks(work.run, run.columns, places, work.places_per_block)
        labelled_rows = []
        for request, rows in zip(requests, work.joined(blocks), strict=True):
            areas = [each.area for each in request.areas or ()]
            named = labelled(rows, row_maker, self._sites, areas)
            labelled_rows.append(named.assign_attrs(baseline=row_maker.baseline.name))
        return labelled_rows

    def _tested(self, requests: list[RowRequest], places: np.ndarray) -> list[xr.Dataset] | None:
        """The same rows from starts in the record's last years, at a sample of the places."""
        run = self._run
        if not (test := model_to_test(run, self._leads)):
            return None
        model, starts = test
        if not len(some := proof_starts(starts, self._periods)):
            return None
        try:
            baseline = self._baseline(starts[0], self._question.baseline)
        except InputError:
            # The user's years all lie among those tested.
            baseline = self._baseline(starts[0], None)
        series_each = run.columns.places.series_each
        places = tested_places(places, series_each, len(some))
        if self._areas:
            areas = sampled_areas(self._areas, len(some), series_each)
            requests = [each._replace(areas=areas) if each.areas else each for each in requests]
            places = np.unique(np.concatenate([places, *(each.places for each in areas)]))
        row_maker = RowMaker(self._periods_from(some), baseline, tested=True)
        return self._rows(model, row_maker, requests, places)
