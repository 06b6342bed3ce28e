"""Sampling schedules: what the policy would have done, and what the buoy should do next."""

import json
from dataclasses import replace
from typing import Any, Unpack

import pandas as pd

from clinecast.api.buoys import Labels, check_outputs, open_buoys, open_raw_track
from clinecast.api.eddies import Model, note_limits, open_model
from clinecast.api.files import Input, Reading, open_track
from clinecast.core.dates import date_span
from clinecast.core.errors import InputError
from clinecast.eddies.sampling.mission import Mission, budget_for, made_casts
from clinecast.eddies.sampling.next_order import next_order
from clinecast.eddies.sampling.replay import Answer, compare_schedules, run_policy
from clinecast.eddies.warning.classifier import EddyModel
from clinecast.eddies.warning.screened_casts import ScreenedCasts
from clinecast.simulate.label import is_synthetic
from clinecast.write.atomic import atomic_output
from clinecast.write.csv_table import write_table
from clinecast.write.names import ORDER, TABLE, Destination, output_path, output_paths

REPLAY_SHARE = 1 / 3
_CURVE = (0.6, 0.8, 1.5, 2.25)
"""Other budgets in the report, as multiples of the one asked for."""


class Options(Mission, Reading, total=False):
    """The mission's limits, and how to read the input."""


def replay_schedule(
    source: Input,
    *,
    model: Model = None,
    labels: Labels = None,
    output: Destination = None,
    report: Destination = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """A row for each cast that the policy would have taken, by default a third of them.

    `attrs["comparison"]` sets it beside a fixed schedule of the same cost and an oracle, on the
    catalogue's crossings or those in `labels`. `Mission` lists the budget's options.
    """
    path, page = output_paths(output, TABLE, report)
    mission, reading = _split(options)
    fitted = open_model(model)
    given = open_track(source, screen=False, **reading)
    (buoy,) = open_buoys(given, labels, dates=reading.get("dates"))
    check_outputs([path, page], [buoy.track], model, labels)
    note_limits(fitted, buoy.track)
    # Samples taken while parked are no casts, and there is no choice to make about them.
    track = buoy.track.isel(profile=made_casts(buoy.track))
    budget = budget_for(track, mission, share=REPLAY_SHARE)
    track = track.sel(pressure=slice(budget.top_dbar - 0.5, budget.bottom_dbar + 0.5))
    casts = ScreenedCasts.of(track)
    flown = casts.days - casts.days[0] <= budget.mission_days
    track, casts = track.isel(profile=flown), casts.only(flown)
    crossings = buoy.crossings[buoy.crossings.centre <= track.time.values[-1]]
    taken = run_policy(casts, _answer(fitted), budget)
    comparison = compare_schedules(track, crossings, taken)
    table = taken.assign(profile=track.profile.values[taken.index], buoy=buoy.name)
    table = table.reset_index(drop=True)
    table.attrs = {
        "comparison": comparison.to_dict("index"),
        "casts_on_offer": len(casts.days),
        "crossings": len(crossings),
        "buoy": buoy.name,
        "synthetic": is_synthetic(track.attrs),
    }
    if path:
        write_table(table, path)
    if page:
        from clinecast.report.eddy_replay import write_replay_page

        curve = [comparison]
        for factor in _CURVE:
            longest_hours = budget.longest_hours / min(factor, 1)
            other = replace(budget, per_day=budget.per_day * factor, longest_hours=longest_hours)
            run = run_policy(casts, _answer(fitted), other)
            curve.append(compare_schedules(track, crossings, run, estimates=False))
        write_replay_page(page, track, crossings, taken, curve, budget, fitted)
    return table


def next_schedule(
    source: Input,
    *,
    model: Model = None,
    now: Any = None,
    at_dbar: float | None = None,
    output: Destination = None,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """When to profile next, how deep, and why, from the casts received so far.

    It keeps no state and reads no clock: give `now` to have overdue casts noticed. `at_dbar` is
    where the profiler is; by default odd-numbered casts end at their top, as an ITP's do.
    """
    path = output_path(output, ORDER)
    mission, reading = _split(options)
    fitted = open_model(model)
    instant = None if now is None else date_span(now, "now").first
    track = open_raw_track(source, instant, **reading)
    check_outputs([path], [track], model)
    order = next_order(track, _answer(fitted), mission, instant, at_dbar)
    order |= {"synthetic": is_synthetic(track.attrs)}
    if path:
        with atomic_output(path) as draft:
            draft.write_text(json.dumps(order, indent=2) + "\n")
    return order


def _split(options: Any) -> tuple[Any, Any]:
    mission = {key: options[key] for key in Mission.__annotations__ if options.get(key) is not None}
    return mission, {key: options[key] for key in options.keys() - Mission.__annotations__.keys()}


def _answer(model: EddyModel) -> Answer:
    if not hasattr(model.classifier, "answer"):
        raise InputError(
            f"--model: expected a model that copes with uneven casts, found {model.name}. "
            "Use tsmixer or threshold."
        )
    return model.classifier.answer
