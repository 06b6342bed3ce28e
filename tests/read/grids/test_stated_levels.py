"""Levels that a variable places, against water that cools by 0.05 degC for each metre down."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from clinecast import InputError, convert_input, open_record

H, ETA = np.array([100.0, 40.0]), np.array([[2.0, -1.0], [-1.5, 0.5]])
METRES, DEGC = {"units": "m"}, {"units": "degC"}
AXES = {
    "time": ("time", [0.0, 31.0], {"units": "days since 2004-01-15"}),
    "lat": ("node", [46.0, 46.1], {"units": "degrees_north"}),
    "lon": ("node", [5.0, 5.1], {"units": "degrees_east"}),
}
DEPTH_M = np.linspace(1, 0, 11)[:, None] * (H + ETA[:, None])
TEMP, Z = 25 - 0.05 * DEPTH_M, ETA[:, None] - DEPTH_M
EXPECTED = [[[25, 25], [24.5, 24.5], [23.5, 23.5], [21, np.nan]]] * 2


def read(path):
    return open_record(path, levels=[0, 10, 30, 80]).temperature


@pytest.mark.parametrize(
    "variables",
    [
        {"zval": ("time nv node", Z, METRES), "h": ("node", H, METRES)},
        {"z": ("time nv node", Z, METRES), "zeta": ("time node", ETA, METRES)},
        {"depth": ("time nv node", DEPTH_M, METRES), "elev": ("time node", ETA, METRES)},
    ],
)
def test_each_value_lies_at_its_own_height_or_depth(netcdf, variables):
    path = netcdf("model.nc", **AXES, temp=("time nv node", TEMP, DEGC), **variables)
    assert_allclose(read(path), EXPECTED, atol=1e-4)


@pytest.mark.parametrize("under_floor", [np.nan, -H])
def test_schism_has_levels_last_and_some_under_the_floor(netcdf, under_floor):
    def padded(values, fill):
        values = np.concatenate([np.full((2, 2, 2), fill), values], 1)
        return "time node layers", values.transpose(0, 2, 1)

    surface = {"depth": ("node", H), "elev": ("time node", ETA)}
    path = netcdf(
        "a.nc", **AXES, **surface, temp=(*padded(TEMP, np.nan), DEGC), zcor=padded(Z, under_floor)
    )
    assert_allclose(read(path), EXPECTED, atol=1e-4)


def test_a_gotm_column(netcdf):
    dims = "time z lat lon"
    path = netcdf(
        "gotm.nc",
        time=AXES["time"],
        lat=("lat", [58.0], {"units": "degrees_north"}),
        lon=("lon", [1.0], {"units": "degrees_east"}),
        zeta=("time lat lon", ETA[:, :1, None], METRES),
        z=(dims, Z[..., :1, None], METRES | {"long_name": "depth (center)", "axis": "Z"}),
        h=(dims, np.full((2, 11, 1, 1), 9.0), METRES | {"long_name": "layer thickness"}),
        temp=(dims, TEMP[..., :1, None], DEGC),
    )
    assert_allclose(read(path).squeeze(), np.array(EXPECTED)[..., 0], atol=1e-4)


def test_thicknesses_are_summed_unless_the_top_layers_were_cut(netcdf):
    def hycom(first):
        thickness_m = np.array([[20.0, 4], [0, 16], [60, 20], [20, 0]])
        degc = np.where(thickness_m, 25 - 0.05 * (thickness_m.cumsum(0) - thickness_m / 2), 0)
        return netcdf(
            f"{first}.nc",
            **AXES,
            Layer=("Layer", np.arange(4) + first, {"units": "layer", "axis": "Z"}),
            thknss=("time Layer node", [thickness_m] * 2, METRES),
            temp=("time Layer node", [degc] * 2, DEGC),
        )

    assert_allclose(read(hycom(1))[:, 1:], np.array(EXPECTED)[:, 1:], atol=1e-4)
    with pytest.raises(InputError, match="on depths first"):
        read(hycom(5))


def test_a_dry_node_is_no_water(netcdf):
    wet = np.array([1, 0])
    zval, temp = ("time nv node", Z * wet, METRES), ("time nv node", TEMP * wet + 1, DEGC)
    found = read(netcdf("a.nc", **AXES, zval=zval, temp=temp, h=("node", H, METRES)))
    assert found.count(["time", "depth"]).values.tolist() == [8, 0]


def test_observed_depths_are_not_interpolated(netcdf):
    depth = ("time nv node", DEPTH_M[:, ::-1], METRES)
    path = netcdf("a.nc", **AXES, depth=depth, temp=("time nv node", TEMP[:, ::-1], DEGC))
    assert "terrain" not in convert_input(path).attrs.get("notes", "")
