"""Skill and coverage of weekly forecasts on the two daily records, beside three peers.

Takes about a minute.
"""

import argparse
import logging
import os
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from benchmarks.skill.pool import PREDICTORS
from benchmarks.skill.protocol import TRAINING_SHARE, climate_path
from clinecast import open_record, run_hindcast
from clinecast.core.days import FEWEST_DAYS_IN_WEEK
from clinecast.core.record import MEASURED
from clinecast.core.time_axis import DAYS_IN_WEEK, WeekAxis, share_of_year
from clinecast.forecast.seasons import fit_harmonics, harmonics

CHRONOS_SKILL = {"bc_lighthouses": 0.350, "vancouver_shelf": 0.356}
"""Temperature in weeks 1 to 8, from ten years of weekly anomalies. Quoted, and not rerun here."""
UNSEEN_SEA = "formats/tao/t0n140w_dy.cdf"
HALF_LIVES_DAYS = (0.5, 3, 15, 90, 700)
WEEKS_BETWEEN_STARTS = 4
NEAR, FAR = WeekAxis.usual_leads, WeekAxis.most_leads
MODELS = ("ocean-mixer", "damped-persistence")
CUT_DAYS = 731
WEEKS_BETWEEN_CUTS = 17
"""A third of a year, less two days, so that the cuts end in every season."""


def daily_path(name):
    return Path(os.environ["CLINECAST_DATA"], "daily", f"{name}.nc")


def predictor_paths():
    return [climate_path(file) for file in PREDICTORS]


def last_training_day(record):
    return record.time.values[int(TRAINING_SHARE * record.sizes["time"]) - 1]


def weeks_ending(days):
    """For each day, the mean of the week that ends on it."""
    return days.rolling(time=DAYS_IN_WEEK, min_periods=FEWEST_DAYS_IN_WEEK).mean()


class Truth:
    """One variable's weeks, and the cycle of its training days, by the last day of each week."""

    def __init__(self, days):
        self.training = {"time": slice(last_training_day(days))}
        phase = 2 * np.pi * share_of_year(days.time.values)
        known = days.sel(self.training).values
        amplitudes = fit_harmonics(phase[: len(known)], known)
        cycle = days.copy(data=np.tensordot(harmonics(phase), amplitudes, 1))
        self.name, self.daily_anomaly = days.name, days - cycle
        self.weeks, self.normal = weeks_ending(days), weeks_ending(cycle)

    def skill(self, mean, last_days):
        """Over the observed weeks. A missing forecast counts as the cycle."""
        observed, normal = self.weeks.sel(time=last_days), self.normal.sel(time=last_days)
        errors = ((mean.fillna(normal) - observed) ** 2).sum()
        return float(1 - errors / ((normal - observed) ** 2).sum())

    def coverage(self, hindcast):
        """By lead, over the weeks that were both observed and forecast."""
        observed = self.weeks.sel(time=hindcast.last_day)
        lower, upper = hindcast[f"{self.name}_lower"], hindcast[f"{self.name}_upper"]
        inside = ((lower <= observed) & (observed <= upper)).where((observed + lower).notnull())
        return inside.mean([dim for dim in inside.dims if dim != "lead"]).values

    def five_means(self, last_days):
        """Least squares on fading means of the daily anomalies: a fit a lead, for all series."""
        anomaly = self.daily_anomaly
        table = pd.DataFrame(anomaly.values.reshape(len(anomaly), -1))
        means = np.stack(
            [table.ewm(halflife=days).mean().fillna(0) for days in HALF_LIVES_DAYS], -1
        )
        weekly = (self.weeks - self.normal).sel(self.training).values.reshape(-1, table.shape[1])
        by_lead = []
        for lead in last_days.lead.values:
            later = lead * DAYS_IN_WEEK
            seen = np.isfinite(weekly[later:])
            weights = np.linalg.lstsq(means[: len(seen)][seen], weekly[later:][seen])[0]
            guess = anomaly.copy(data=(means @ weights).reshape(anomaly.shape)).shift(time=later)
            by_lead.append((self.normal + guess).sel(time=last_days.sel(lead=lead)))
        return xr.concat(by_lead, "lead", coords="different", compat="equals")


def hindcast(record, model, until, horizon, predictors=None):
    day = str(until.astype("datetime64[D]"))
    options = {"step": "week", "horizon": horizon, "layers": False, "predictors": predictors}
    return run_hindcast(record, model=model, train_until=day, **options).drop_dims("model")


def two_year_cuts(record, model):
    """Forecasts that each know only the two years up to their start, if half of that was seen."""
    times, forecasts = record.time.values, []
    first = np.searchsorted(times, last_training_day(record)) + 1
    ahead = NEAR * DAYS_IN_WEEK
    for end in range(first, len(times) - ahead, WEEKS_BETWEEN_CUTS * DAYS_IN_WEEK):
        seen = record.temperature[end - CUT_DAYS : end].notnull().any(["station", "depth"])
        spans_two_years = seen[:DAYS_IN_WEEK].all() and seen[-DAYS_IN_WEEK:].all()
        if spans_two_years and seen.mean() > 0.5:
            cut = record.isel(time=slice(end - CUT_DAYS, end + ahead))
            forecasts.append(hindcast(cut, model, times[end - 1], NEAR))
    return xr.concat(forecasts, "init", data_vars="minimal", coords="minimal", compat="override")


def row(truth, forecasts, *, fitted_peer):
    ours = forecasts[MODELS[0]]
    scores = {
        name: truth.skill(each[truth.name], each.last_day) for name, each in forecasts.items()
    }
    if fitted_peer:
        scores["five means"] = truth.skill(truth.five_means(ours.last_day), ours.last_day)
    return scores | {
        "starts": ours.sizes["init"],
        "coverage by lead": percentages(truth.coverage(ours)),
    }


def percentages(shares):
    return " ".join(f"{100 * share:.0f}" for share in shares)


def score_record(name, record):
    truths = [Truth(record[variable]) for variable in MEASURED]
    near, far = (
        {model: hindcast(record, model, last_training_day(record), horizon) for model in MODELS}
        for horizon in (NEAR, FAR)
    )
    some = {"init": slice(None, None, WEEKS_BETWEEN_STARTS)}
    cases = {
        f"weeks 1-{NEAR}": {model: near[model].isel(some) for model in MODELS},
        f"weeks 1-{NEAR}, every start": near,
        f"weeks {NEAR + 1}-{FAR}": {
            model: far[model].isel(**some, lead=slice(NEAR, None)) for model in MODELS
        },
        "two-year cuts": {model: two_year_cuts(record, model) for model in MODELS},
    }
    return {
        (name, truth.name, case): row(truth, forecasts, fitted_peer=case.startswith("weeks"))
        for truth in truths
        for case, forecasts in cases.items()
    }


def score_predictors(name, record):
    """The same starts and leads as `score_record`. Two years are too few to draw on predictors."""
    files, until = predictor_paths(), last_training_day(record)
    near, far = (hindcast(record, MODELS[0], until, horizon, files) for horizon in (NEAR, FAR))
    some = {"init": slice(None, None, WEEKS_BETWEEN_STARTS)}
    cases = {
        f"weeks 1-{NEAR}": near.isel(some),
        f"weeks 1-{NEAR}, every start": near,
        f"weeks {NEAR + 1}-{FAR}": far.isel(**some, lead=slice(NEAR, None)),
    }
    truths = [Truth(record[variable]) for variable in MEASURED]
    return {
        (name, truth.name, case): predictor_row(truth, forecasts)
        for truth in truths
        for case, forecasts in cases.items()
    }


def predictor_row(truth, forecasts):
    informed = forecasts[truth.name]
    alone = informed - forecasts[f"{truth.name}_from_predictors"]
    return {
        "without": truth.skill(alone, forecasts.last_day),
        "with predictors": truth.skill(informed, forecasts.last_day),
        "coverage by lead": percentages(truth.coverage(forecasts)),
    }


def print_unseen_sea():
    """The hindcast's own scores, at a mooring that had no part in the design or the weights."""
    scores = run_hindcast(Path(os.environ["CLINECAST_DATA"], UNSEEN_SEA), step="week", layers=False)
    skill = pd.Series(scores.temperature_skill, scores.model_name)[list(MODELS)]
    print(
        UNSEEN_SEA, skill.round(3).to_dict(), scores.temperature_coverage_by_lead[0].values.round(2)
    )


def print_unseen_sea_with_predictors(*, validation):
    """By the hindcast's own scores too: some levels have too few days to fit `Truth`'s cycle."""
    record = open_record(Path(os.environ["CLINECAST_DATA"], UNSEEN_SEA), keeps_days=True)
    if validation:
        record = record.sel(time=slice(last_training_day(record)))
    scores = run_hindcast(record, step="week", layers=False, predictors=predictor_paths())
    print(
        f"{UNSEEN_SEA}: without {scores.temperature_skill_without_predictors:.3f}, "
        f"with predictors {scores.temperature_skill[0]:.3f}, "
        f"coverage by lead {percentages(scores.temperature_coverage_by_lead[0].values)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--validation", action="store_true", help="score inside the training years, to try designs"
    )
    parser.add_argument(
        "--predictors", action="store_true", help="score with and without the climate predictors"
    )
    options, rows = parser.parse_args(), {}
    logging.getLogger("clinecast").setLevel(logging.ERROR)
    for name in CHRONOS_SKILL:
        record = xr.load_dataset(daily_path(name))
        if options.validation:
            record = record.sel(time=slice(last_training_day(record)))
        rows |= (score_predictors if options.predictors else score_record)(name, record)
    print(pd.DataFrame.from_dict(rows, orient="index").round(3).to_string())
    if options.predictors:
        print_unseen_sea_with_predictors(validation=options.validation)
    elif not options.validation:
        print("Chronos-2, temperature, weeks 1-8 (quoted, not rerun):", CHRONOS_SKILL)
        print_unseen_sea()


if __name__ == "__main__":
    main()
