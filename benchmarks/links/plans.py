"""Plans for the Yellow Sea's later years, held against the observed water. Needs CLINECAST_DATA.

Each year is forecast from the December before. Only surveys that reached every level are scored.
"""

import argparse
import logging

import numpy as np
import pandas as pd
import xarray as xr
from scipy.sparse.csgraph import connected_components

import clinecast
from benchmarks.cells import markdown_table
from benchmarks.skill.protocol import record_path
from clinecast.core.resampling import ratio_interval

SCORED_YEARS, TRAINING_YEARS = range(2012, 2024), range(2000, 2012)
NODES, MEMBERS, NEEDED_SNR_DB = 5, 50, 10
WINDS = {"Calm": None, "Wind of 7 m/s": 7.0}
FLOOR_OVER_LAST_LEVEL = 1.1
"""The record gives no sea floor."""
SHALLOWEST_LAST_LEVEL_M = 50
BINS = (0, 0.05, 0.25, 0.5, 0.75, 0.85, 0.95, 1)
NINE_IN_TEN = 0.85, 0.95


class Trial:
    """Five nodes in a square of 10 km about a random station, with a random modem, for a year."""

    def __init__(self, record, year, number):
        self.number, random = number, np.random.default_rng([year, number])
        before = record.temperature.sel(time=slice(str(year - 1)))
        last_level_m = record.depth.where(before.notnull().mean("time") > 0.5).max("depth")
        station = random.choice(record.station[last_level_m >= SHALLOWEST_LAST_LEVEL_M])
        last_m, here = last_level_m.sel(station=station).item(), record.sel(station=station)
        self.record, self.year, self.floor_m = record, year, FLOOR_OVER_LAST_LEVEL * last_m
        east, north = random.uniform(-1, 1, (2, NODES))
        self.nodes = pd.DataFrame(
            {
                "name": list("ABCDE"),
                "lon": here.lon.item() + 0.055 * east,
                "lat": here.lat.item() + 0.045 * north,
            }
        )
        self.any_depths_m = random.uniform(3, self.floor_m - 3, NODES).round()
        self.wind = list(WINDS)[number % len(WINDS)]
        self.modem = {"frequency": random.uniform(8000, 16_000)}
        self.modem |= {"source_level": random.uniform(156, 168), "needed_snr": NEEDED_SNR_DB}
        surveys = here.sel(time=str(year), depth=slice(last_m)).to_dataarray()
        self.surveyed = surveys.time[surveys.notnull().all(["variable", "depth"])].values

    def links(self, water, depths_m=None, **options):
        options |= {"sea_floor": self.floor_m, "wind": WINDS[self.wind], "time": str(self.year)}
        nodes = self.nodes.assign(depth=depths_m)
        return clinecast.plan_links(water, nodes=nodes, **self.modem, **options)

    def scored(self, table):
        table = table[table.time.isin(self.surveyed)].reset_index(drop=True)
        table.attrs = {}
        return table

    def observed(self, depths_m):
        table = self.scored(self.links(self.record, depths_m, extend=True))
        return table.assign(holds=table.snr_db >= NEEDED_SNR_DB)


def is_connected(links):
    holds = links.pivot(index="from", columns="to", values="holds").fillna(False)
    return connected_components(holds.to_numpy(bool))[0] == 1


def run_trial(trial, waters):
    """Whether each plan was connected in each month, and each link's chances beside its fate."""
    plans = {name: trial.links(water) for name, water in waters.items()}
    depths_m = {name: [row["depth"] for row in plan.attrs["nodes"]] for name, plan in plans.items()}
    depths_m["Mid-depth"] = trial.floor_m / 2
    came = {name: trial.observed(each) for name, each in depths_m.items()}
    months = pd.DataFrame(
        {name: links.groupby("time").apply(is_connected) for name, links in came.items()}
    )

    def beside(name, said, holds):
        pairs = pd.DataFrame({"kind": name, "p_link": trial.scored(said).p_link, "holds": holds})
        return pairs[(trial.scored(said)["from"] < trial.scored(said)["to"])].astype(
            {"holds": float}
        )

    forecast, anywhere = waters["Forecast"], trial.observed(trial.any_depths_m)
    with_doubt = trial.links(forecast, trial.any_depths_m)
    on_sand = trial.links(forecast, trial.any_depths_m, sediment_doubt=0)
    chances = [
        beside("Sand, known", on_sand, anywhere.holds),
        beside("Sediment in doubt, and drawn so", with_doubt, anywhere.p_link),
        beside("Sediment in doubt, but sand", with_doubt, anywhere.holds),
        beside("At the chosen depths, drawn", plans["Forecast"], came["Forecast"].p_link),
    ]
    labels = {"year": trial.year, "wind": trial.wind}
    return months.assign(network=trial.number, **labels), pd.concat(chances).assign(**labels)


def run_trials(years, networks):
    record, results = xr.load_dataset(record_path("yellow_sea")), []
    for year in years:
        known, options = record.sel(time=slice(str(year - 1))), {"layers": False}
        average = clinecast.make_forecast(known, model="climatology", members=MEMBERS, **options)
        waters = {
            "Forecast": clinecast.make_forecast(known, members=MEMBERS, **options),
            "Seasonal average": average[["temperature", "salinity"]],
            "Seasonal average and spread": average,
        }
        results += [run_trial(Trial(record, year, number), waters) for number in range(networks)]
    return tuple(pd.concat(part, ignore_index=True) for part in zip(*results, strict=True))


def share_text(values, years, form=".1%"):
    """A mean, with its 95% interval from resampling whole years."""
    low, high = ratio_interval(*values.groupby(years).agg(["sum", "count"]).to_numpy(float).T)
    return f"{values.mean():{form}} ({low:{form}} to {high:{form}})"


def print_tables(months, chances):
    rows = []
    for kind, links in chances.groupby("kind", sort=False):
        near = links[links.p_link.between(*NINE_IN_TEN)]
        rows.append(
            [kind, len(near), f"{near.p_link.mean():.1%}", share_text(near.holds, near.year)]
        )
    print(markdown_table(["p_link of .85 to .95", "Links", "Said", "Held"], rows), end="\n\n")

    known = chances[chances.kind == "Sand, known"]
    bins = known.groupby(pd.cut(known.p_link, BINS, include_lowest=True))
    rows = [[span, len(each), each.p_link.mean(), each.holds.mean()] for span, each in bins]
    print(markdown_table(["On known sand", "Links", "Said", "Held"], rows), end="\n\n")

    rows, plans = [], months.drop(columns=["year", "network", "wind"]).astype(float)
    for name, connected in plans.items():
        shares = [f"{connected[months.wind == wind].mean():.1%}" for wind in WINDS]
        lead = share_text(plans["Forecast"] - connected, months.year, "+.1%")
        all_year = connected.groupby([months.year, months.network]).min().mean()
        lead *= name != "Forecast"
        rows.append([name, *shares, f"{connected.mean():.1%}", lead, f"{all_year:.1%}"])
    header = [f"Of {len(months)} months, connected", *WINDS, "All", "The forecast's lead"]
    print(markdown_table([*header, "Networks connected all year"], rows))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--training", action="store_true", help="Use 2000 to 2011.")
    parser.add_argument("--networks", type=int, default=8, help="In each year.")
    asked = parser.parse_args()
    print_tables(*run_trials(TRAINING_YEARS if asked.training else SCORED_YEARS, asked.networks))
