"""Score forecasts of Nino 3.4 beside those that the operational centres really issued.

For an issue in month m, data are read to month m - 1, and the three-month means centred on m + 1
to m + 9 are forecast. Truth is ERSST over 5S-5N, 190-240E, less its mean over the 30 years before
the issue. Scores are means over the nine leads.
"""

import argparse
import logging

import numpy as np
import pandas as pd
import xarray as xr

from benchmarks.cells import markdown_table
from benchmarks.skill.protocol import LAST_ERSST_TRAINING_YEAR, climate_path
from clinecast import run_hindcast

TROPICAL_PACIFIC = 120, 280, -20, 20
"""The record: west, east, south and north."""
NINO34 = {"lat": slice(-5, 5), "lon": slice(190, 240)}
LEADS, BASE_YEARS = 9, 30
HORIZON_MONTHS = LEADS + 2
ISSUES = pd.period_range("2002-02", "2020-02", freq="M")
TRAINING_ISSUES = pd.period_range("1980-01", f"{LAST_ERSST_TRAINING_YEAR}-02", freq="M")
"""From the first with a whole base period, to the last that verifies within the training years."""
PREDICTORS = {
    "all three predictors": ("ersst5.nc", "godas_ssh.nc", "oras5_indices.csv"),
    "ERSST and GODAS": ("ersst5.nc", "godas_ssh.nc"),
    "ERSST": ("ersst5.nc",),
}
RESAMPLES = 2000


def nino34(field):
    box = field.sortby("lat").sel(NINO34)
    return box.weighted(np.cos(np.radians(box.lat))).mean(["lat", "lon"])


def observed_and_normal(issues):
    """Each on (issue, month ahead), in degC."""
    with xr.open_dataset(climate_path("ersst5.nc")) as ersst:
        index = nino34(ersst.sst).to_series().to_period("M")
    observed, normal = [], []
    for issue in issues:
        ahead = pd.period_range(issue, periods=HORIZON_MONTHS)
        base = index[issue - 12 * BASE_YEARS : issue - 1]
        observed.append(index[ahead])
        normal.append(base.groupby(base.index.month).mean()[ahead.month])
    return np.array(observed), np.array(normal)


def three_month_means(monthly):
    return np.lib.stride_tricks.sliding_window_view(monthly, 3, axis=1).mean(-1)


def own_forecasts(issues, files, model):
    """With the predictors and without, each on (issue, month ahead)."""
    hindcast = run_hindcast(
        climate_path("ersst5.nc"),
        region=TROPICAL_PACIFIC,
        period=("1950", str(issues[-1] + HORIZON_MONTHS - 1)),
        train_until=str(issues[0] - 1),
        horizon=HORIZON_MONTHS,
        model=model,
        predictors=[climate_path(file) for file in files],
    ).isel(depth=0)
    assert (hindcast.init.to_index().to_period("M") == issues - 1).all()
    informed = nino34(hindcast.temperature).values
    return informed, informed - nino34(hindcast.temperature_from_predictors).values


def centres_forecasts(issues):
    """The mean of each kind of model, on (issue, lead); NaN where none was issued."""
    plume = pd.read_csv(climate_path("iri_plume.csv.gz"))
    return {
        f"Mean of the {kind} models": rows.pivot_table("nino34", "issued", "lead")
        .reindex(index=issues.astype(str), columns=range(1, LEADS + 1))
        .to_numpy()
        for kind, rows in plume.groupby("kind")
    }


def scores_by_lead(forecast, truth):
    """The correlation, and the skill over an anomaly of zero, where `truth` is not NaN."""
    forecast = np.where(np.isnan(truth), np.nan, forecast)
    ours, real = (each - np.nanmean(each, 0) for each in (forecast, truth))
    correlation = np.nanmean(ours * real, 0) / (np.nanstd(ours, 0) * np.nanstd(real, 0))
    return correlation, 1 - np.nansum((forecast - truth) ** 2, 0) / np.nansum(truth**2, 0)


def lead_over(forecast, rival, truth, years):
    """In mean correlation, with a 95% interval from resampling whole years of issues."""

    def difference(rows):
        ours, theirs = (scores_by_lead(each[rows], truth[rows])[0] for each in (forecast, rival))
        return (ours - theirs).mean()

    groups = [np.flatnonzero(years == year) for year in np.unique(years)]
    draws = np.random.default_rng(0).integers(len(groups), size=(RESAMPLES, len(groups)))
    resampled = [difference(np.concatenate([groups[k] for k in draw])) for draw in draws]
    low, high = np.quantile(resampled, [0.025, 0.975])
    return f"{difference(slice(None)):+.3f} ({low:+.3f} to {high:+.3f})"


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="ocean-mixer", help="a name, or a file of weights")
    parser.add_argument(
        "--training",
        action="store_true",
        help="score forecasts that verify before 2001, to choose designs",
    )
    options = parser.parse_args(arguments)
    issues = TRAINING_ISSUES if options.training else ISSUES
    observed, normal = observed_and_normal(issues)
    forecasts = {} if options.training else centres_forecasts(issues)
    issued = ~np.isnan(sum(forecasts.values(), np.zeros((len(issues), LEADS))))
    truth = np.where(issued, three_month_means(observed - normal), np.nan)
    for name, files in PREDICTORS.items():
        informed, alone = own_forecasts(issues, files, options.model)
        forecasts.setdefault("clinecast, from the record alone", three_month_means(alone - normal))
        forecasts[f"clinecast with {name}"] = three_month_means(informed - normal)

    print(f"{issued.any(1).sum()} issues, from {issues[0]} to {issues[-1]}.\n")
    rival = next(iter(forecasts.values()))
    rows = []
    for name, forecast in forecasts.items():
        correlation, skill = scores_by_lead(forecast, truth)
        lead = "" if forecast is rival else lead_over(forecast, rival, truth, issues.year)
        rows.append([name, correlation.mean(), lead, skill.mean(), *correlation[[0, 4, 8]]])
    titles = ["Correlation", "Less the first row", "Skill", "At lead 1", "At 5", "At 9"]
    print(markdown_table(["", *titles], rows))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main()
