import json

import numpy as np
import pytest

from benchmarks.cells import Cells
from benchmarks.ocean_mixer_study import run as study
from benchmarks.ocean_mixer_study.experiment import Experiment, subsets
from benchmarks.skill.protocol import scored_starts
from clinecast.forecast.models.trained import new_forecaster
from clinecast.forecast.seasons import seasonal_mean


def test_a_tiny_run_gives_every_table_and_figure_and_goes_on_from_its_cells(
    tmp_path, capsys, monkeypatch
):
    arguments = ["--preset", "tiny", "--results", str(tmp_path)]
    study.main(arguments)
    printed = capsys.readouterr().out
    assert "nan" not in printed
    for name in study.NAMES:
        assert printed.count(f"\n| {name} |") >= 5
    assert len(list(tmp_path.glob("*.png"))) == 5

    monkeypatch.setattr(study, "draw", lambda *_: None)
    monkeypatch.delattr(Experiment, "scores")
    study.main(arguments)
    assert capsys.readouterr().out == printed


@pytest.mark.parametrize("name", ["ridge", "damped-persistence"])
def test_the_later_split_scores_what_a_hindcast_scores(name):
    panel = study.synthetic_panel()
    cell = Experiment("synthetic_sea", panel, "later", updates=1, folds=1).run(name)
    forecaster, starts, leads = new_forecaster(name), scored_starts(panel), panel.axis.per_year
    forecaster.fit(panel.until(starts[0]), 0)
    forecast = forecaster.predict(panel, forecaster.summarise(panel, starts), starts, leads)
    targets = panel.axis.targets(starts, leads)
    error, reference = (
        np.nansum((guess - panel.values[targets]) ** 2, (0, 1, 2, 3), float)
        for guess in (forecast.mean, seasonal_mean(panel, starts[0], targets))
    )
    np.testing.assert_allclose(cell["skill"], 1 - error / reference, 1e-5)


def test_the_random_split_shares_targets_but_no_windows():
    panel = study.synthetic_panel()
    experiment = Experiment("synthetic_sea", panel, "random", updates=1, folds=1)
    starts, places = np.nonzero(np.isfinite(experiment.observed).any((1, 3, 4)))
    assert (subsets(panel) < 0).mean() == pytest.approx(0.4, abs=0.07)
    points = np.searchsorted(experiment.windows.points, places * len(panel.depth_m))
    tested = experiment.windows.inputs(experiment.starts[starts], points)
    training, validation = experiment.fold(0)
    parts = [{row.tobytes() for row in x} for x in (tested, training.inputs, validation.inputs)]
    assert len(set.union(*parts)) == sum(map(len, parts))
    first_leads = experiment.windows.z[experiment.starts[starts] + 1, points]
    assert np.isin(first_leads, training.targets).mean() > 0.8


def test_redo_drops_one_model_s_cells_alone(tmp_path):
    path = tmp_path / "cells.json"
    for name in ("ocean-mixer", "ocean-mixer-paper"):
        Cells(path).get(("sea", name), lambda: {"skill": np.float32(0.5)})
    Cells(path, redo=["ocean-mixer"]).get(("sea", "ocean-mixer"), lambda: {"skill": 1})
    kept = {name: cell["skill"] for name, cell in json.loads(path.read_text()).items()}
    assert kept == {"sea/ocean-mixer": 1, "sea/ocean-mixer-paper": 0.5}
