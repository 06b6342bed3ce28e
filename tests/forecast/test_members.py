from dataclasses import replace

import numpy as np
import pytest

from clinecast.core.record import MEASURED
from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.distribution.members import Members
from clinecast.forecast.distribution.possible import PossibleWater
from clinecast.forecast.layers.member_layers import MemberLayers, forecast_attributes
from clinecast.forecast.models.baselines import Climatology, DampedPersistence
from clinecast.forecast.panel import Panel
from clinecast.forecast.verify.layer_scores import crps, layer_score_sums, layer_scores_from_sums
from clinecast.water.criteria import Criteria

DEPTH_M = np.arange(0, 80, 5.0)
STARTS, LEADS = np.arange(119, 195), 4


def stepped_sea(years=50, places=6):
    """Quarterly. Only the third quarter has a thermocline: 8 degC between two adjacent levels."""
    rng = np.random.default_rng(0)
    shape = (4 * years, places, 1)
    upper = (rng.uniform(15, 55, shape) > DEPTH_M) * (np.arange(4 * years) % 4 == 2)[:, None, None]
    warmth = rng.normal(0, 1, shape)
    values = np.stack([10 + warmth + 8 * upper, 33 - 0.2 * warmth - 0 * upper], -1).astype("f4")
    return Panel(
        values,
        MonthAxis(24_000, 3),
        MEASURED,
        DEPTH_M,
        np.full(places, 35.0),
        np.full(places, 124.0),
    )


def predict(panel, starts, model=Climatology, leads=LEADS):
    return model().predict(panel, model().summarise(panel, starts), starts, leads)


def block_layers(panel, starts=STARTS[:1], forecast=None):
    forecast = forecast or predict(panel, starts)
    return MemberLayers(members_of(panel, starts), forecast, Criteria())


def members_of(panel, starts=STARTS[:1], leads=LEADS):
    return Members(PossibleWater(panel, starts, leads, "in_situ"), seed=0)


def some_places(panel, places):
    position = {"lat_deg": panel.lat_deg[places], "lon_deg": panel.lon_deg[places]}
    return replace(panel, values=panel.values[:, places], **position)


def test_members_have_the_forecasts_mean_and_spread_and_the_seas_correlations():
    sea = stepped_sea()
    forecast = predict(sea, STARTS[:1])
    members = members_of(sea).draw(forecast, 300)
    bias = abs(members.mean(0) - forecast.mean) / forecast.deviation
    # Only where members are mixed or stabilised, about the summer's step, can their mean move.
    assert bias[:, [0, 1, 3]].max() < 0.01 and bias.max() < 0.3
    assert ((members > forecast.lower) & (members < forecast.upper)).mean() == pytest.approx(
        0.8, abs=0.04
    )
    winter = members[:, 0, 0, 0]
    assert np.corrcoef(winter[:, 0, 0], winter[:, -1, 0])[0, 1] > 0.99
    assert np.corrcoef(winter[:, 0, 0], winter[:, 0, 1])[0, 1] < -0.99
    assert len(np.unique(winter[:, 0, 0])) > 290
    np.testing.assert_array_equal(members_of(sea).draw(forecast, 5), members[:5])


def test_members_keep_the_step_that_the_mean_smears():
    layers = block_layers(stepped_sea())
    found = layers.variables()
    assert found.keys() == forecast_attributes(Criteria(), levels=2, has_salinity=True).keys()
    assert (found["thermocline_probability"][0, 2] == 1).all()
    assert found["thermocline_probability"][0, 0].max() < 0.1
    assert np.isnan(found["thermocline_depth"][0, 0]).all()
    of_mean = -np.diff(layers.forecast.mean[0, 2, ..., 0]).min(-1) / 5
    assert (found["thermocline_strength"][0, 2] > 1.5 * of_mean).all()
    order = "depth_lower", "depth", "depth_upper"
    assert (np.diff([found[f"thermocline_{name}"][0, 2] for name in order], axis=0) > 0).all()


def test_neither_the_future_nor_other_places_matter():
    panel = stepped_sea()
    panel.values[np.random.default_rng(1).random(panel.values.shape) < 0.1] = np.nan
    panel.values[:, 1, 3] = panel.values[:, 2, 9:] = panel.values[:, 4] = np.nan
    whole = block_layers(panel)
    expected, members = whole.variables(), members_of(panel).draw(whole.forecast, 8)
    np.testing.assert_array_equal(np.isnan(members[3]), np.isnan(whole.forecast.mean))
    assert np.isnan(expected["thermocline_probability"][..., 4]).all()
    panel.values[STARTS[0] + 1 :] += 1000
    for place in range(6):
        part = type(whole.forecast)(*(each[:, :, [place]] for each in whole.forecast))
        alone = block_layers(some_places(panel, [place]), forecast=part)
        np.testing.assert_allclose(
            members_of(alone.block).draw(part, 8), members[:, :, :, [place]], atol=1e-5
        )
        for name, values in alone.variables().items():
            np.testing.assert_allclose(values, expected[name][:, :, [place]], atol=1e-5)


@pytest.mark.parametrize("leads", [4, 8], ids=["a year", "two years"])
def test_a_later_start_of_a_hindcast_does_not_see_its_future_either(leads):
    panel, starts = stepped_sea(), STARTS[:40]
    forecast = predict(panel, starts, DampedPersistence, leads)
    before = members_of(panel, starts, leads).draw(forecast, 4)
    panel.values[STARTS[20] + 1 :] += 1000
    after = members_of(panel, starts, leads).draw(forecast, 4)
    np.testing.assert_array_equal(after[:, :21], before[:, :21])
    assert (after[:, 21] != before[:, 21]).any()


def test_two_years_are_enough_for_distinct_members():
    sea, starts = stepped_sea(years=2), np.array([7])
    members = members_of(sea, starts).draw(predict(sea, starts), 20)
    assert len(np.unique(members[:, 0, 0, 0, 0, 0])) > 3 and np.isfinite(members).all()


def test_crps_is_its_definition():
    members = np.sort(np.random.default_rng(2).normal(size=9))
    expected = abs(members - 0.3).mean() - abs(members[:, None] - members).mean() / 2
    padded = np.append(members, [np.nan] * 3)[None]
    assert crps(padded, np.array([9.0]), np.array([0.3]))[0] == pytest.approx(expected)


def test_scores_add_over_blocks_and_a_perfect_forecast_is_perfect():
    def sums(panel):
        steps = panel.axis.targets(STARTS, LEADS)
        observed = panel.values[steps]
        rivals = [predict(panel, STARTS, model) for model in (Climatology, DampedPersistence)]
        perfect = type(rivals[0])(observed, observed, observed)
        layers = block_layers(panel, STARTS, perfect)
        area = np.ones(len(panel.lat_deg))
        return layer_score_sums(layers, [perfect, *rivals], observed, area, steps // 4)

    panel = stepped_sea()
    whole, left, right = (sums(some_places(panel, cut)) for cut in np.s_[:, :2, 2:])
    for name in whole:
        np.testing.assert_allclose(whole[name], left[name] + right[name], rtol=1e-4)
    scores = layer_scores_from_sums(whole, climatology=1)
    for subject in ("thermocline_depth", "thermocline_strength", "sound_speed"):
        assert scores[f"{subject}_skill"].values[:2] == pytest.approx([1, 0], abs=1e-5)
    assert scores.thermocline_presence_brier[0] == 0
    # A depth uniform over 40 m has a climatological CRPS of a sixth of that.
    assert scores.thermocline_depth_crps[1] == pytest.approx(40 / 6, rel=0.1)
    assert scores.thermocline_depth_level_spacing[1] == 5
    assert 0.75 <= scores.thermocline_depth_coverage[1] < 0.9
