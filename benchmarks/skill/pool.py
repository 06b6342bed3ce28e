"""Score `run_hindcast` twelve months ahead, beside damped persistence and outside forecasters.

The parts are the pool of ten records, boxes of ERSST from 2001, each record's last twelve years,
and each station alone. Brackets hold 95% intervals from resampling whole years.

Peers need the `peers` extra, and Chronos-2 takes half an hour of one core. Their forecasts are kept
in benchmarks/results, and read from there even without the extra.
"""

import argparse
import logging
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.skill.own_forecasts import own_forecast
from benchmarks.skill.peers import PEERS, peer_forecast
from benchmarks.skill.protocol import POOL, Case, box_cases, climate_path
from benchmarks.skill.scorer import coverage, mean_error, relative_crps, skill
from benchmarks.skill.tables import Scoreboard, print_table

PARTS = ("pool", "boxes", "short", "columns")
BASELINE, OURS, WITH_PREDICTORS = "damped-persistence", "clinecast", "with predictors"
PREDICTORS = ("ersst5.nc", "godas_ssh.nc", "oras5_indices.csv")
SHORT_YEARS = 12
TOLERATED_LOSS = 0.02
"""Of skill, below damped persistence."""
USUAL_COVERAGE = 0.7, 0.9
"""For one column, whose few independent years leave its coverage noisy."""


def by_forecaster(board, score, **options):
    return {name: partial(board.cell, score, name, **options) for name in board.names}


def own_names(board):
    return [name for name in (OURS, WITH_PREDICTORS) if name in board.names]


def differences(board, score):
    """Each of our forecasters less every forecaster before it."""
    return {
        f"{name} less {rival}": partial(board.cell, score, name, less=rival, interval=True)
        for name in own_names(board)
        for rival in board.names[: board.names.index(name)]
    }


def print_scores(subject, board):
    mean = {f"**Mean of the {len(board.rows)}**": board.rows}
    groups = board.each_row() | mean
    print_table(f"{subject}: skill", groups, by_forecaster(board, skill, interval=True))
    print_table(f"{subject}: gain in skill", groups, differences(board, skill))

    records = {f"{case}, all": rows for case, rows in board.each_case().items() if len(rows) > 1}
    covered = dict(sorted((board.each_row() | records).items())) if records else board.each_row()
    title = f"{subject}: coverage of the 80% interval"
    print_table(title, covered | mean, by_forecaster(board, coverage))

    temperatures = [row for row in board.rows if row[1] == "temperature"]
    print_table(
        f"{subject}: mean of forecast less observed, over the training years' spread",
        board.each_row() | {f"**Mean of the {len(temperatures)} temperatures**": temperatures},
        by_forecaster(board, mean_error, interval=True),
    )
    print_table(
        f"{subject}: CRPS over that of climatology (lower is better)",
        groups,
        by_forecaster(board, relative_crps) | differences(board, relative_crps),
    )


def print_short_records(board):
    def losers(rows):
        gains = {name: board.value(skill, name, rows, less=BASELINE) for name in own_names(board)}
        return ", ".join(name for name, gain in gains.items() if gain < -TOLERATED_LOSS)

    print_table(
        f"The last {SHORT_YEARS} years of each record: skill",
        board.each_row() | {f"**Mean of the {len(board.rows)}**": board.rows},
        by_forecaster(board, skill)
        | differences(board, skill)
        | {
            f"{OURS}'s coverage": partial(board.cell, coverage, OURS),
            f"More than {TOLERATED_LOSS} below {BASELINE}": losers,
        },
    )


def print_single_columns(cases, forecasters):
    columns, groups = [], {}
    for case in cases:
        own = [
            replace(column, name=f"{case.name} {number}")
            for number, column in enumerate(case.single_columns())
        ]
        columns += own
        for variable in case.variables:
            groups[f"{case.name}, {variable}"] = [(column.name, variable) for column in own]
    board = Scoreboard(columns, forecasters)
    groups["**All**"] = board.rows

    def each(score, name, rows, less=None):
        """Of the columns that have anything to score."""
        scored = [row for row in rows if len(board.sums[name][row])]
        return np.array([board.value(score, name, [row], less=less) for row in scored])

    def tally(failed):
        return f"{failed.sum()} of {len(failed)}"

    def summary(name):
        gains, coverages = partial(each, skill, name, less=BASELINE), partial(each, coverage, name)
        low, high = USUAL_COVERAGE
        return {
            "Median gain": lambda rows: f"{np.median(gains(rows)):+.3f}",
            "Worst gain": lambda rows: f"{gains(rows).min():+.3f}",
            "Gain under 0": lambda rows: tally(gains(rows) < 0),
            f"Gain under -{TOLERATED_LOSS}": lambda rows: tally(gains(rows) < -TOLERATED_LOSS),
            f"Coverage outside {low} to {high}": lambda rows: tally(
                (coverages(rows) < low) | (coverages(rows) > high)
            ),
        }

    for name in own_names(board):
        print_table(f"Each station alone: {name} against {BASELINE}", groups, summary(name))


def parse(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=PARTS, help="default: all")
    add("--records", nargs="+", choices=POOL, default=list(POOL), help="default: all")
    add(
        "--model", default="ocean-mixer", help="a name, or a file of weights, to score as clinecast"
    )
    add("--rivals", nargs="+", default=[], help="more names or files, to score beside it")
    add("--predictors", action="store_true", help="also score it with the climate predictors")
    add("--peers", nargs="*", choices=PEERS, default=["chronos-2"], help="name none to leave out")
    add("--peers-everywhere", action="store_true", help="on boxes and short records too")
    add(
        "--training",
        action="store_true",
        help="score inside the training years, to choose designs. "
        "This flatters weights that learnt from those years",
    )
    return parser.parse_args(arguments)


def main(arguments=None):
    options = parse(arguments)
    baseline = {BASELINE: partial(own_forecast, BASELINE)}
    peers = {name: partial(peer_forecast, name) for name in options.peers}
    rivals = {rival: partial(own_forecast, rival) for rival in options.rivals}
    ours = {OURS: partial(own_forecast, options.model)}
    if options.predictors:
        files = [climate_path(file) for file in PREDICTORS]
        ours[WITH_PREDICTORS] = partial(own_forecast, options.model, predictors=files)
    everyone = baseline | peers | rivals | ours
    elsewhere = everyone if options.peers_everywhere else baseline | rivals | ours

    def scored(cases):
        return [case.within_training() if options.training else case for case in cases]

    years = "training years only" if options.training else "scored years"
    print(f"Model: {Path(options.model).name}, on the {years}.")
    records = scored(map(Case.of_record, options.records))
    if "pool" in options.parts:
        board = Scoreboard(records, everyone)
        print_scores("The pool", board)
        for name in peers:
            if len(board.sums[name]) < len(board.rows):
                print(f"\n{name} lacks some rows: they are not kept, and it is not installed.")
    if "boxes" in options.parts:
        print_scores("ERSST boxes", Scoreboard(scored(box_cases()), elsewhere))
    if "short" in options.parts:
        print_short_records(Scoreboard([c.last_years(SHORT_YEARS) for c in records], elsewhere))
    if "columns" in options.parts:
        print_single_columns(records, baseline | {OURS: ours[OURS]})


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main()
