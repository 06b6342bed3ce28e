import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from clinecast.core.averaging import average_steps
from clinecast.core.chunking import in_blocks
from clinecast.core.lazy import on_demand


def daily(first, last):
    time = pd.date_range(first, last)
    values = np.random.default_rng(0).normal(10, 2, (len(time), 2)).astype("f4")
    return xr.Dataset({"temperature": (("time", "depth"), values)}, {"time": time})


@pytest.mark.parametrize("months", [1, 2, 3])
@pytest.mark.parametrize("chunked", [False, True])
def test_means_match_pandas_and_gaps_stay(months, chunked):
    record = daily("2001-01-01", "2001-12-31")
    record.temperature[5:9, 0] = np.nan
    record = record.sel(time=record.time.dt.month != 3)
    means = average_steps(record.chunk(time=50) if chunked else record, months)
    expected = record.temperature.to_pandas().resample(f"{months}MS").mean()
    expected.iloc[2 // months] = np.nan  # the step that lacks March
    assert bool(means.chunks) == chunked
    assert_allclose(means.temperature, expected, rtol=1e-6)


def test_partly_covered_end_months_are_dropped():
    means = average_steps(daily("2001-01-20", "2001-04-05"))
    assert means.time.values.astype("M8[D]").astype(str).tolist() == ["2001-02-15", "2001-03-15"]


def test_one_month_is_no_quarter():
    months = average_steps(daily("2001-03-01", "2001-10-31"))
    assert average_steps(months, 3).time.dt.month.values.tolist() == [5, 8]


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ({"time": 1, "depth": 1, "place": 1}, (2, 10, 1000)),
        ({"place": 1, "depth": 1, "time": 1}, (100, 10, 20)),
        ({"time": 100, "depth": 10, "place": 8}, (100, 10, 16)),
    ],
)
def test_blocks_follow_the_stored_layout(layout, expected):
    sizes = {"time": 100, "depth": 10, "place": 1000}
    variable = on_demand(sizes, None, encoding={"preferred_chunks": layout})
    blocks = in_blocks(xr.Dataset({"temperature": variable}), block_bytes=80_000)
    assert blocks.temperature.data.chunksize == expected


INDEX = st.integers(-4, 3) | st.slices(4) | st.lists(st.integers(0, 3), min_size=1)


@given(st.tuples(INDEX, INDEX))
def test_a_variable_read_on_demand_indexes_like_one_in_memory(key):
    values = np.arange(16, dtype="f4").reshape(4, 4)
    lazy = on_demand({"a": 4, "b": 4}, lambda part: values[np.ix_(*part.values())])
    assert lazy[key].equals(xr.Variable(("a", "b"), values)[key])
    assert lazy[key].T.equals(xr.Variable(("a", "b"), values)[key].T)


def test_a_variable_read_on_demand_reads_only_the_last_selection():
    parts = []

    def read(part):
        parts.append({dim: index.tolist() for dim, index in part.items()})
        return np.zeros([len(index) for index in part.values()], "f4")

    lazy = on_demand({"a": 10**6, "b": 10**6}, read)[10:, [7, 2, 7]].copy(deep=False)[:2]
    assert not parts
    assert isinstance(lazy.load().data, np.ndarray) and lazy.shape == (2, 3)
    assert parts == [{"a": [10, 11], "b": [2, 7]}]
