"""Times a folder of small synthetic CSVs, a cast each, against a loop of pandas.read_csv.

python -m benchmarks.speed.small_tables [FILES]
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import clinecast

STATIONS = 20
DEPTHS_M = np.arange(0, 100, 5)


def write_casts(folder: Path, count: int) -> None:
    random = np.random.default_rng(0)
    for number in range(count):
        month, station = divmod(number, STATIONS)
        day = np.datetime64("2000-01") + month + np.timedelta64(10, "D")
        degc = 20 - DEPTHS_M / 10 + random.normal(0, 0.1, len(DEPTHS_M))
        rows = [
            f"S{station},{day},{40 + station / 10},-60,{depth_m},{value:.3f},{36 - value / 10:.3f}"
            for depth_m, value in zip(DEPTHS_M, degc, strict=True)
        ]
        header = "Station,Date,Lat,Lon,Depth (m),Temperature (degC),Salinity"
        (folder / f"{number:05}.csv").write_text("\n".join([header, *rows, ""]))


def cpu_seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_casts(folder, count)
        files = sorted(folder.iterdir())
        clinecast.open_record(files[0])  # Imports are not timed.
        loop = cpu_seconds(lambda: [pd.read_csv(file) for file in files])
        ours = cpu_seconds(lambda: clinecast.open_record(folder))
    print(f"pandas.read_csv loop:  {1000 * loop / count:.2f} ms a file")
    print(f"clinecast.open_record: {1000 * ours / count:.2f} ms a file, {ours / loop:.2f} times")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5000)
