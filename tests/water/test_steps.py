import numpy as np
import pytest
import xarray as xr

from clinecast.water.criteria import Criteria
from clinecast.water.layers import layers

PARTS = ("top", "bottom", "strength", "depth")


def layers_of(depth, degc, **criteria):
    temperature = (("time", "depth"), np.atleast_2d(degc).astype(float))
    profiles = xr.Dataset({"temperature": temperature}, {"depth": np.asarray(depth, float)})
    return layers(profiles, Criteria(**criteria))


def second(found):
    return np.stack([found[f"second_thermocline_{part}"] for part in PARTS], 1)


def both_depths(found):
    return np.sort([found.thermocline_depth, found.second_thermocline_depth], 0).T


def test_two_peaks_in_one_layer_change_places():
    degc = [[25, 25, at_11_m, 17, 16, 16] for at_11_m in (24.02, 23.98)]
    found = layers_of([0, 10, 11, 30, 31, 60], degc)
    assert found.thermocline_depth.values.tolist() == [30.5, 10.5]
    assert found.thermocline_span.values.tolist() == [21, 21]
    np.testing.assert_allclose(second(found), [[10, 11, 0.98, 10.5], [30, 31, 1, 30.5]], 1e-5)


@pytest.mark.parametrize("bounds", ["gradient", "curvature"])
def test_two_layers_change_places(bounds):
    degc = [[20, 20, between, between, 14, 14] for between in (17.02, 16.98)]
    found = layers_of([0, 10, 15, 60, 70, 90], degc, bounds=bounds)
    assert found.thermocline_depth.values.tolist() == [65, 12.5]
    np.testing.assert_allclose(second(found), [[10, 15, 0.596, 12.5], [60, 70, 0.298, 65]], 1e-5)


@pytest.mark.parametrize("spacing_m", [0.1, 0.5, 1, 5])
@pytest.mark.parametrize("pause_per_m", [0, 0.05, 0.3])
def test_both_steps_are_found_at_any_sampling_through_noise_and_gaps(spacing_m, pause_per_m):
    depth, random = np.arange(0, 100, spacing_m), np.random.default_rng(0)
    falls = np.cumsum([0, 4, 25 * pause_per_m, 4])
    degc = np.interp(depth, [10, 15, 40, 45], 25 - falls) + random.normal(
        0, 0.003, (50, depth.size)
    )
    degc[::2, (depth > 22) & (depth < 28)] = degc[::3, depth > 70] = np.nan
    np.testing.assert_allclose(both_depths(layers_of(depth, degc)), [[12.5, 42.5]] * 50, atol=2.5)


def test_of_three_steps_the_nearest_rival_is_second():
    depth = [0, 10, 20, 30, 40, 60, 100, 120]
    near_peak, near_layer = [0, 0, 5, 1, 4.9, 0, 6, 0], [0, 0, 5, 1, 3, 0, 8.9, 0]
    found = layers_of(depth, 28 - np.cumsum([near_peak, near_layer], 1))
    assert both_depths(found).tolist() == [[15, 35], [15, 80]]


@pytest.mark.parametrize("spacing_m", [0.05, 0.25, 1, 10])
@pytest.mark.parametrize("shape", ["mixed", "tanh", "even", "staircase", "wavy", "sheet"])
def test_fine_structure_is_no_step(shape, spacing_m):
    depth = np.arange(0, 120, spacing_m)
    tanh = 15 - 6 * np.tanh((depth - 40) / 10)
    degc = {
        "mixed": 12 + 0 * depth,
        "tanh": tanh,
        "even": np.interp(depth, [20, 80], [25, 10]),
        "staircase": 25 - np.floor(depth.clip(20, 60) / 2) / 2,
        "wavy": tanh + 0.1 * np.sin(2 * depth),
        "sheet": tanh - 0.3 * (depth > 90),
    }[shape]
    found = layers_of(depth, degc + np.random.default_rng(0).normal(0, 0.01, (50, depth.size)))
    assert (found.thermocline_present == (shape != "mixed")).all()
    assert np.isnan(second(found)).all()
