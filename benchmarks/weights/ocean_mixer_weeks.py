"""Rebuild the shipped Ocean-Mixer weights for weeks.

They learn from simulated days, and a little from the two real daily records up to the year 2000.
Takes about 10 minutes of one core and 3 GB of memory.
"""

import argparse
from functools import cache
from pathlib import Path

import numpy as np
import xarray as xr

from benchmarks.skill.weeks import daily_path, last_training_day
from benchmarks.weights.examples import at_leads, gathered
from benchmarks.weights.simulated_seas import chosen
from benchmarks.weights.training import save, train, untrained
from clinecast.core.days import FEWEST_DAYS_IN_WEEK
from clinecast.core.nan_math import mean_observed
from clinecast.core.record import MEASURED
from clinecast.core.time_axis import DAYS_IN_WEEK, WeekAxis
from clinecast.forecast.models.ocean_mixer.inputs import network_inputs
from clinecast.forecast.models.ocean_mixer.model import PRETRAINED_FOR_WEEKS
from clinecast.forecast.models.ocean_mixer.weeks.cycle import Split, split_cycle
from clinecast.forecast.models.ocean_mixer.weeks.refits import (
    DAILY_WEEKS,
    LATER_WEEKS,
    LONGEST_YEARS,
    WEEKS_IN_YEAR,
    Starts,
    weeks_held,
)
from clinecast.forecast.models.ocean_mixer.weeks.week_series import (
    WeekSeries,
    anchors_of,
    week_quantities,
)
from clinecast.nets.ocean_mixer import Sizes
from clinecast.simulate.daily import synthetic_days

_HALF_LIVES = ("0.5d", "1.5d", "2d", "7d", "20d", "60d", "200d", "700d", "2500d")
_CURVES = [
    "season_detail",
    "close.season_detail",
    *(f"{source}season_mean_{years}y" for source in ("", "close.") for years in (1, 6)),
    "slow_cycle_noise",
    "fast_cycle_noise",
    "tide",
    "season_tide",
]
_SEASON = ["season_spread", "season_volatility", "close.season_spread", "season_years"]
_CYCLE = ["cycle", "cycle_8w_before"]
FEATURES = {
    "window": ["window", "window_seen", "close.window", "daily_window"],
    "setting": ["is_salinity", "start.cycle", "start.cycle_8w_before"],
    "statistics": [
        *(f"start.{name}" for name in _SEASON + _CYCLE),
        *(
            f"{source}variogram_{lag}w"
            for source in ("", "close.")
            for lag in (1, 2, 4, 8, 16, 32, 52)
        ),
        "is_salinity",
        "annual_variance_share",
        "kurtosis",
        "kpss",
        "record_length",
        "cycle_size",
        "trend_size",
        "tide_size",
        "season_tide_size",
        "season_detail_size",
        *(f"daily_roughness_{lag}d" for lag in (1, 2, 5)),
        *(f"weekly_roughness_{days}d" for days in (30, 200)),
        *(f"daily_seen_{days}d" for days in (0.5, 30)),
        *(f"weekly_seen_{days}d" for days in (2, 20, 200)),
        *(f"close.weekly_seen_{days}d" for days in (2, 60)),
        "skew_alignment",
        "level_agreement",
        "neighbour_agreement",
        "abs.change_correlation",
        "partner_agreement",
        *(f"partner.variogram_{lag}w" for lag in (1, 8, 32)),
        *(
            f"{kind}_{name}"
            for kind in ("close", "broad")
            for name in ("correlation", "concentration")
        ),
        *(f"abs.fading_mean_{days}d" for days in (0.5, 2, 20, 200, 700)),
        "abs.broad.fading_mean_7d",
    ],
    "predictors": [
        *(f"{source}fading_mean_{days}" for source in ("", "close.") for days in _HALF_LIVES),
        *(
            f"{source}fading_mean_{days}d"
            for source in ("broad.", "partner.")
            for days in (2, 20, 60, 200, 700)
        ),
        "partner.fading_mean_0.5d",
        "partner.fading_mean_7d",
        *(f"start.{name}" for name in _CURVES),
        "start.season_tide_on_last_day",
        "start.trend",
        "skewness",
    ],
    "lead_code": ["constant", *(f"lead_decay_{weeks}w" for weeks in (1, 3, 8, 24))],
    "lead_statistics": [
        *(f"target.{name}" for name in _SEASON + _CYCLE),
        *(f"explained_{name}" for name in ("by_own", "by_others", "in_season")),
        "autocorrelation",
        "season_autocorrelation",
    ],
    "lead_predictors": [
        *(f"target.{name}" for name in _CURVES),
        "trend_rise",
        *(f"regression_{name}" for name in ("on_own", "on_others", "in_season")),
    ],
}
"""What the new weights read, for each of the network's inputs."""

SERIES_A_BATCH = 192
MOST_RECORDS_A_BATCH = 48
REFITS_A_RECORD = 6
STARTS_A_REFIT = 5
SERIES_A_START = 4
LEADS_AN_EXAMPLE = 5
LEADS = WeekAxis.most_leads
# Places, depths and the chance of drawing that layout.
LAYOUTS = {
    (1, 1): 0.2,
    (1, 2): 0.13,
    (1, 5): 0.17,
    (4, 1): 0.1,
    (4, 3): 0.1,
    (12, 1): 0.24,
    (24, 1): 0.06,
}
SHORT_SHARE = 0.55
"""Of the records, so many have under eight years."""
BOTH_VARIABLES_SHARE = 0.65
WEEKLY_SHARE = 0.1
"""So many come as weekly means, with no days."""

LAST_DAY_LEARNT = np.datetime64("2000-12-31")
REAL_SHARES = {"bc_lighthouses": 0.85, "vancouver_shelf": 0.15}
CUTS_A_BATCH = 8
REAL_BATCH_SHARE = 0.1
"""About 4% of the examples. The network would learn more of so few years by heart."""

SIZES = Sizes(patch_months=9, embedding=8, hidden=96, head_hidden=48)
LEARNING_RATE = 1e-2


def weekly_means(days):
    by_week = days.reshape(-1, DAYS_IN_WEEK, *days.shape[1:])
    enough = np.isfinite(by_week).sum(1) >= FEWEST_DAYS_IN_WEEK
    return np.where(enough, mean_observed(by_week, 1), np.nan)


def simulated_batch(rng):
    """Examples from a few records that share a layout and a length."""
    places, depths = chosen(rng, LAYOUTS)
    shape = (places, depths, 1 + (rng.random() < BOTH_VARIABLES_SHARE))
    years = rng.uniform(3, 8) if rng.random() < SHORT_SHARE else rng.uniform(8, LONGEST_YEARS + 3)
    days = int(years * WEEKS_IN_YEAR) * DAYS_IN_WEEK
    count = min(SERIES_A_BATCH // np.prod(shape), MOST_RECORDS_A_BATCH)
    observed, whole = (
        values.reshape(count, days, -1).swapaxes(0, 1)
        for values in synthetic_days(rng, count, days, shape)
    )
    yield from examples_of(rng, observed, weekly_means(whole), shape[2])


@cache
def observed_days(name):
    """On (day, point, variable), up to the last day that weights may learn from."""
    record = xr.load_dataset(daily_path(name)).transpose("time", "station", "depth")
    training = record.sel(time=slice(min(last_training_day(record), LAST_DAY_LEARNT)))
    values = np.stack([training[variable].values for variable in MEASURED], -1)
    return values.reshape(len(values), -1, len(MEASURED))


def real_batch(rng):
    """Examples from cuts of a real record: some of its points, over some of its years."""
    whole = observed_days(rng.choice(list(REAL_SHARES), p=list(REAL_SHARES.values())))
    points = min(rng.choice([1, 4, whole.shape[1]]), whole.shape[1])
    variables = 1 + (rng.random() < BOTH_VARIABLES_SHARE)
    days = rng.integers(3 * WEEKS_IN_YEAR, len(whole) // DAYS_IN_WEEK) * DAYS_IN_WEEK
    cuts = [
        whole[first : first + days, rng.permutation(whole.shape[1])[:points], :variables]
        for first in rng.integers(0, len(whole) - days + 1, CUTS_A_BATCH)
    ]
    observed = np.stack(cuts, 1).reshape(days, CUTS_A_BATCH, -1)
    yield from examples_of(rng, observed, weekly_means(observed), variables)


def mixed_batch(rng):
    return real_batch(rng) if rng.random() < REAL_BATCH_SHARE else simulated_batch(rng)


def examples_of(rng, days, outcomes, variables):
    """From `days` on (day, record, series). The features see each record as one refit."""
    weeks, (_, records, series) = weekly_means(days), days.shape
    days = np.where(rng.random((records, 1)) < WEEKLY_SHARE, np.nan, days)
    salinity_flags = np.tile(np.arange(series, dtype=np.float32) % variables, (records, 1))
    last = len(weeks) - LATER_WEEKS - LEADS - 1
    first = max(2 * WEEKS_IN_YEAR - LATER_WEEKS, last // 3)
    for refit in rng.integers(first, last + 1, min(REFITS_A_RECORD, 1 + (last - first) // 20)):
        end, count = refit + LATER_WEEKS + 1, weeks_held(refit)
        past = np.pad(weeks[:end], [(count, 0), (0, 0), (0, 0)], constant_values=np.nan)[-count:]
        last_days = days[(end - DAILY_WEEKS) * DAYS_IN_WEEK : end * DAYS_IN_WEEK]
        split = split_cycle(past, last_days, salinity_flags)
        some_points = rng.permutation(series // variables)[: SERIES_A_START // variables]
        columns = (some_points[:, None] * variables + np.arange(variables)).ravel()
        record = np.arange(records).repeat(STARTS_A_REFIT)
        # The starts are spread over the quarter, so that they share less.
        shares = (np.arange(STARTS_A_REFIT) + rng.random((records, 1))) / STARTS_A_REFIT
        starts = Starts(record, (shares * (LATER_WEEKS + 1)).astype(int).ravel())
        known = week_quantities(
            Split(*(part.take(columns, -1) for part in split)),
            starts,
            variables,
            anchors_of(split),
        )
        future = outcomes[WeekAxis.targets(refit + starts.weeks_later, LEADS).T, record]
        targets = WeekSeries.standardised(future[..., columns], known)
        # A series too young to have a spread is left to those that it borrows from.
        grown = (known["history"].count > WEEKS_IN_YEAR / 2)[record].ravel()
        yield some_leads(rng, network_inputs(known, FEATURES), targets, grown)


def some_leads(rng, inputs, targets, kept):
    """The examples `kept` in half precision, each with a few leads, more often near than far."""
    shares = (np.arange(LEADS_AN_EXAMPLE)[:, None] + rng.random(len(kept))) / LEADS_AN_EXAMPLE
    leads = (LEADS * shares**2).astype(int)
    return at_leads(inputs, targets, leads, kept)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=1_800_000)
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--output", type=Path, default=PRETRAINED_FOR_WEEKS)
    options = parser.parse_args()
    training = gathered([(options.examples, mixed_batch)], seed=1)
    validation = gathered([(min(40_000, options.examples), simulated_batch)], seed=2)
    net = untrained(SIZES, FEATURES)
    train(net, training, validation, options.epochs, LEARNING_RATE)
    save(net, options.output, FEATURES, WeekAxis.unit)


if __name__ == "__main__":
    main()
