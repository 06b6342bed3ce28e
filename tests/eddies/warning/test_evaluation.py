import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from clinecast.core.track import days_since_1970
from clinecast.eddies.catalogue.crossings import Buoy
from clinecast.eddies.warning.alarm import alarm_score, choose_alarm_level
from clinecast.eddies.warning.evaluation import Warned, score_warnings
from clinecast.eddies.warning.folds import split_buoys
from clinecast.eddies.warning.targets import OUTPUTS, label_casts
from clinecast.simulate.drift import synthetic_drift

TRACK = synthetic_drift(days=59.9, hours_apart=6, lenses=[])[0]
DAYS = days_since_1970(TRACK.time)
DAY = DAYS - DAYS[0]
CROSSINGS = pd.DataFrame(
    {
        name: TRACK.time.values[0] + pd.to_timedelta(np.array([10, 30, 50]) + offset, "D")
        for name, offset in (("start", 0.1), ("centre", 1), ("end", 1.9))
    }
)
BUOY = Buoy("a", TRACK, CROSSINGS)


def scored(said, alarm):
    return score_warnings([Warned(BUOY, said, alarm)]).set_index(["output", "score"])


def test_labels():
    near, inside, soon = label_casts(DAYS, CROSSINGS[:1]).T
    assert DAY[near == 1][[0, -1]].tolist() == [6, 16]
    assert DAY[inside == 1][[0, -1]].tolist() == [10.25, 11.75]
    assert DAY[soon == 1].tolist() == [9.25, 9.5, 9.75, 10]
    np.testing.assert_array_equal(np.isnan(soon), inside)


def test_cast_scores_are_scikit_learns():
    labels = label_casts(DAYS, CROSSINGS)
    noise = np.random.default_rng(0).random(labels.shape)
    said = np.round(0.3 * np.nan_to_num(labels) + 0.7 * noise, 1)
    scores = scored(said, DAY < 0)
    for output, truth, p in zip(OUTPUTS, labels.T, said.T, strict=True):
        truth, p = truth[np.isfinite(truth)], p[np.isfinite(truth)]
        expected = {
            "average_precision": metrics.average_precision_score(truth, p),
            "accuracy": metrics.accuracy_score(truth, p >= 0.5),
            "precision": metrics.precision_score(truth, p >= 0.5),
            "recall": metrics.recall_score(truth, p >= 0.5),
            "f1": metrics.f1_score(truth, p >= 0.5),
            "mse": metrics.mean_squared_error(truth, p),
            "r2": metrics.r2_score(truth, p),
        }
        assert scores.value[output][list(expected)].to_dict() == pytest.approx(expected)


def test_alarms_are_counted_by_crossing_and_by_day():
    early, late, false = [10], [31.5], [20, 20.25, 21.5]
    scores = scored(np.zeros((len(DAY), 3)), np.isin(DAY, early + late + false)).loc["alarm"]
    assert scores.value.to_dict() == pytest.approx(
        {
            "crossings": 3,
            "alarmed_before_centre": 1 / 3,
            "median_lead_hours": 24,
            "false_alarms_per_30_days": 1,
            "time_under_alarm": 5 / 239,
        }
    )
    assert scores.low["alarmed_before_centre"] == 0 < 0.6 < scores.high["alarmed_before_centre"]


def test_the_alarm_level_keeps_false_alarms_within_one_a_month():
    said = np.random.default_rng(0).random((len(DAY), 3))
    alarm = alarm_score(said) >= choose_alarm_level([BUOY], [said])
    assert 0 < scored(said, alarm).value["alarm", "false_alarms_per_30_days"] <= 1


def test_each_buoy_is_tested_once_and_never_trained_on_then():
    buoys = [Buoy(name, TRACK, CROSSINGS[: len(name)]) for name in ("a", "bb", "ccc", "d", "e")]
    tested = []
    for training, test in split_buoys(buoys, 3):
        assert sorted(b.name for b in training + test) == [b.name for b in buoys]
        tested += [b.name for b in test]
    assert sorted(tested) == [b.name for b in buoys]
