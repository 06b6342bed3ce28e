"""Tells a Zarr store that is as clinecast left it from one that may hold a user's work.

Our attributes prove nothing, as xarray hands them on to every copy. A seal over all files does.
"""

import hashlib
import json
import re
import zlib
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any

from clinecast.write.conventions import TIME_UNITS

SEAL = "clinecast_checksum"
UNSEALED_RELEASE = "0.1.0"
_METADATA = "zarr.json"
_ARRAY_PART = re.compile(r"zarr\.json|c(/\d+)*")
_FINDER_FILE = ".DS_Store"
"""macOS leaves one in any folder that is looked at."""
_READ_BYTES = 1 << 20


def seal(store: Path) -> None:
    """Record in a finished store what it holds."""
    root = _root(store)
    root["attributes"][SEAL] = _checksum(store, root)
    (store / _METADATA).write_text(json.dumps(root, indent=2), encoding="utf-8")


def is_as_sealed(store: Path) -> bool:
    """Whether clinecast wrote `store`, and nothing in it has since been added or changed."""
    root = _root(store)
    return SEAL in root["attributes"] and root["attributes"][SEAL] == _checksum(store, root)


def seems_unsealed_result(store: Path) -> bool:
    """Whether `store` looks like a result of the release that had no seal, with nothing added.

    Values changed in place leave no trace, so such a store must still not be deleted.
    """
    root = _root(store)
    attrs = root["attributes"]
    if SEAL in attrs or attrs.get("clinecast_version") != UNSEALED_RELEASE:
        return False
    arrays = (root.get("consolidated_metadata") or {}).get("metadata", {})
    for name in _contents(store):
        array, _, part = name.partition("/")
        if array not in arrays or (part and not _ARRAY_PART.fullmatch(part)):
            return False
    described = [array.get("attributes", {}) for array in arrays.values()]
    # An array that a user adds has no long name, or that of the array that it was made from.
    long_names = {str(about["long_name"]) for about in described if "long_name" in about}
    # xarray spells these units in its own way when it writes a copy.
    time_units = {str(about.get("units")) for about in described if "calendar" in about}
    return len(long_names) == len(arrays) and time_units <= {TIME_UNITS["units"]}


def _root(store: Path) -> dict[str, Any]:
    """The store's own metadata; with no attributes if it has none that can be read."""
    try:
        root = json.loads((store / _METADATA).read_bytes())
        return root | {"attributes": dict(root["attributes"])}
    except (OSError, ValueError, KeyError, TypeError):
        return {"attributes": {}}


def _contents(store: Path) -> list[str]:
    names = (path.relative_to(store).as_posix() for path in store.rglob("*"))
    return sorted(name for name in names if name != _METADATA and not name.endswith(_FINDER_FILE))


def _checksum(store: Path, root: dict[str, Any]) -> str:
    attrs = {key: value for key, value in root["attributes"].items() if key != SEAL}
    names = _contents(store)
    changed_ns = tuple((store / name).lstat().st_ctime_ns for name in names)
    crcs = _crcs(store, tuple(names), changed_ns)
    text = json.dumps([root | {"attributes": attrs}, names, crcs], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


@lru_cache(maxsize=2)
def _crcs(store: Path, names: tuple[str, ...], _changed_ns: tuple[int, ...]) -> list[int | None]:
    """A command checks its output several times, but need read an unchanged store only once."""
    with ThreadPoolExecutor() as threads:
        return list(threads.map(_crc, (store / name for name in names)))


def _crc(path: Path) -> int | None:
    if path.is_symlink() or not path.is_file():
        return None
    crc = 0
    with path.open("rb") as file:
        while block := file.read(_READ_BYTES):
            crc = zlib.crc32(block, crc)
    return crc
