"""Print the skill of months 13 to 24 on the pool, beside recent climatology.

With --training, each record is cut to its training years first: designs are chosen on those.
"""

import argparse
import logging
from dataclasses import replace
from functools import partial

from benchmarks.skill.own_forecasts import own_forecast
from benchmarks.skill.protocol import POOL, Case
from benchmarks.skill.scorer import coverage, skill
from benchmarks.skill.tables import Scoreboard, print_table

MODELS = ("recent-climatology", "ocean-mixer")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--training", action="store_true")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    cases = [replace(Case.of_record(name), year_ahead=2) for name in POOL]
    if options.training:
        cases = [case.within_training() for case in cases]
    board = Scoreboard(cases, {model: partial(own_forecast, model) for model in MODELS})
    columns = {
        f"{model}: {score.__name__}": partial(board.cell, score, model)
        for model in MODELS
        for score in (skill, coverage)
    }
    print_table("Months 13 to 24", board.each_row() | {"**Pool**": board.rows}, columns)


if __name__ == "__main__":
    main()
