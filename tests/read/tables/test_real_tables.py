"""Tables as their providers give them. The values were read from the raw files."""

import numpy as np
import pytest

from clinecast import open_record
from clinecast.read.reading import ReadOptions
from clinecast.read.sources import find_sources
from clinecast.read.tables.cast_table import read_cast_tables

# File, day, depth in metres, temperature, salinity.
SAMPLES = [
    ("lightstations/Egg*", "1970-03-10", 0, 7.8, 31.0),
    ("e01_daily_mean_TS_data.csv", "1979-05-08", 92, 8.085, 32.963),
    ("Sparkling.daily.wtr", "2009-05-02", 0.5, 6.5285, np.nan),
    ("niskin.csv", "1995-11-08", 1.5, 27.49, 36.576),
    ("theta_0_200m.txt", "1993-01-20", 8.83, 22.8998, np.nan),
    ("castaway_data.csv", "2017-08-22", 0.15, 16.446, 35.608),
    ("../erddap_csv/gdp-6203641.csv", "2021-03-03", 0, 13.09, np.nan),
]


@pytest.mark.parametrize(("file", "day", "depth_m", "degc", "salinity"), SAMPLES)
def test_samples(real_data, file, day, depth_m, degc, salinity):
    sources = find_sources(real_data / "formats/downloads" / file)
    (casts,) = read_cast_tables(sources, ReadOptions()).values()
    rows = casts.rows[casts.rows.time.dt.floor("D") == day]
    first = rows[np.isclose(rows.depth, depth_m, atol=0.01)].iloc[0]
    np.testing.assert_allclose([first.temperature, first.salinity], [degc, salinity], atol=1e-3)
    assert casts.kind == ("potential" if file.startswith("theta") else "in_situ")


@pytest.mark.parametrize(
    ("file", "stations"), [("NTL-LTER*", 9), ("lightstations", 2), ("nisk*", 1)]
)
def test_stations(real_data, file, stations):
    assert open_record(real_data / "formats/downloads" / file).sizes["station"] == stations
