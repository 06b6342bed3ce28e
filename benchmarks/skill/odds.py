"""Brier skill and reliability of an outlook's odds over the pool, and coverage of area means.

Odds come from `make_outlook`. What came, and the rivals' odds, are reckoned here from the files
themselves. Takes about two minutes.
"""

import argparse
import logging

import pandas as pd
import xarray as xr

from benchmarks.skill.pool import PREDICTORS
from benchmarks.skill.protocol import POOL, Case, box_cases, climate_path
from benchmarks.skill.weeks import CHRONOS_SKILL, daily_path, last_training_day
from clinecast import make_outlook
from clinecast.core.resampling import ratio_interval

QUANTILES = {"above_normal": 2 / 3, "heatwave": 0.9}
RIVALS = ["fixed odds", "ten years, all months", "ten years, same month"]
RECENT_YEARS = 10
BINS = 10
FEWEST_IN_BIN = 100
BOXES = ("Gulf of Alaska", "Tasman Sea", "Tropical North Atlantic")
"""Named before any was scored."""
EVERYWHERE = {"type": "Polygon", "coordinates": [[[0, -90], [360, -90], [360, 90], [0, 90]]]}


def outlook_of(case, **options):
    """Of temperature, from the protocol's starts."""
    inits = case.record.time.values[case.starts]
    rows = make_outlook(case.record, train_until=inits[0], quantity="temperature", **options)
    return rows[rows["init"] <= inits[-1]]


def events_of(series, baseline, last_known):
    """For one place's values: whether each event came, as 1, 0 or NaN."""
    first, last = map(int, baseline.split("-"))
    month, year = series.index.month, series.index.year
    known = (first <= year) & (year <= last) & (series.index <= last_known)
    anomaly = series - series[known].groupby(month[known]).mean().reindex(month).to_numpy()
    events = {}
    for event, quantile in QUANTILES.items():
        reach = 1 if event == "heatwave" else 0
        windows = {each: known & ((month - each + reach) % 12 <= 2 * reach) for each in set(month)}
        by_month = pd.Series(
            {each: anomaly[rows].quantile(quantile) for each, rows in windows.items()}
        )
        excess = (anomaly - by_month[month].to_numpy()).round(4)
        events[event] = (excess > 0).astype(float).where(excess.notna())
    return events


def cases_of(case, **options):
    """A row for each forecast of an event, with the rivals' odds and what came."""
    rows, per_year = outlook_of(case, **options), case.panel.axis.per_year
    parts = []
    for place, own in rows.groupby("place"):
        column = case.record.temperature.sel(station=place)
        series = column.sel(depth=own["depth"].iloc[0], method="nearest").to_series().astype(float)
        for event, came in events_of(series, own["baseline"].iloc[0], own["init"].min()).items():
            any_month = came.rolling(RECENT_YEARS * per_year, min_periods=1).mean()
            same_month = came.groupby(came.index.month).transform(
                lambda years: years.rolling(RECENT_YEARS, min_periods=1).mean().shift()
            )
            target = came.index.get_indexer(own["time"], method="nearest")
            part = {
                "record": case.name,
                "event": event,
                "year": own["time"].dt.year.to_numpy(),
                "came": came.to_numpy()[target],
                "clinecast": own[f"p_{event}"].to_numpy(),
                "fixed odds": 1 - QUANTILES[event],
                "ten years, all months": any_month[own["init"]].to_numpy(),
                "ten years, same month": same_month.to_numpy()[target],
            }
            parts.append(pd.DataFrame(part).dropna())
    return pd.concat(parts)


def print_brier_skill(cases):
    """Of one event. In the pool, each record counts alike."""
    errors = cases[["clinecast", *RIVALS]].sub(cases["came"], axis=0) ** 2
    share = 1 / cases.groupby("record")["came"].transform("size")
    by_record = errors.groupby(cases["record"]).mean()
    by_record.loc["pool"] = by_record.mean()
    skill = 1 - by_record[RIVALS].rdiv(by_record["clinecast"], axis=0)
    by_year = errors.mul(share, axis=0).groupby(cases["year"]).sum()
    for rival in RIVALS:
        high, low = 1 - ratio_interval(by_year["clinecast"].to_numpy(), by_year[rival].to_numpy())
        skill.loc["95% from", rival], skill.loc["to", rival] = low, high
    print(skill.round(3).to_string())


def print_reliability(cases):
    bins = (cases["clinecast"] * BINS).astype(int).clip(upper=BINS - 1).rename("bin")
    table = cases.groupby(bins).agg(
        cases=("came", "size"), said=("clinecast", "mean"), came=("came", "mean")
    )
    print(table.round(3).T.to_string())
    full = table[table["cases"] >= FEWEST_IN_BIN]
    print(f"Furthest full bin from the diagonal: {(full['said'] - full['came']).abs().max():.3f}")


def print_area_coverage(cases):
    for case in cases:
        levels = ("surface", "bottom")[: min(case.record.sizes["depth"], 2)]
        for level in levels:
            for season in (None, "JJA"):
                rows = outlook_of(case, area=EVERYWHERE, level=level, season=season)
                rows = rows.dropna(subset="observed")
                held = rows["observed"].between(rows["lower"], rows["upper"]).mean()
                print(f"{case.name}, {level}, {season or 'steps'}: {held:.3f} of {len(rows)}")


def print_weeks(training):
    for name in CHRONOS_SKILL:
        record = xr.load_dataset(daily_path(name))
        record = record.sel(time=slice(last_training_day(record))) if training else record
        limit = float(record.temperature.isel(depth=0).quantile(0.8).round())
        until = str(last_training_day(record))[:10]
        options = {"step": "week", "quantity": "temperature", "above": limit}
        scores = make_outlook(record, train_until=until, **options).attrs["scores"]
        print(f"\n{name}, weeks 1-8, above {limit:g} degC")
        print(pd.DataFrame(scores).iloc[:, 1:11].round(3).to_string(index=False))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--training", action="store_true", help="score inside the training years")
    parser.add_argument("--predictors", action="store_true", help="for the pool")
    parser.add_argument("--level", default="surface", help="for the pool")
    parser.add_argument("--parts", nargs="+", default=["pool", "areas", "weeks"])
    options = parser.parse_args()
    logging.getLogger("clinecast").setLevel(logging.ERROR)

    def cut(cases):
        return [case.within_training() if options.training else case for case in cases]

    if "pool" in options.parts:
        predictors = [climate_path(file) for file in PREDICTORS] if options.predictors else None
        pool = cut(map(Case.of_record, POOL))
        cases = [cases_of(case, level=options.level, predictors=predictors) for case in pool]
        for event, own in pd.concat(cases, ignore_index=True).groupby("event"):
            print(f"\nBrier skill of p_{event}, against:")
            print_brier_skill(own)
            print_reliability(own)
    if "areas" in options.parts:
        boxes = [case for case in box_cases() if case.name in BOXES]
        print_area_coverage(cut([Case.of_record("yellow_sea"), *boxes]))
    if "weeks" in options.parts:
        print_weeks(options.training)


if __name__ == "__main__":
    main()
