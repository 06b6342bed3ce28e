import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from clinecast import InputError, open_record
from clinecast.core.record import temperature_kind

PLACE = "eta_rho xi_rho"
GRID = {
    "mask_rho": (PLACE, [[1.0, 0.0]]),
    "lat_rho": (PLACE, [[35.0, 35.0]], {"units": "degree_north"}),
    "lon_rho": (PLACE, [[124.0, 124.1]], {"units": "degree_east"}),
}


@pytest.fixture
def roms(netcdf):
    def write(degc, s, stretching, h, name="his.nc", day=0, attrs=None, zeta=0.0, **changes):
        variables = GRID | {
            "ocean_time": ("ocean_time", [day * 86400.0], {"units": "seconds since 2000-01-01"}),
            "s_rho": ("s_rho", s),
            "Cs_r": ("s_rho", stretching),
            "hc": ("", 50.0),
            "Vtransform": ("", 2),
            "h": (PLACE, [[h, h]]),
            "zeta": (f"ocean_time {PLACE}", [[[zeta, zeta]]]),
            "temp": (f"ocean_time s_rho {PLACE}", np.reshape(np.repeat(degc, 2), (1, -1, 1, 2))),
        }
        return netcdf(name, attrs, **{k: v for k, v in (variables | changes).items() if v})

    return write


THIRDS = np.array([-5, -3, -1]) / 6


def column(record):
    return record.temperature.isel(time=0, eta_rho=0, xi_rho=0)


@pytest.mark.parametrize(("vtransform", "depth_m"), [(2, 30), (1, 35)])
def test_each_transform_puts_a_level_at_its_own_depth(roms, vtransform, depth_m):
    record = open_record(roms([9.0], [-0.5], [-0.2], 100.0, Vtransform=("", vtransform)))
    assert column(record).dropna("depth").depth.values.tolist() == [depth_m]


def test_levels_are_stored_from_the_bottom_up(roms):
    record = open_record(roms([4.0, 10.0, 20.0], THIRDS, THIRDS, 90.0))
    assert_allclose(column(record).sel(depth=[0, 15, 30, 75, 90]), [20, 20, 15, 4, 4], atol=1e-4)
    assert record.temperature.isel(xi_rho=1).isnull().all()
    assert_array_equal(record.sea_floor_depth, [[90, np.nan]])
    assert temperature_kind(record) == "potential"


@pytest.mark.parametrize("vtransform", [1, 2])
def test_depths_follow_the_published_formulae_below_a_raised_surface(roms, vtransform):
    s = (np.arange(20) - 19.5) / 20
    stretching, h, hc, zeta = np.sinh(5 * s) / np.sinh(5), 400.0, 50.0, 2.0
    if vtransform == 1:
        z0 = hc * s + (h - hc) * stretching
        z = z0 + zeta * (1 + z0 / h)
    else:
        z = zeta + (zeta + h) * (hc * s + h * stretching) / (hc + h)
    path = roms(25 - 0.05 * (zeta - z), s, stretching, h, zeta=zeta, Vtransform=("", vtransform))
    record = open_record(path, levels=[10, 77, 300, 500])
    assert_allclose(column(record), [24.5, 21.15, 10, np.nan], atol=1e-4)


def test_old_croco_keeps_its_terms_in_global_attributes(roms):
    terms = {"sc_r": THIRDS, "Cs_r": THIRDS, "hc": 50.0}
    bare = dict.fromkeys(["s_rho", "Cs_r", "hc", "Vtransform"])
    path = roms([4.0, 10, 20], THIRDS, THIRDS, 90.0, attrs=terms | {"VertCoordType": "NEW"}, **bare)
    assert column(open_record(path)).sel(depth=45) == pytest.approx(10)
    path = roms([4.0, 10, 20], THIRDS, THIRDS, 90.0, attrs=terms, **bare)
    with pytest.raises(InputError, match=r"vtransform=1.\n.*vtransform=2"):
        open_record(path)
    assert column(open_record(path, vtransform=2)).sel(depth=45) == pytest.approx(10)


def test_a_run_folder_gives_its_averages_on_its_grid_file(roms, netcdf, tmp_path):
    no_grid = dict.fromkeys(GRID)
    for kind, degc, day in (("averages", 5.0, 15), ("averages", 6.0, 45), ("restart", 30.0, 60)):
        about = {"type": f"ROMS/TOMS {kind} file"}
        roms([degc] * 3, THIRDS, THIRDS, 90.0, f"{kind}_{day}.nc", day, about, **no_grid)
    netcdf("grd.nc", **GRID, h=(PLACE, [[90.0, 90.0]]))
    (tmp_path / "ocean.in").write_text("TITLE = a run")
    record = open_record(tmp_path)
    assert_array_equal(record.temperature[:, 0, 0], [[5, np.nan], [6, np.nan]])
    assert_array_equal(record.lon, [[124, 124.1]])


def test_missing_terms_are_named(roms):
    with pytest.raises(InputError, match="no Cs_r and no hc"):
        open_record(roms([4.0, 10, 20], THIRDS, THIRDS, 90.0, Cs_r=None, hc=None))


@pytest.mark.parametrize(("averaged_months", "degc"), [(2, 9), (5, 5)])
def test_history_is_read_when_averages_cover_only_part_of_the_run(
    roms, tmp_path, averaged_months, degc
):
    for kind, months, value in (("averages", averaged_months, 5.0), ("history", 6, 9.0)):
        for month in range(months):
            about = {"type": f"ROMS/TOMS {kind} file"}
            roms([value] * 3, THIRDS, THIRDS, 90.0, f"{kind}_{month}.nc", 15 + 30 * month, about)
    assert column(open_record(tmp_path))[0] == degc
