"""`plan_links`' loss beside Bellhop's incoherent loss, on real profiles. Needs CLINECAST_DATA."""

import argparse
import logging
import math

import numpy as np
import pandas as pd
import xarray as xr

import clinecast
from benchmarks.cells import RESULTS, Cells, markdown_table
from benchmarks.links.bellhop import bellhop_loss
from benchmarks.skill.protocol import record_path, training_steps
from clinecast.acoustics.propagation.waveguide import NO_PATH_DB
from clinecast.core.track import EARTH_RADIUS_KM

SURVEYS = ("yellow_sea", "korea_strait")
SEAS = (*SURVEYS, "scotian_shelf", "black_sea", "cariaco", "port_hacking", "hawaii")
SEAS += ("equatorial_pacific",)
PROFILES, HARDER_CASES, PEAKS_AND_HOLLOWS = 200, 50, 4
DEPTHS_AT_EACH_END, FEWEST_LEVELS = 3, 5
SALINITY = 35.0
"""For the records that have none."""


def drawn_water(record, random, count):
    """The profiles of `count` neighbouring stations, at a time when all are well observed."""
    while True:
        time = random.integers(record.sizes["time"])
        first = random.integers(record.sizes["station"] - count + 1)
        water = record.isel(time=[time], station=slice(first, first + count))
        seen = water.to_dataarray().notnull().all(["variable", "time", "station"]).values
        in_line = np.ptp(water.lat.values) < 0.1
        if in_line and seen[0] and seen.sum() >= FEWEST_LEVELS:
            return water.isel(depth=seen)


def drawn_link(water, random, is_sloping):
    """Nodes at random depths, at the two ends of a path that runs north from the station."""
    range_km, deepest_m = random.uniform(0.5, 10), float(water.depth[-1]) * random.uniform(1, 1.15)
    floors_m = random.permutation([1, random.uniform(0.4, 0.9) if is_sloping else 1]) * deepest_m
    lon = float(water.lon[0])
    lats = float(water.lat[0]) + np.array([0, math.degrees(range_km / EARTH_RADIUS_KM)])
    if water.sizes["station"] == 2:
        water = water.assign_coords(lon=("station", [lon, lon]), lat=("station", lats))
    rows = [
        (f"{end}{number}", lon, lat, round(depth_m, 1), round(floor_m, 1))
        for end, lat, floor_m in zip("SR", lats, floors_m, strict=True)
        for number, depth_m in enumerate(
            np.sort(random.uniform(2, floor_m - 2, DEPTHS_AT_EACH_END))
        )
    ]
    return water, pd.DataFrame(rows, columns=["name", "lon", "lat", "depth", "sea_floor"])


def with_rough_floor(water, nodes, random):
    """The same water all the way, over a floor with some peaks and hollows between the ends."""
    start, end = nodes.iloc[0], nodes.iloc[-1]
    between_m = random.uniform(0.55, 1, PEAKS_AND_HOLLOWS) * start.sea_floor
    floor_m = [start.sea_floor, *between_m, end.sea_floor]
    water = water.isel(station=[0] * len(floor_m)).assign_coords(
        station=[f"P{number}" for number in range(len(floor_m))],
        lat=("station", np.linspace(start.lat, end.lat, len(floor_m))),
    )
    return water.assign(sea_floor_depth=("station", floor_m)), nodes.assign(sea_floor=None)


def both_losses(water, nodes, frequency, kept):
    """A row for each source and receiver."""
    shared = {"frequency": frequency, "salinity": SALINITY, "extend": True}
    table = clinecast.plan_links(water, nodes=nodes, source_level=180, sediment_doubt=0, **shared)
    table = table[table["from"].str.startswith("S") & table["to"].str.startswith("R")]
    sources, receivers = nodes[:DEPTHS_AT_EACH_END], nodes[DEPTHS_AT_EACH_END:]
    start, end = sources.iloc[0], receivers.iloc[0]
    loss_db, _seconds = bellhop_loss(
        water,
        kept=kept,
        at=(start.lon, start.lat),
        to=(end.lon, end.lat),
        sea_floor=start.sea_floor and [start.sea_floor, end.sea_floor],
        source_depth=sources.depth.tolist(),
        receiver_depth=receivers.depth.tolist(),
        **shared,
    )
    table.attrs = {}
    return table.assign(bellhop_db=np.fmin(loss_db.ravel(), NO_PATH_DB), frequency=frequency)


def compared(seas, count, stations, *, training=False, rough=False):
    kept, tables = Cells(RESULTS / "links_bellhop.json"), []
    records = {name: xr.load_dataset(record_path(name)) for name in seas}
    for number in range(count):
        random = np.random.default_rng([number, stations, training])
        sea, is_sloping = seas[number // 2 % len(seas)], number % 2
        split = training_steps(records[sea].sizes["time"])
        years = records[sea].isel(time=slice(split) if training else slice(split, None))
        water, nodes = drawn_link(drawn_water(years, random, stations), random, is_sloping)
        if rough:
            water, nodes = with_rough_floor(water, nodes, random)
        frequency = round(5000 * 6 ** random.random())
        rows = both_losses(water, nodes, frequency, kept)
        tables.append(rows.assign(case=number, sea=sea, sloping=bool(is_sloping)))
    return pd.concat(tables, ignore_index=True)


def practical_loss_db(links):
    """What network simulators assume: spreading as 15 log r, with Thorp's absorption."""
    khz2 = (links.frequency / 1000) ** 2
    thorp_db_km = 0.11 * khz2 / (1 + khz2) + 44 * khz2 / (4100 + khz2) + 2.75e-4 * khz2 + 0.003
    return 15 * np.log10(1000 * links.range_km) + thorp_db_km * links.range_km


def error_row(name, links):
    cells = [name, len(links)]
    for loss_db in (links.loss_db, practical_loss_db(links)):
        error_db = loss_db - links.bellhop_db
        cells += [*error_db.abs().quantile([0.5, 0.95]), f"{(error_db.abs() <= 4).mean():.1%}"]
    return cells


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--training", action="store_true", help="Draw from the first 70% of years.")
    training = parser.parse_args().training
    links = compared(SEAS, PROFILES, 1, training=training)
    groups = {
        "All": links,
        "Flat": links[~links.sloping],
        "Sloping": links[links.sloping],
        "5 to 12 kHz": links[links.frequency < 12_000],
        "12 to 30 kHz": links[links.frequency >= 12_000],
        "Under 3 km": links[links.range_km < 3],
        "3 to 10 km": links[links.range_km >= 3],
        "Other water at each end": compared(SURVEYS, HARDER_CASES, 2, training=training),
        "Peaks and hollows": compared(SURVEYS, HARDER_CASES, 1, training=training, rough=True),
    }
    header = ["", "Links", "Median, dB", "95th percentile, dB", "Within 4 dB"]
    header += [f"15 log r: {name.lower()}" for name in ("Median", "95th", "Within")]
    print(markdown_table(header, [error_row(*group) for group in groups.items()], digits=2))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main()
