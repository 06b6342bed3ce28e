from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

import clinecast
from clinecast.core.track import days_since_1970, make_track
from clinecast.eddies.catalogue.crossings import Buoy
from clinecast.eddies.catalogue.isopycnals import on_whole_dbar
from clinecast.eddies.warning.cast_choice import HISTORY_DAYS
from clinecast.eddies.warning.cast_features import FEATURES
from clinecast.eddies.warning.classifier import fit_model, load_model
from clinecast.eddies.warning.targets import INSIDE, label_casts
from clinecast.nets.model_file import load_model_file
from clinecast.simulate.drift import synthetic_drift

MODEL = load_model()
TRACK, TRUTH = synthetic_drift(seed=0, days=70, hours_apart=6, lens_every_km=50, unedited=True)
SAID = MODEL.classifier.predict(TRACK)


@given(st.integers(1, TRACK.sizes["profile"] - 1))
def test_no_answer_depends_on_a_later_cast(cut):
    spoilt = TRACK.copy(deep=True)
    spoilt.salinity[cut:] -= 3
    spoilt.lat[cut:] = 60
    np.testing.assert_array_equal(MODEL.classifier.predict(spoilt)[:cut], SAID[:cut])


@pytest.mark.parametrize("hours", [1, 12, 48])
def test_an_unseen_shape_is_recognised_at_any_spacing(hours):
    said, truth = [], []
    for seed in range(2 if hours == 1 else 8):
        track, crossings = synthetic_drift(
            seed=seed, days=100, hours_apart=hours, lens_every_km=50, shape="rankine"
        )
        said.append(MODEL.classifier.predict(track)[:, INSIDE])
        labels = label_casts(days_since_1970(track.time), crossings.query("thickening >= 18"))
        truth.append(labels[:, INSIDE])
    said, truth = np.concatenate(said), np.concatenate(truth)
    assert average_precision_score(truth, said) > max(0.45, 3 * truth.mean())


def test_a_spike_raises_no_alarm():
    track, _ = synthetic_drift(seed=3, days=30, lenses=[])
    track.salinity[40, 45] -= 3
    track.salinity[40, 30] += 3
    assert not MODEL.alarm(MODEL.classifier.predict(track)).any()


@pytest.fixture(scope="module")
def exported():
    contents = clinecast.export_eddy_model()
    assert len(contents) <= 300_000
    assert b"site-packages" not in contents
    return onnxruntime.InferenceSession(contents)


def run_exported(session, track):
    days = days_since_1970(track.time)
    raw = {"days": days, "longitude": track.lon.values, "latitude": track.lat.values}
    raw |= {name: on_whole_dbar(track, name) for name in ("temperature", "salinity")}
    firsts = np.searchsorted(days, days - HISTORY_DAYS)
    feeds = ({k: v[first : last + 1] for k, v in raw.items()} for last, first in enumerate(firsts))
    return np.array([np.concatenate(session.run(None, feed)) for feed in feeds])


def test_the_export_needs_only_raw_recent_casts(exported):
    track = TRACK.copy(deep=True)
    track.salinity[:3] = track.salinity[100:140] = track.lon[200:205] = np.nan
    said, answers = MODEL.classifier.predict(track), run_exported(exported, track)
    np.testing.assert_allclose(answers[:, :3], said, atol=1e-4)
    np.testing.assert_array_equal(answers[:, 3], MODEL.alarm(said))
    assert answers[:, 3].any()


def test_the_export_on_unedited_real_casts(exported, real_data):
    path = real_data / "itp/itp110.tar.xz"
    answers = run_exported(exported, clinecast.open_track(path, screen=False))
    table = clinecast.warn_eddies(path)
    np.testing.assert_allclose(answers[:, :3], table[["p_near", "p_inside", "p_soon"]], atol=1e-4)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("threshold", {}),
        (
            "tsmixer-paper",
            {"epochs": 2, "sizes": {"width": 8, "feature_hidden": 8, "time_hidden": 4}},
        ),
    ],
)
def test_other_classifiers_are_causal_and_survive_their_file(name, settings, tmp_path):
    model = fit_model(name, [Buoy("a", TRACK, TRUTH)], **settings)
    (tmp_path / "model").write_bytes(model.to_bytes())
    early = load_model(tmp_path / "model").classifier.predict(TRACK.isel(profile=slice(90)))
    np.testing.assert_allclose(early, model.classifier.predict(TRACK)[:90], atol=1e-5)
    assert early.std(0).min() > 0


def saved_with_features(model, features, path):
    classifier = replace(model.classifier, features=features)
    path.write_bytes(replace(model, classifier=classifier).to_bytes())
    return path


def test_a_model_file_gets_the_features_that_it_lists(tmp_path):
    first, second, *others = MODEL.classifier.features
    weight = MODEL.classifier.arrays["input.weight"]
    arrays = MODEL.classifier.arrays | {"input.weight": weight[:, np.r_[1, 0, 2 : weight.shape[1]]]}
    swapped = replace(MODEL, classifier=replace(MODEL.classifier, arrays=arrays))
    file = saved_with_features(swapped, [second, first, *others], tmp_path / "m")
    np.testing.assert_allclose(load_model(file).classifier.predict(TRACK), SAID, atol=1e-5)


def test_a_feature_of_a_later_version_asks_for_an_upgrade(tmp_path):
    file = saved_with_features(MODEL, ["thickening", "spiciness"], tmp_path / "m")
    with pytest.raises(clinecast.InputError, match=r"found spiciness\. Upgrade"):
        load_model(file)


@pytest.mark.parametrize("name", ["tsmixer", "tsmixer-paper"])
def test_training_keeps_to_the_device_that_is_asked_for(name, monkeypatch):
    class TriedError(Exception):
        pass

    def first_batch(net, batch_loss, *_):
        assert {weight.device.type for weight in net.parameters()} == {"meta"}
        raise TriedError(batch_loss(torch.arange(4)).device.type)

    monkeypatch.setattr("clinecast.eddies.warning.cross_entropy.train_network", first_batch)
    monkeypatch.setattr("clinecast.api.eddies.check_device", lambda device: None)
    with pytest.raises(TriedError, match="meta"):
        clinecast.train_eddy_model(TRACK, labels=TRUTH, model=name, device="meta")


def test_a_model_file_of_the_first_release_keeps_its_answer(monkeypatch):
    file = Path(__file__).with_name("tiny_eddy_model.safetensors")
    assert "features" not in load_model_file(file, "eddies").description["settings"]
    # Whatever features are added, it goes on reading those that it was trained on.
    monkeypatch.setitem(FEATURES, "spiciness", FEATURES["cast_age"])
    model = load_model(file)
    cast, dbar = np.arange(40)[:, None], np.arange(10.0, 300, 2)
    x = (dbar - 120) / 40
    origin = dbar - 25 * x * np.exp(-(x**2) / 2) * np.exp(-(((cast - 39) / 3) ** 2))
    track = make_track(
        time=np.datetime64("2020-01-01", "h") + 12 * cast[:, 0],
        lon_deg=np.zeros(40),
        lat_deg=80 + cast[:, 0] / 30,
        pressure_dbar=dbar,
        values={"temperature": origin / 200 - 1.5, "salinity": 30 + 5 * np.tanh(origin / 150)},
    )
    expected = [[0.70395, 0.35315, 0.21289], [0.66045, 0.51167, 0.59995]]
    np.testing.assert_allclose(model.classifier.predict(track)[[20, 39]], expected, atol=1e-4)
