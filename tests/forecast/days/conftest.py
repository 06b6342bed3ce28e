import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.signal import lfilter


@pytest.fixture(scope="session")
def logger():
    """Makes a Record of synthetic days: a sine of the year, and an AR(1) of a given memory."""

    def make(memory_days=20.0, deviation=1.0, amplitude=5.0, places=30, level=15.0):
        time = pd.date_range("2000-01-01", "2015-12-31")
        kept = np.exp(-1 / memory_days)
        shocks = np.random.default_rng(0).normal(size=(len(time), 1, places))
        anomaly = lfilter([deviation * (1 - kept**2) ** 0.5], [1, -kept], shocks, axis=0)
        cycle = level + amplitude * np.sin(2 * np.pi * np.arange(len(time)) / 365.25)
        values = (cycle[:, None, None] + anomaly).astype("f4")
        where = {name: ("station", np.linspace(10, 50, places)) for name in ("lat", "lon")}
        field = ("time", "depth", "station"), values, {"units": "degC"}
        return xr.Dataset({"temperature": field}, {"time": time, "depth": [0.0], **where})

    return make
