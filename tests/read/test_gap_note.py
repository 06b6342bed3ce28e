import numpy as np
import pytest

from clinecast import open_record


@pytest.mark.parametrize(("blank_days", "counted"), [(0, False), (20, True), (31, False)])
def test_partly_covered_means_are_counted_if_there_are_any(grid, blank_days, counted):
    degc = np.full((181, 2, 2, 3), 10.0)
    degc[59 : 59 + blank_days, 0, 0, :2] = np.nan
    notes = open_record(grid(days=range(181), degc=degc), step=1).attrs["notes"]
    assert ("only in part" in notes) == counted
    assert ("Dropped 2 means of temperature" in notes) == counted
