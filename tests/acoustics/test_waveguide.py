"""The ray model against closed forms, and against Bellhop."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.links.bellhop import bellhop_loss
from clinecast import plan_links
from clinecast.acoustics.propagation.losses import floor_loss_db
from clinecast.acoustics.propagation.medium import Medium
from clinecast.acoustics.propagation.waveguide import Waveguide
from clinecast.acoustics.sediment import Seabeds, Sediment
from clinecast.simulate.sea import synthetic_sea

SAND = Sediment.parse("sand")
WATER_M_S = 1500.0


def loss_db(source_m, receiver_m, range_m, floors_m, sediment=SAND, speeds=None, wind=0.0):
    """With no absorption. `speeds` are evenly spaced in depth."""
    speeds = np.array([WATER_M_S] * 2 if speeds is None else speeds, float)
    depth_m, at = np.linspace(0, max(floors_m), len(speeds)), np.linspace(0, 1, len(floors_m))
    medium = Medium(depth_m, speeds[:, None], np.zeros(1), at, np.array(floors_m), 1e4, wind)
    guide = Waveguide(medium, np.array([source_m]), np.array([receiver_m]))
    return guide.over(Seabeds.known(sediment))(range_m).item()


def reflected(grazing, sediment=SAND):
    """Rayleigh's coefficient of intensity."""
    index = WATER_M_S / sediment.speed_m_s * (1 + 1j * sediment.loss_db_per_wavelength / 54.575)
    above, below = (
        sediment.density_g_cm3 * np.sin(grazing),
        (index**2 - np.cos(grazing) ** 2) ** 0.5,
    )
    return abs((above - below) / (above + below)) ** 2


def db(intensity):
    return -10 * np.log10(intensity)


@pytest.mark.parametrize("name", ["clay", "silt", "sand", "gravel"])
def test_a_bounce_follows_rayleighs_coefficient(name):
    sediment, grazing = Sediment.parse(name), np.radians(np.arange(1, 90, 4))
    found = floor_loss_db(np.sin(grazing), WATER_M_S / sediment.speed_m_s, *sediment[2:])
    np.testing.assert_allclose(found, db(reflected(grazing, sediment)), atol=0.01)


@pytest.mark.parametrize("range_m", [100, 500, 2000])
def test_without_a_floor_sound_spreads_from_the_source_and_its_image(range_m):
    like_water = Sediment("water", WATER_M_S, 1.0, 0.0)
    expected = db(1 / (range_m**2 + 40**2) + 1 / (range_m**2 + 100**2))
    assert loss_db(30, 70, range_m, [1000], like_water) == pytest.approx(expected, abs=0.3)


@pytest.mark.parametrize("range_m", [200, 1000, 5000, 10_000])
def test_uniform_water_over_sand_is_the_sum_of_its_images(range_m):
    bounces = np.arange(-400, 401)
    rise_m = np.array([2 * 80 * bounces + 25 - 60, 2 * 80 * bounces - 25 - 60])
    images = reflected(np.arctan(abs(rise_m) / range_m)) ** abs(bounces) / (range_m**2 + rise_m**2)
    assert loss_db(25, 60, range_m, [80]) == pytest.approx(db(images.sum()), abs=0.5)


def test_a_lossless_floor_keeps_the_sound_within_its_critical_angle():
    lossless, critical = SAND._replace(loss_db_per_wavelength=0), np.arccos(WATER_M_S / 1650)
    expected = db(2 * critical / (20_000 * 50))
    assert loss_db(10, 35, 20_000, [50], lossless) == pytest.approx(expected, abs=0.5)


@pytest.mark.parametrize("floors_m", [[50], [70, 30], [30, 70]])
def test_far_away_loss_follows_westons_three_halves_law(floors_m):
    """In a wedge, the depth that counts is the mean of the two ends'."""
    nepers_per_radian, range_m = -np.log(reflected(0.1)) / 0.1, 15_000
    expected = db(np.sqrt(2 * np.pi / (nepers_per_radian * np.mean(floors_m))) / range_m**1.5)
    assert loss_db(12, 20, range_m, floors_m) == pytest.approx(expected, abs=0.5)


def test_sound_that_bends_down_leaves_a_shadow_beyond_the_limiting_ray():
    like_water = Sediment("water", 1400, 1.0, 0.0)
    limit_m = 2 * np.sqrt(2 * (1500 / 0.1) * 20)
    lit, dark = (loss_db(20, 20, limit_m * k, [1000], like_water, [1500, 1400]) for k in (0.5, 1.3))
    assert lit < 20 * np.log10(limit_m / 2) and dark > 20 * np.log10(limit_m) + 30


def test_wind_costs_a_surface_duct_much_and_a_bottom_duct_little():
    def cost_db(depth_m, speeds):
        calm, rough = (loss_db(depth_m, depth_m, 8000, [80], SAND, speeds, w) for w in (0, 10))
        return rough - calm

    assert cost_db(5, [1480, 1482]) > 10 and 0 <= cost_db(70, [1530, 1480, 1481]) < 1.5


@given(
    depths=st.tuples(st.floats(1, 49), st.floats(1, 49)),
    range_m=st.floats(300, 10_000),
    far_floor_m=st.sampled_from([50.0, 90.0]),
    speeds=st.lists(st.floats(1470, 1530), min_size=2, max_size=6),
)
def test_loss_is_the_same_both_ways(depths, range_m, far_floor_m, speeds):
    there = loss_db(*depths, range_m, [50, far_floor_m], SAND, speeds)
    back = loss_db(*depths[::-1], range_m, [far_floor_m, 50], SAND, speeds)
    assert there == pytest.approx(back, abs=0.2)


@pytest.mark.parametrize("month", ["2000-02", "2000-08"])
@pytest.mark.parametrize("floors_m", [[80, 80], [85, 62]])
def test_it_agrees_with_bellhop(month, floors_m):
    sea, ends = synthetic_sea(years=1, shape=(4, 4)), [(122.0, 34.0), (122.05, 34.0)]
    nodes = {
        "name": ["A10", "A60", "B10", "B60"],
        "lon": [122.0, 122.0, 122.05, 122.05],
        "lat": 34.0,
        "depth": [10, 60, 10, 60],
        "sea_floor": np.repeat(floors_m, 2),
    }
    shared = {"frequency": 20_000, "time": month}
    table = plan_links(sea, nodes=pd.DataFrame(nodes), source_level=180, **shared)
    ours = table.pivot(index="from", columns="to", values="loss_db").to_numpy()[:2, 2:]
    link = {"source_depth": [10, 60], "receiver_depth": [10, 60], "sea_floor": floors_m}
    theirs, _seconds = bellhop_loss(sea, beams=1500, at=ends[0], to=ends[1], **link, **shared)
    np.testing.assert_allclose(ours, theirs, atol=2)
