import numpy as np
import pytest
from numpy.testing import assert_allclose

from clinecast.read.grids.decoding import unpacked

NAN = np.nan


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("raw", "stored_as", "attrs", "expected"),
    [
        ([-5000, -1], "i2", {"scale_factor": 1e-3, "add_offset": 20, "_FillValue": -1}, [15, NAN]),
        ([4, -32767], ">i2", {"scale_factor": 0.5}, [2, NAN]),
        ([4, -127], "i1", {"add_offset": 1.5}, [5.5, -125.5]),
        ([-56, -1], "i1", {"_Unsigned": "true", "_FillValue": np.int8(-1)}, [200, NAN]),
        ([3, 1e20], "f4", {"missing_value": 1e20}, [3, NAN]),
        ([3, 9.969209968386869e36], "f4", {"missing_value": "none"}, [3, NAN]),
        ([3, -1, -2, -3], "i4", {"_FillValue": -1, "missing_value": [-2, -3]}, [3, NAN, NAN, NAN]),
        ([25, 0], "i1", {"missing_value": [-999, 1e20]}, [25, 0]),
        (7, "f4", {}, 7),
        (7, "f8", {"_FillValue": 7.0}, NAN),
    ],
)
def test_packing_and_fills_give_a_new_array(raw, stored_as, attrs, expected, dtype):
    raw = np.array(raw, stored_as)
    values = unpacked(raw, attrs, dtype)
    assert_allclose(values, expected, rtol=1e-6)
    assert values.dtype == dtype and values.flags.writeable and not np.shares_memory(values, raw)
