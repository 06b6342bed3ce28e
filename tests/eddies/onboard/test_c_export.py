"""`eddies export -o OUT.c`: which models it takes, and what it does to files."""

import os
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import clinecast
from benchmarks.eddies.onboard.buoys import STRICT, CBuoy, built_library, probabilities, raw_casts
from clinecast.core.errors import InputError
from clinecast.eddies.onboard.c_export import EXAMPLE_MISSION
from clinecast.eddies.warning.classifier import EddyModel, load_model
from clinecast.eddies.warning.threshold import LensThreshold
from clinecast.nets.model_file import ModelFile
from clinecast.simulate.drift import synthetic_drift

OF_0_1_0 = Path(__file__).parents[1] / "warning" / "tiny_eddy_model.safetensors"
CALIBRATION = {"calibration": np.float32([[1, 4, 2], [-1, -3, -2]])}
THRESHOLD = EddyModel("threshold", LensThreshold(arrays=CALIBRATION), 0.5, [])


@pytest.mark.parametrize("kind", ["tsmixer of 0.1.0", "threshold of 0.1.0", "threshold"])
def test_other_models_export_too(kind, tmp_path, need_programs):
    need_programs("gcc")
    model = OF_0_1_0 if "tsmixer" in kind else tmp_path / "threshold.model"
    about = {"model": "threshold", "settings": {}, "alarm_level": 0.5, "trained_on": []}
    old = ModelFile("eddies", about, CALIBRATION)
    (tmp_path / "threshold.model").write_bytes((old if "0.1.0" in kind else THRESHOLD).to_bytes())

    contents = clinecast.export_eddy_model(model, output=tmp_path / "buoy.c")
    assert contents == (tmp_path / "buoy.c").read_bytes()
    track, _ = synthetic_drift(seed=2, days=15, lens_every_km=30, unedited=True)
    buoy = CBuoy(built_library(tmp_path / "buoy.c", "-O0"), EXAMPLE_MISSION)
    expected = load_model(model).classifier.predict(track)
    np.testing.assert_allclose(probabilities(buoy.run(raw_casts(track))), expected, atol=1e-4)


def test_the_command_writes_three_files_and_needs_no_extra(cli, tmp_path):
    listing_imports = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = cli("eddies", "export", "-o", "new/itp.c", cwd=tmp_path, env=listing_imports)
    assert done.stdout == "Wrote new/itp.c, new/itp.h and new/itp_example.c.\n"
    assert {"numpy", "torch", "onnx"} & set(done.stderr.split()) == {"numpy"}
    assert len(list((tmp_path / "new").iterdir())) == 3


def test_names_and_a_models_text_stay_text(tmp_path, need_programs):
    need_programs("gcc")
    names = ["*/ #error out /*", "a\n#error out", "??/", "\\", "{{ slots }}", "é" * 5000]
    clinecast.export_eddy_model(
        replace(THRESHOLD, trained_on=names), output=tmp_path / "é {0} %s.c"
    )
    subprocess.run(["gcc", *STRICT, "-fsyntax-only", *tmp_path.glob("*.c")], check=True)
    for name in ('a".c', "a\n#error.c", "a??-.c", "a\\.c"):
        with pytest.raises(InputError, match="a name that C can include"):
            clinecast.export_eddy_model(THRESHOLD, output=tmp_path / name)


@pytest.mark.parametrize("name", ["buoy.h", "buoy_example.c"])
def test_it_replaces_its_own_files_and_no_others(name, tmp_path):
    for _ in range(2):
        clinecast.export_eddy_model(THRESHOLD, output=tmp_path / "buoy.c")
    (tmp_path / name).write_text("int mine;")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match="did not write"):
        clinecast.export_eddy_model(output=tmp_path / "buoy.c")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_full_disk_leaves_none_of_the_files(tmp_path, monkeypatch):
    write = Path.write_bytes

    def fill_up(path, contents):
        if path.name == "buoy_example.c":
            raise OSError("No space left on device")
        return write(path, contents)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(OSError, match="No space"):
        clinecast.export_eddy_model(THRESHOLD, output=tmp_path / "buoy.c")
    assert not list(tmp_path.iterdir())


def test_a_model_too_big_for_the_chip_says_its_size(tmp_path, caplog):
    model, rng = load_model(), np.random.default_rng(0)
    clinecast.export_eddy_model(model, output=tmp_path / "buoy.c")
    assert not caplog.text
    arrays, hidden = dict(model.classifier.arrays), 600
    width = len(arrays["input.bias"])
    wider = {"0.weight": (hidden, width), "0.bias": hidden, "3.weight": (width, hidden)}
    for name, shape in wider.items():
        arrays[f"layers.0.feature.{name}"] = rng.random(shape, np.float32)
    big = replace(model, classifier=replace(model.classifier, arrays=arrays))
    clinecast.export_eddy_model(big, output=tmp_path / "buoy.c")
    assert "kB of flash" in caplog.text

    arrays["layers.0.feature.0.weight"] = np.zeros((10**5, width), np.float32)
    with pytest.raises(InputError, match="found 13 MB"):
        clinecast.export_eddy_model(big, output=tmp_path / "buoy.c")
