from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from benchmarks.buoy_study import run as buoy_study
from benchmarks.buoy_study.fits import Preset, network_cell, scored
from benchmarks.buoy_study.samples import FOLDS, SPLITS, balanced_samples
from benchmarks.buoy_study.tables import NAMES, interval, paired
from benchmarks.cells import Cells
from clinecast.eddies.catalogue.crossings import Buoy
from clinecast.eddies.warning.classifier import fit_model, load_model
from clinecast.simulate.drift import synthetic_drift

SIZES = {"width": 4, "layers": 1, "time_hidden": 2, "feature_hidden": 4}
TINY = Preset(dbar_apart=64, epochs=1, sizes=SIZES, lengths=(2, 16))


@pytest.fixture(scope="module")
def buoys():
    drifts = (synthetic_drift(seed=n, days=24, hours_apart=24, lens_every_km=25) for n in range(5))
    return [Buoy(f"buoy {n}", track, truth[:1]) for n, (track, truth) in enumerate(drifts)]


@pytest.fixture(scope="module")
def samples(buoys):
    return balanced_samples(buoys, TINY.dbar_apart)


@pytest.mark.parametrize("split", SPLITS)
def test_parts_are_balanced_and_only_the_random_split_shares_buoys(samples, split):
    folds = [samples.parts(split, fold) for fold in range(FOLDS)]
    every = list(range(len(samples.row)))
    assert sorted(np.concatenate([parts.test for parts in folds])) == every
    for parts in folds:
        assert sorted(np.concatenate(parts)) == every
        assert [samples.label[part].mean() for part in parts] == pytest.approx([0.5] * 3, abs=0.05)
        met = sum(len(set(samples.buoy[part])) for part in parts)
        assert (met == len(set(samples.buoy))) == (split == "unseen")


def test_the_test_buoys_have_no_say_in_training(samples):
    parts, vectors, label = samples.parts("unseen", 0), samples.vectors.copy(), samples.label.copy()
    vectors[samples.first_row[parts.test[0]] : samples.row[parts.test[-1]] + 1] += 1000
    label[parts.test] = 1 - label[parts.test]
    before, after = (
        network_cell("tsmixer", 16, one, parts, TINY, 0)
        for one in (samples, replace(samples, vectors=vectors, label=label))
    )
    assert before["loss"] == after["loss"]
    assert before["test"]["mse"] != after["test"]["mse"]


def test_scores_match_scikit_learn(samples):
    said, parts = np.random.default_rng(0).random(len(samples.row)), samples.parts("random", 2)
    truth, own = samples.label[parts.test], said[parts.test]
    assert scored(said, samples, parts)["test"] == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(truth, own >= 0.5),
            "mse": metrics.mean_squared_error(truth, own),
            "r2": metrics.r2_score(truth, own),
            "average_precision": metrics.average_precision_score(truth, own),
            "f1": metrics.f1_score(truth, own >= 0.5),
        }
    )


def test_the_statistics_give_the_papers_own_figures():
    assert interval(0.8154, 0.0399) == "0.766 to 0.865"
    # Its t of 5.8232 has p 0.0043.
    differences = np.array([-1, -1, 0, 1, 1]) + 5.8232 / 5**0.5
    assert paired(np.arange(5) + differences, np.arange(5)) == "5.8 (0.004)"


def test_a_tiny_study_runs_and_then_resumes_without_training(buoys, tmp_path, monkeypatch):
    def run():
        cells = Cells(tmp_path / "cells.json")
        return buoy_study.run_study(buoys, TINY, cells, tmp_path, timed_sizes=SIZES)

    def quick_fit(name, training):
        """The shipped weights stand in for the default's training, which has its own tests."""
        left_out.extend({buoy.name for buoy in buoys} - {buoy.name for buoy in training})
        return load_model() if name == "tsmixer" else fit_model(name, training)

    left_out = []
    monkeypatch.setattr("benchmarks.buoy_study.fits.fit_model", quick_fit)
    tables = run()
    assert sorted(left_out) == sorted(2 * [buoy.name for buoy in buoys])
    assert all(f"| {title} |" in tables for name, title in NAMES.items() if name != "kept")
    assert "nan" not in tables
    assert len(list(tmp_path.glob("*.png"))) == 2
    for costly in ("network_cell", "product_cell", "epoch_cell"):
        monkeypatch.setattr(buoy_study, costly, lambda *_: pytest.fail("trained again"))
    for figure in ("draw_losses", "draw_lengths"):
        monkeypatch.setattr(buoy_study, figure, lambda *_: None)
    assert run() == tables
