from dataclasses import replace

import numpy as np
import pytest

from clinecast import InputError
from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.models.baselines import Climatology
from clinecast.forecast.models.trained import new_forecaster
from clinecast.forecast.panel import Panel
from clinecast.nets.registry import FORECASTERS
from clinecast.papers.ocean_mixer.windows import WindowExamples, Windows, place_bounds

PER_YEAR = 4


def panel_of(values):
    places = np.arange(values.shape[1], dtype=float)
    values = values.astype(np.float32)[:, :, None, None]
    return Panel(
        values,
        MonthAxis(24_000, 12 // PER_YEAR),
        ("temperature",),
        np.array([10.0]),
        places,
        170 + places,
    )


def windows_of(panel):
    last = len(panel.values) - 1
    return Windows(
        panel, last, place_bounds(panel), Climatology().summarise(panel, np.array([last]))
    )


@pytest.fixture(scope="module")
def sea():
    """A seasonal cycle, anomalies of variance 1 that keep 0.8 of themselves a step, and gaps."""
    rng = np.random.default_rng(0)
    anomalies = rng.normal(size=(240, 30))
    for step in range(1, len(anomalies)):
        anomalies[step] = 0.8 * anomalies[step - 1] + 0.6 * anomalies[step]
    values = 15 + 3 * np.cos(np.arange(240) * np.pi / 2)[:, None] + anomalies
    return panel_of(np.where(rng.random(values.shape) < 0.03, np.nan, values))


@pytest.mark.parametrize(
    ("name", "allowance"),
    [("ridge", 1.15), ("knn", 1.7), ("lstm", 1.4), ("scinet", 1.7), ("ocean-mixer-paper", 1.7)],
)
def test_models_come_near_the_best_possible_forecast(sea, name, allowance):
    model = new_forecaster(name)
    if FORECASTERS[name].takes_epochs:
        model.candidates, model.updates = model.candidates[1:2], 200
    starts = np.arange(179, 236)
    model.fit(sea.until(starts[0]), seed=0)
    mean, lower, upper = model.predict(sea, model.summarise(sea, starts), starts, PER_YEAR)
    observed = sea.values[sea.axis.targets(starts, PER_YEAR)]
    # No forecast can do better than the innovations' 0.36; the seasonal mean gives 1.
    assert 0.33 < np.nanmean((mean - observed)[:, 0] ** 2) < 0.36 * allowance
    inside = ((lower <= observed) & (observed <= upper))[~np.isnan(observed)]
    assert inside.mean() == pytest.approx(0.8, abs=0.06)


def test_validation_targets_all_follow_the_training_targets():
    windows = windows_of(panel_of(np.arange(41.0)[:, None]))
    training, validation = (
        np.round(part.targets * windows.spread + windows.mean) for part in windows.split_in_time(0)
    )
    assert (np.nanmin(training), np.nanmax(training)) == (12, 32)
    assert (np.nanmin(validation), np.nanmax(validation)) == (33, 40)


def test_a_gap_is_flagged_and_is_no_target():
    values = np.tile([1.0, 2, 3, 6], 8)[:, None]
    values[15] = np.nan
    windows = windows_of(panel_of(values))
    window = windows.inputs(np.array([15]), np.array([0]))[0]
    assert window[:, 1].tolist() == [1] * 11 + [0]
    assert window[-1, 0] == pytest.approx(window[-5, 0])
    everything = windows.examples(np.ones((32, 1), bool), last_target=19, most=99, seed=0)
    assert np.isnan(everything.targets).sum() == 4 + (1 + 2 + 3)


def test_neighbours_average_only_what_was_observed():
    inputs = np.zeros((4, 12, 7), np.float32)
    inputs[:, :, 0] = np.array([0, 0.1, 0.2, 9])[:, None]
    targets = np.array([1, np.nan, 3, 100], np.float32)[:, None, None].repeat(PER_YEAR, 1)
    examples = WindowExamples(inputs, targets, np.ones_like(targets))
    model = new_forecaster("knn")
    model.tune(examples, examples, ({"neighbours": 3},), seed=0)
    np.testing.assert_allclose(model.learner(inputs[:1]), 2)


def test_tuning_keeps_the_best_validated_candidate(sea):
    model = new_forecaster("ridge")
    model.tune(*windows_of(sea).split_in_time(0), ({"alpha": 1e9}, {"alpha": 1}, {"alpha": 1e7}), 0)
    assert model.settings == {"alpha": 1}


def test_a_box_across_the_date_line_is_one_box(sea):
    wrapped = replace(sea, lon_deg=(sea.lon_deg + 180) % 360 - 180)
    first, second = (windows_of(x).inputs(np.full(30, 20), np.arange(30)) for x in (sea, wrapped))
    np.testing.assert_allclose(first, second, atol=1e-6)
    np.testing.assert_allclose(first[:, 0, -2], np.linspace(-1, 1, 30), atol=1e-6)


def test_a_gap_that_leaves_nothing_to_learn_from_is_refused(sea):
    values = sea.values[:40].copy()
    values[10:36] = np.nan
    with pytest.raises(InputError, match="too long a gap"):
        new_forecaster("ridge").fit(replace(sea, values=values), seed=0)
