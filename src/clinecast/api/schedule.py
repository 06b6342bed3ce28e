"""Sampling schedules: what the policy would have done, and what the buoy should do next."""

import json
from typing import Any, Unpack

import pandas as pd

from clinecast.api.files import open_track
from clinecast.core.dates import date_span
from clinecast.eddies.buoy_files import check_outputs
from clinecast.eddies.buoy_track import at_true_times_and_places
from clinecast.eddies.catalogue.caveats import note_spacing
from clinecast.eddies.catalogue.labelled_buoys import Labels, open_buoys
from clinecast.eddies.sampling.mission import ScheduleOptions, split_options
from clinecast.eddies.sampling.mission_replay import replay_mission
from clinecast.eddies.sampling.next_order import next_order
from clinecast.eddies.warning.model_choice import Model, answer_of, open_model
from clinecast.eddies.warning.warning_table import note_limits
from clinecast.read.opening import Input
from clinecast.simulate.label import is_synthetic
from clinecast.write.atomic import atomic_output
from clinecast.write.names import ORDER, TABLE, Destination, output_path, output_paths
from clinecast.write.table import write_table


def replay_schedule(
    source: Input,
    *,
    model: Model = None,
    labels: Labels = None,
    timer_only: bool = False,
    output: Destination = None,
    report: Destination = None,
    **options: Unpack[ScheduleOptions],
) -> pd.DataFrame:
    """A row for each cast that the policy would have taken, by default a third of them.

    `attrs["comparison"]` sets it beside a fixed schedule of the same cost and an oracle, on the
    catalogue's crossings or those in `labels`. The budget is `casts_per_day` or `metres_per_day`,
    for `mission_days`. Its limits are `top` and `bottom` in dbar, `shortest_hours`, `longest_hours`
    and `delay_hours`. `resolve` slides from 0, to miss the fewest eddies, to 1, for the most casts
    inside them. With `timer_only`, the buoy does not watch its position between casts.
    """
    path, page = output_paths(output, TABLE, report)
    mission, reading = split_options(options)
    fitted = open_model(model)
    answer = answer_of(fitted)
    given = open_track(source, screen=False, **reading)
    (buoy,) = open_buoys(given, labels, dates=reading.get("dates"))
    check_outputs([path, page], [buoy.track], model, labels)
    note_limits(fitted, buoy.track)
    replay = replay_mission(buoy, answer, mission, timer_only)
    track, taken = replay.track, replay.taken
    table = taken.assign(profile=track.profile.values[taken.index], buoy=buoy.name)
    table = table.reset_index(drop=True)
    table.attrs = {
        "comparison": replay.comparison.to_dict("index"),
        "casts_on_offer": track.sizes["profile"],
        "crossings": len(replay.crossings),
        "buoy": buoy.name,
        "synthetic": is_synthetic(track.attrs),
    }
    if path:
        write_table(table, path)
    if page:
        from clinecast.report.eddies.replay_page import write_replay_page

        write_replay_page(page, replay, fitted)
    return table


def next_schedule(
    source: Input,
    *,
    model: Model = None,
    now: Any = None,
    at: float | None = None,
    output: Destination = None,
    **options: Unpack[ScheduleOptions],
) -> dict[str, Any]:
    """When to profile next, how deep, and why, from the casts received so far.

    It keeps no state and reads no clock: give `now` to have overdue casts noticed. `at` is where
    the profiler is, in dbar; by default odd-numbered casts end at their top, as an ITP's do. The
    budget and its limits are as for `replay_schedule`.
    """
    path = output_path(output, ORDER)
    mission, reading = split_options(options)
    answer = answer_of(open_model(model))
    instant = None if now is None else date_span(now, "now").first
    track = at_true_times_and_places(open_track(source, screen=False, **reading), instant)
    check_outputs([path], [track], model)
    note_spacing(track)
    order = next_order(track, answer, mission, instant, at)
    order |= {"synthetic": is_synthetic(track.attrs)}
    if path:
        with atomic_output(path) as draft:
            draft.write_text(json.dumps(order, indent=2) + "\n")
    return order
