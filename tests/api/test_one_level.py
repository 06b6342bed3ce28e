import gsw
import numpy as np
import pytest

from clinecast import InputError, compute_layers, make_forecast, run_hindcast, write_bellhop
from clinecast.simulate.sea import synthetic_sea

OF_SEAWATER = {"sound_speed", "density"}


@pytest.fixture(scope="module")
def surface():
    return synthetic_sea(years=6, shape=(2, 3)).isel(depth=[0]).drop_vars("sea_floor_depth")


def others(result):
    own = ("temperature", "salinity")
    return {name for name in result.data_vars if not name.startswith(own)}


@pytest.mark.parametrize("command", [make_forecast, run_hindcast])
def test_a_forecast_has_no_layers_and_no_word_of_them(surface, command):
    salted = command(surface, model="persistence", horizon=2)
    plain = command(surface[["temperature"]], model="persistence", horizon=2)
    assert others(salted) == OF_SEAWATER and not others(plain)
    assert all(salted[name].count() == salted.temperature.count() for name in OF_SEAWATER)
    for result in salted, plain:
        assert "thermocline" not in str(result.attrs) and "layer" not in str(result.attrs)


def test_layers_gives_what_one_level_has_or_says_why_not(surface, tmp_path):
    found = compute_layers(surface)
    assert set(found.data_vars) == OF_SEAWATER | {"sigma_theta"}
    assert "a layer needs two" in found.notes
    absolute = gsw.SR_from_SP(surface.salinity)
    expected = gsw.sound_speed_t_exact(absolute, surface.temperature, surface.depth)
    np.testing.assert_allclose(found.sound_speed, expected, atol=0.05)

    make_forecast(surface, model="persistence", output=tmp_path / "forecast.nc")
    assert compute_layers(tmp_path / "forecast.nc").sound_speed.sizes["time"] == 12
    with pytest.raises(InputError, match="expected two or more levels, found one"):
        compute_layers(surface[["temperature"]])


def test_bellhop_does_not_first_ask_for_what_would_not_help(surface, tmp_path):
    cast = surface[["temperature"]].isel(time=[0], lat=[0], lon=[0])
    link = {"frequency": 300, "source_depth": 5, "receiver_depth": 10}
    with pytest.raises(InputError, match="expected a profile, found one level"):
        write_bellhop(cast, output=tmp_path / "out.env", **link)
