import gsw
import numpy as np
import pytest

from clinecast.eddies.warning.cast_screen import DEPTH_M, density, screened_levels, usable_casts

DBAR = np.arange(298, dtype=np.float32)[None]


def test_the_density_polynomial_follows_gsw():
    salinity, temperature, dbar = np.meshgrid(np.linspace(24, 36), np.linspace(-2, 12), [0, 300])
    absolute = gsw.SR_from_SP(salinity)
    true = gsw.sigma0(absolute, gsw.CT_from_t(absolute, temperature, dbar))
    np.testing.assert_allclose(density(temperature, salinity) + 27.3, true, atol=0.02)


def test_each_level_is_read_at_its_own_depth():
    _, temperature = screened_levels(DBAR / 100, 30 + DBAR / 100)
    np.testing.assert_allclose(100 * temperature[0], gsw.p_from_z(-DEPTH_M, 80), atol=0.6)


@pytest.mark.parametrize(
    ("degc", "freshening", "dropped"), [(0, 0, []), (0, 0.2, [4, 5]), (-3, 0, [5]), (0, 20, [5])]
)
def test_impossible_values_and_inversions_are_dropped(degc, freshening, dropped):
    sixth_level = (DBAR >= 30) & (DBAR < 34)
    salinity = 30 + DBAR / 100 - np.float32(freshening) * sixth_level
    for values in screened_levels(np.float32(degc) * sixth_level, salinity):
        assert np.flatnonzero(np.isnan(values)).tolist() == dropped


def test_a_usable_cast_has_24_wet_samples():
    salinity = np.where(np.array([[23], [24], [298]]) > DBAR, [[30], [30], [0]], np.nan)
    assert usable_casts(salinity).tolist() == [False, True, False]
