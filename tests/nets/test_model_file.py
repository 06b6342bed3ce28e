import json
import os
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from clinecast import InputError
from clinecast.eddies.warning.classifier import load_model
from clinecast.forecast.models.trained import TrainedModel
from clinecast.nets import model_file
from clinecast.nets.model_file import ModelFile, load_model_file

MODEL = ModelFile("forecast", {"seed": 3}, {"weights": np.arange(6.0).reshape(2, 3).T})


def test_round_trip(tmp_path):
    (tmp_path / "m").write_bytes(MODEL.to_bytes())
    loaded = load_model_file(tmp_path / "m", "forecast")
    assert loaded.description == {"seed": 3}
    assert loaded.arrays["weights"].tolist() == [[0, 3], [1, 4], [2, 5]]


def test_a_model_with_nan_is_never_saved():
    with pytest.raises(ValueError, match="not finite"):
        ModelFile("forecast", {}, {"weights": np.array([np.nan])}).to_bytes()


@pytest.mark.parametrize("content", [b"", b"not a model", MODEL.to_bytes()[:-8]])
def test_broken_files_are_refused_by_name(tmp_path, content):
    (tmp_path / "broken").write_bytes(content)
    with pytest.raises(InputError, match="broken: expected a clinecast model file"):
        load_model_file(tmp_path / "broken", "forecast")


def test_the_other_jobs_model_is_refused(tmp_path):
    (tmp_path / "m").write_bytes(MODEL.to_bytes())
    with pytest.raises(InputError, match="found one for forecast"):
        load_model_file(tmp_path / "m", "eddies")


def test_a_later_format_asks_for_an_upgrade(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(model_file, "FORMAT_VERSION", model_file.FORMAT_VERSION + 1)
        (tmp_path / "m").write_bytes(MODEL.to_bytes())
    with pytest.raises(InputError, match="Upgrade clinecast"):
        load_model_file(tmp_path / "m", "forecast")


TESTS = Path(__file__).parents[1]
RIDGE = TESTS / "forecast" / "stored" / "ridge.model"
EDDY = TESTS / "eddies" / "warning" / "tiny_eddy_model.safetensors"
RELEASED = [(path, "forecast") for path in sorted(RIDGE.parent.glob("*.model"))]
RELEASED.append((EDDY, "eddies"))


def header_of(path):
    with safe_open(path, framework="numpy") as file:
        return json.loads(file.metadata()["clinecast"])


def with_header(source, header, path):
    save_file(load_file(source), path, metadata={"clinecast": json.dumps(header)})
    return path


def test_no_flipped_bit_passes(tmp_path):
    whole = MODEL.to_bytes()
    for place in range(len(whole)):
        for bit in (1, 2):
            damaged = bytearray(whole)
            damaged[place] ^= bit
            (tmp_path / "m").write_bytes(damaged)
            with pytest.raises(InputError):
                load_model_file(tmp_path / "m", "forecast")


@pytest.mark.parametrize(
    "instead", [{}, {"checksum": None}, {"checksum": ""}, {"format_version": 1, "checksun": "0"}]
)
def test_a_file_that_lost_its_checksum_is_refused(instead, tmp_path):
    (tmp_path / "m").write_bytes(MODEL.to_bytes())
    header = header_of(tmp_path / "m")
    del header["checksum"]
    with pytest.raises(InputError):
        load_model_file(with_header(tmp_path / "m", header | instead, tmp_path / "n"), "forecast")


@pytest.mark.parametrize(("path", "job"), RELEASED)
@pytest.mark.parametrize("fill", [b"\0", b"\xff"])
def test_a_released_file_opens_but_not_with_half_of_it_wiped(path, job, fill, tmp_path):
    assert "checksum" not in header_of(path)
    assert load_model_file(path, job).arrays.keys() == load_file(path).keys()
    whole = path.read_bytes()
    half = len(whole) // 2
    for start in (0, half // 2, half):
        (tmp_path / "m").write_bytes(whole[:start] + fill * half + whole[start + half :])
        with pytest.raises(InputError):
            load_model_file(tmp_path / "m", job)


def malformed(value):
    """`value` as each other type, then with each of its fields missing or malformed in turn."""
    others = ["text", [[]], {"a": 1}, True]
    yield from (other for other in others if type(other) is not type(value))
    if isinstance(value, dict):
        for key in value:
            yield {name: field for name, field in value.items() if name != key}
            if key != "settings":
                yield from (value | {key: other} for other in malformed(value[key]))


@pytest.mark.parametrize(("path", "load"), [(RIDGE, TrainedModel.from_file), (EDDY, load_model)])
def test_a_malformed_header_is_bad_input(path, load, tmp_path):
    for header in malformed(header_of(path)):
        with pytest.raises(InputError, match="odd: expected"):
            load(with_header(path, header, tmp_path / "odd"))


def test_a_pipe_or_folder_is_no_model_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe"):
        with pytest.raises(InputError, match="no such file"):
            load_model_file(path, "eddies")
