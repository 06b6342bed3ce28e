"""Tells a Zarr store from an ordinary folder, for readers and writers alike."""

from pathlib import Path

ZARR_MARKERS = ("zarr.json", ".zgroup")


def is_zarr(path: Path) -> bool:
    return any((path / marker).is_file() for marker in ZARR_MARKERS)
