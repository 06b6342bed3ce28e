"""Print what the cells around each cell add to its skill, on boxes of SST and of sea level.

Sea level is forecast as if it were a temperature. It follows the depth of the thermocline, whose
anomalies travel.
"""

import logging
from dataclasses import replace
from functools import partial
from unittest.mock import patch

from benchmarks.skill.own_forecasts import own_forecast
from benchmarks.skill.protocol import SEA_LEVEL_DEGC_PER_M, box_cases
from benchmarks.skill.scorer import skill
from benchmarks.skill.tables import Scoreboard, print_table
from clinecast.forecast.engine.places import Places

MEAN_DEGC = 15.0


def each_cell_alone(case):
    with patch.object(Places, "block_to_forecast", lambda self, places, _wet: self.block(places)):
        return own_forecast("ocean-mixer", case)


def sea_level_cases():
    for case in box_cases("godas_ssh.nc", "ssh"):
        degc = MEAN_DEGC + SEA_LEVEL_DEGC_PER_M * case.record.temperature
        degc.attrs = {"units": "degC"}
        yield replace(case, record=degc.to_dataset())


def main():
    forecasters = {
        "damped-persistence": partial(own_forecast, "damped-persistence"),
        "without": each_cell_alone,
        "with": partial(own_forecast, "ocean-mixer"),
    }
    for field, cases in (("SST", list(box_cases())), ("Sea level", list(sea_level_cases()))):
        earlier = [case.within_training() for case in cases]
        for years, some in (("to 2000", earlier), ("from 2001", cases)):
            board = Scoreboard(some, forecasters)
            columns = {name: partial(board.cell, skill, name) for name in forecasters}
            columns["gain"] = partial(board.cell, skill, "with", less="without", interval=True)
            print_table(f"{field}, {years}", {f"Mean of {len(some)} boxes": board.rows}, columns)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main()
