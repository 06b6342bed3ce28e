"""Ten nodes, 12 months and 50 members, beside Bellhop in the same run. Needs CLINECAST_DATA.

Bellhop would take hours, so it solves a random sample of the 27,000 cases, and is scaled up.
"""

import logging
import math
import time
from itertools import combinations

import numpy as np
import pandas as pd

import clinecast
from benchmarks.cells import markdown_table
from benchmarks.links.bellhop import bellhop_loss
from benchmarks.skill.protocol import record_path

NODES, MONTHS, MEMBERS, SAMPLED = 10, 12, 50, 60
FREQUENCY_HZ = 12_000
FEWER_BEAMS = (1000, 300, 100)


def ten_nodes(random, is_sloping):
    """Within 10 km of each other, near station 310-08."""
    east, north = random.uniform(-1, 1, (2, NODES))
    floor_m = (75 - 10 * east * is_sloping).round(1)
    return pd.DataFrame(
        {
            "name": [f"N{number}" for number in range(NODES)],
            "lon": 124.80 + 0.04 * east,
            "lat": 35.335 + 0.03 * north,
            "depth": random.uniform(3, floor_m - 3).round(),
            "sea_floor": floor_m,
        }
    )


def our_seconds(forecast, nodes):
    started = time.process_time()
    table = clinecast.plan_links(forecast, nodes=nodes, frequency=FREQUENCY_HZ, source_level=165)
    assert len(table) == NODES * (NODES - 1) * MONTHS
    return time.process_time() - started


def sampled_cases(nodes, random):
    pairs = list(combinations(nodes.itertuples(), 2))
    for pair in random.integers(len(pairs), size=SAMPLED):
        start, end = pairs[pair]
        yield {
            "time": f"2024-{random.integers(MONTHS) + 1:02d}",
            "member": random.integers(MEMBERS) + 1,
            "at": (start.lon, start.lat),
            "to": (end.lon, end.lat),
            "sea_floor": [start.sea_floor, end.sea_floor],
            "source_depth": start.depth,
            "receiver_depth": end.depth,
            "frequency": FREQUENCY_HZ,
        }


def rows_of(forecast, is_sloping):
    random = np.random.default_rng(0)
    nodes = ten_nodes(random, is_sloping)
    given_s, chosen_s = (our_seconds(forecast, each) for each in (nodes, nodes.assign(depth=None)))
    floor = "Sloping" if is_sloping else "Flat"
    print(f"{floor}: {given_s:.1f} s with the depths given, {chosen_s:.1f} s to choose them too.")
    cases, best_db = list(sampled_cases(nodes, random)), None
    for beams in (None, *FEWER_BEAMS):
        losses, seconds = zip(
            *(bellhop_loss(forecast, beams=beams, **case) for case in cases), strict=True
        )
        best_db = np.ravel(losses) if best_db is None else best_db
        off_db = np.quantile(abs(np.ravel(losses) - best_db), 0.95, method="nearest")
        whole_s = np.mean(seconds) * math.comb(NODES, 2) * MONTHS * MEMBERS
        yield [
            floor,
            beams or "as written",
            float(off_db),
            round(whole_s),
            round(whole_s / given_s),
        ]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    forecast = clinecast.make_forecast(record_path("yellow_sea"), members=MEMBERS, layers=False)
    rows = [row for is_sloping in (False, True) for row in rows_of(forecast, is_sloping)]
    header = ["Floor", "Bellhop's beams", "Its own error, 95th percentile, dB", "Its time, s"]
    print(markdown_table([*header, "Times ours"], rows, digits=1))
