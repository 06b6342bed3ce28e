"""Which variable is read, and surface fields."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from clinecast import InputError, inspect_input, open_record

FLAT = "time lat lon"


def deep(degc, **attrs):
    return "time depth lat lon", np.full((1, 2, 2, 3), degc, "f4"), {"units": "degC", **attrs}


@pytest.mark.parametrize(
    ("best", "rival"),
    [("temp", "thetao"), ("ctd_temperature", "bottle_temperature"), ("TEMP_ADJUSTED", "TEMP")],
)
def test_the_better_rival_is_read_and_named(grid, best, rival):
    path = grid(**{"temp": None, rival: deep(5), best: deep(6)})
    assert_array_equal(open_record(path).temperature, 6)
    assert f"temperature = {best} (over {rival})" in inspect_input(path)
    assert_array_equal(open_record(path, names={"temperature": rival}).temperature, 5)


def test_a_blank_adjusted_variable_gives_way(grid):
    assert_array_equal(open_record(grid(TEMP_ADJUSTED=deep(np.nan))).temperature, 10)


def test_hadisst_ice_and_land_are_gaps(grid):
    sst = np.float32([[[-1e30, -1000, -1.8], [0, 5, 20]]] * 2)
    sst[1, 1, 0] = 0.4
    about = {"units": "C", "standard_name": "sea_surface_temperature", "_FillValue": sst[0, 0, 0]}
    record = open_record(grid(days=(14, 45), depth=None, temp=None, sst=(FLAT, sst, about)))
    assert record.depth.values.tolist() == [0]
    assert_allclose(record.temperature[0, 0], [[np.nan, np.nan, -1.8], [0, 5, 20]])


def test_ghrsst_is_in_packed_kelvin_with_a_mask_and_levels_of_quality(grid):
    packing = {"units": "kelvin", "scale_factor": 0.01, "add_offset": 273.15}
    bits = {"flag_masks": np.int8([1, 2, 4, 8]), "flag_meanings": "water land lake sea_ice"}
    levels = {
        "flag_values": np.int8([0, 1, 2, 3, 4, 5]),
        "flag_meanings": "no_data bad_data worst_quality low_quality acceptable_quality "
        "best_quality",
    }
    path = grid(
        depth=None,
        temp=None,
        analysed_sst=(FLAT, np.int16([[[0, 0, 100], [1500] * 3]]), packing),
        analysis_error=(FLAT, np.ones((1, 2, 3), "i2"), packing),
        mask=(FLAT, np.int8([[[1, 2, 9], [1, 1, 1]]]), bits),
        quality_level=(FLAT, np.int8([[[5, 5, 5], [1, 4, 5]]]), levels),
    )
    expected = [[0, np.nan, 1], [np.nan, 15, 15]]
    assert_allclose(open_record(path).temperature[0, 0], expected, atol=1e-4)


def test_a_model_surface_has_land_as_zero_and_its_floor_is_no_level(grid):
    tos = (FLAT, np.float32([[[0, 0, 3], [4, 5, 6]]]), {"units": "degC"})
    floor = ("lat lon", np.full((2, 3), 80.0), {"units": "m"})
    record = open_record(grid(temp=None, tos=tos, depth=floor))
    assert_array_equal(record.temperature[0], [[[np.nan, np.nan, 3], [4, 5, 6]]])


@pytest.mark.parametrize(
    ("name", "about"),
    [
        ("sst", {"units": "degC", "long_name": "Monthly Means of SST anomalies"}),
        ("t2m", {"units": "K", "long_name": "2 metre temperature"}),
        ("temp", {"units": "K"}),
        ("temp", {"units": "degC", "long_name": "Air temperature"}),
        ("tob", {"units": "degC", "standard_name": "sea_water_temperature", "long_name": "Bottom"}),
    ],
)
def test_other_flat_fields_are_not_taken_for_the_surface(grid, name, about):
    values = np.full((1, 2, 3), 281.0 if about["units"] == "K" else 1.0)
    with pytest.raises(InputError) as refusal:
        open_record(grid(**{"depth": None, "temp": None, name: (FLAT, values, about)}))
    assert not refusal.value.remedy


def test_a_folder_with_profiles_skips_its_surface_fields(grid, tmp_path):
    grid()
    grid("sst.nc", depth=None, temp=None, sst=(FLAT, np.ones((1, 2, 3)), {"units": "degC"}))
    assert "Skipped sst.nc" in open_record(tmp_path).notes
