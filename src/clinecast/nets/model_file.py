"""The model file: safetensors arrays plus a versioned JSON description. No pickle, no torch."""

import hashlib
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from clinecast.core.errors import InputError
from clinecast.core.version import __version__

FORMAT_VERSION = 2
_KEY = "clinecast"
_FIELDS_OF_FORMAT_1 = {"format_version": int, "written_by": str, "job": str, "description": dict}
_FIELDS = _FIELDS_OF_FORMAT_1 | {"checksum": str}
_DESCRIPTION_FIELDS = {
    "model": str,
    "settings": dict,
    "alarm_level": float,
    "trained_on": list[str],
}
"""Of the right type wherever they are present; bare weights have none of them."""
_DISK_BLOCK_BYTES = 4096
_MISFITS = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)


@dataclass(frozen=True)
class ModelFile:
    """Everything that a trained model needs in order to predict."""

    job: str
    """Either "forecast" or "eddies"."""
    description: dict[str, Any]
    arrays: dict[str, np.ndarray]

    def to_bytes(self) -> bytes:
        """The file's contents."""
        for name, array in self.arrays.items():
            if not np.isfinite(array).all():
                raise ValueError(f"model array {name!r} is not finite, so it is not saved")
        header = {
            "format_version": FORMAT_VERSION,
            "written_by": __version__,
            "job": self.job,
            # As it will be read back, where every key is text.
            "description": json.loads(json.dumps(self.description)),
        }
        arrays = {name: np.asarray(array, order="C") for name, array in self.arrays.items()}
        header["checksum"] = _checksum(header, arrays)
        return save(arrays, metadata={_KEY: json.dumps(header, sort_keys=True)})


def load_model_file(path: Path, job: str) -> ModelFile:
    """Open a model file, and check that it is whole and was trained for `job`."""
    try:
        if not path.is_file():
            raise ValueError("there is no such file")
        with safe_open(path, framework="numpy") as file:
            header = json.loads((file.metadata() or {})[_KEY])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 - no dict
        version = header["format_version"]
        check_types(header, {"format_version": int})
        if version <= FORMAT_VERSION:
            _check_header(header)
    except (OSError, SafetensorError, *_MISFITS) as fault:
        raise InputError(
            f"{path}: expected a clinecast model file, but could not read one ({fault}). "
            "Give a model that clinecast trained and saved."
        ) from fault
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path}: expected model format {FORMAT_VERSION} or older, found {version}. "
            "Upgrade clinecast to open it."
        )
    if damage := _damage(path, header, arrays):
        raise InputError(
            f"{path}: expected a whole model file, found a damaged one: {damage}. "
            "Copy it again, or train it again."
        )
    if header["job"] != job:
        raise InputError(
            f"{path}: expected a model for {job}, found one for {header['job']}. Give another file."
        )
    return ModelFile(job, header["description"], arrays)


@contextmanager
def building_model(path: Path) -> Iterator[None]:
    """Around making a model of a file's contents, where any failure is the file's fault."""
    try:
        yield
    except InputError as refusal:
        raise InputError(f"{path}: {refusal.cause}", refusal.remedy, refusal.choices) from refusal
    except _MISFITS as fault:
        raise InputError(
            f"{path}: expected a model that clinecast trained, found one that this version "
            f"cannot use ({fault!r}). Train it again."
        ) from fault


def check_types(fields: dict[str, Any], kinds: dict[str, Any]) -> None:
    """Raise TypeError if any of `fields` is not of the type that `kinds` gives for its name."""
    for name, kind in kinds.items():
        if name in fields and not _is_of_type(fields[name], kind):
            raise TypeError(f"its {name} is {fields[name]!r:.60}")


def _is_of_type(value: Any, kind: Any) -> bool:
    """Whether a value read from JSON suits an annotation such as `list[float]` or `int | None`."""
    if get_origin(kind) is UnionType:
        return any(_is_of_type(value, one) for one in get_args(kind))
    if get_origin(kind) is list:
        return type(value) is list and all(_is_of_type(one, *get_args(kind)) for one in value)
    if kind is float:
        return type(value) in (int, float) and not math.isnan(value)
    return type(value) is kind


def _check_header(header: dict[str, Any]) -> None:
    # Exactly these, so that a file which has lost its checksum cannot pass for one of format 1.
    fields = _FIELDS_OF_FORMAT_1 if header["format_version"] == 1 else _FIELDS
    if header.keys() != fields.keys():
        raise ValueError(f"its header has {', '.join(header)}, not {', '.join(sorted(fields))}")
    check_types(header, fields)
    check_types(header["description"], _DESCRIPTION_FIELDS)


def _checksum(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> str:
    """Of the header but for this checksum, and of each array's name, type, shape and values."""
    covered = {key: value for key, value in header.items() if key != "checksum"}
    digest = hashlib.sha256(json.dumps(covered, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        stored = array.astype(array.dtype.newbyteorder("<"), copy=False)
        digest.update(json.dumps([name, stored.dtype.str, stored.shape]).encode())
        digest.update(stored.tobytes())
    return digest.hexdigest()


def _damage(path: Path, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> str | None:
    if "checksum" in header:
        return None if header["checksum"] == _checksum(header, arrays) else "its checksum differs"
    # Format 1 has no checksum, so only what no training gives can tell.
    if not all(np.isfinite(array).all() for array in arrays.values()):
        return "some of its numbers are not finite"
    array_bytes = sum(array.nbytes for array in arrays.values())
    # An untrained layer is a few per cent of a network; unused inputs, a fifth of a small ridge.
    too_many_zeros = min(array_bytes // 3, max(array_bytes // 8, _DISK_BLOCK_BYTES))
    if too_many_zeros and bytes(too_many_zeros) in path.read_bytes()[-array_bytes:]:
        return "a long stretch of it is all zeros"
    return None
