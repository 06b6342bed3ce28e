"""Each of CF's ocean coordinates, against water that cools by 0.05 degC for each metre down."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from clinecast import InputError, open_record

H, ETA = np.array([100.0, 400.0]), np.array([[2.0, -1.0], [-1.5, 0.5]])
S = -(np.arange(20) + 0.5) / 20
C = np.sinh(4 * S) / np.sinh(4)
DAYS = {"units": "days since 2004-01-01"}


def heights(kind):
    """The formulas as appendix D prints them, on (time, level, place), and their terms."""
    s, c, eta = S[:, None], C[:, None], ETA[:, None]
    if kind == "sigma":
        return eta + s * (H + eta), {"sigma": S}
    if kind == "s":
        bottom = np.tanh(5 * (s + 0.5)) / (2 * np.tanh(2.5)) - 0.5
        c = 0.6 * np.sinh(5 * s) / np.sinh(5) + 0.4 * bottom
        return eta * (1 + s) + 10 * s + (H - 10) * c, {"s": S, "a": 5.0, "b": 0.4, "depth_c": 10.0}
    if kind == "s_g1":
        rest = 10 * s + (H - 10) * c
        return rest + eta * (1 + rest / H), {"s": S, "C": C, "depth_c": 10.0}
    if kind == "s_g2":
        return eta + (eta + H) * (10 * s + H * c) / (10 + H), {"s": S, "C": C, "depth_c": 10.0}
    if kind == "double_sigma":
        sigma, f = -2 * s, 30 - 10 * np.tanh(2 * 0.01 / -20 * (H - 200))
        depth = np.where(sigma <= 1, sigma * f, f + (sigma - 1) * (H - f))
        terms = {"z1": 20.0, "z2": 40.0, "a": 0.01, "href": 200.0, "k_c": 10}
        return -depth + 0 * eta, {"sigma": -2 * S, **terms}
    upper = np.arange(20) < 5
    sigma, zlev = np.where(upper, 4 * S, np.nan), np.where(upper, np.nan, 50 + 450 * S)
    z = np.where(upper[:, None], eta + sigma[:, None] * (50 + eta), zlev[:, None])
    return z, {"sigma": sigma, "zlev": zlev, "depth_c": 50.0}


@pytest.fixture
def model(netcdf):
    def write(kind, upward=False, **changes):
        z, terms = heights(kind)
        order = slice(None, None, -1 if upward else 1)
        degc = np.where(z < -H, np.nan, 25 - 0.05 * (ETA[:, None] - z))[:, order]
        stem, _, version = kind.partition("_g")
        about = {
            "standard_name": f"ocean_{stem}_coordinate" + (f"_g{version}" if version else ""),
            "formula_terms": " ".join(f"{t}: my_{t}" for t in (*terms, "eta", "depth")),
        }
        variables = {
            f"my_{t}": ("k", v[order]) if np.ndim(v) else ("", v) for t, v in terms.items()
        } | {
            "time": ("time", [0.0, 1.0], DAYS),
            "k": ("k", S[order], about),
            "my_depth": ("x", H),
            "my_eta": ("time x", ETA),
            "temp": ("time k x", degc, {"units": "degC"}),
        }
        return netcdf("model.nc", **{k: v for k, v in (variables | changes).items() if v})

    return write


@pytest.mark.parametrize("upward", [False, True])
@pytest.mark.parametrize("kind", ["sigma", "s", "s_g1", "s_g2", "sigma_z", "double_sigma"])
def test_every_formula_gives_depths_below_the_moving_surface(model, kind, upward):
    record = open_record(model(kind, upward), levels=[12, 33, 77, 250])
    expected = [[24.4, 24.4], [23.35, 23.35], [21.15, 21.15], [np.nan, 12.5]]
    assert_allclose(record.temperature, [expected] * 2, atol=1e-4)
    assert_array_equal(record.sea_floor_depth, H)


def test_the_last_wet_z_level_reaches_the_floor(model):
    record = open_record(model("sigma_z"), levels=[98])
    assert record.temperature.notnull().all()


def test_a_floor_in_centimetres_or_as_a_height_is_converted(model):
    floor = ("x", -100 * H, {"units": "cm", "positive": "up"})
    assert_allclose(open_record(model("sigma", my_depth=floor), levels=[40]).temperature, 23)


@pytest.mark.parametrize("changes", [{"my_depth": None}, {"k": ("k", S, {"axis": "Z"})}])
def test_no_refusal_offers_to_make_sigma_metres(model, changes):
    with pytest.raises(InputError, match=r"my_depth|model's own levels") as refusal:
        open_record(model("sigma", **changes))
    assert "units" not in str(refusal.value)


def test_fvcom_has_its_own_layers_at_each_node(netcdf):
    layers = np.array([[-0.25, -0.1], [-0.75, -0.6]])
    about = {"standard_name": "ocean_sigma/general_coordinate"}
    path = netcdf(
        "fvcom.nc",
        time=("time", [0.0, 1.0], DAYS),
        siglay=("siglay node", layers, about | {"formula_terms": "sigma: siglay eta: zeta"}),
        h=("node", [19.0, 19.0]),
        zeta=("time node", np.ones((2, 2))),
        wet_nodes=("time node", [[1, 1], [1, 0]]),
        temp=("time siglay node", [20 + 20 * layers] * 2, {"units": "degrees_C"}),
    )
    assert_allclose(open_record(path, levels=[8]).temperature[:, 0], [[12, 12], [12, np.nan]])


def tidal(netcdf, h, zeta, **more):
    return netcdf(
        "his.nc",
        ocean_time=("ocean_time", [0.0, 0.25], DAYS),
        s_rho=("s_rho", S),
        Cs_r=("s_rho", S),
        hc=("", 0.0),
        Vtransform=("", 2),
        h=("xi_rho", h),
        zeta=("ocean_time xi_rho", zeta),
        temp=("ocean_time s_rho xi_rho", np.full((2, 20, len(h)), 9.0)),
        **more,
    )


def test_the_tide_sets_the_column_and_dries_the_flats(netcdf):
    wet = ("ocean_time xi_rho", [[1.0, 0, 0], [1, 1, 1]])
    path = tidal(netcdf, [5.0, 3, -0.5], [[-3, -2.9, 0.6], [2, 2, 2]], wetdry_mask_rho=wet)
    assert_array_equal(open_record(path).temperature.count("depth"), [[3, 0, 0], [6, 6, 2]])


def test_a_slight_ebb_keeps_the_level_at_the_floor(netcdf):
    record = open_record(tidal(netcdf, [50.0], [[-0.3], [0.3]]))
    assert_array_equal(record.temperature.sel(depth=50), 9)


def test_a_packed_mask_is_unpacked(netcdf):
    mask = ("xi_rho", np.int16([-32766, 32766]), {"add_offset": 0.5, "scale_factor": -1.526e-5})
    record = open_record(tidal(netcdf, [5.0, 5], np.zeros((2, 2)), mask_rho=mask))
    assert_array_equal(record.temperature[0, 0], [9, np.nan])
