"""Makes a result appear under its name whole, or not at all."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from clinecast.errors import InputError
from clinecast.paths import real_path, user_path
from clinecast.zarr_store import is_zarr


def check_output(path: Path, inputs: Iterable[Path] = (), size_bytes: int = 0) -> None:
    """Refuse, before any work, an output that would replace an input or cannot be written."""
    target = real_path(user_path(path))
    for source in inputs:
        source = real_path(source)
        inside_store = is_zarr(source) and target.is_relative_to(source)
        same_file = target.exists() and source.exists() and target.samefile(source)
        if same_file or inside_store or source.is_relative_to(target):
            raise InputError(
                f"{path}: expected a name for the result, found the input {source.name}. "
                "Choose another name."
            )
    if target.is_dir() and not (path.suffix.lower() == ".zarr" and is_zarr(target)):
        raise InputError(f"{path}: expected a name for the result, found a folder. Add a name.")
    nearest = next(folder for folder in target.parents if folder.exists())
    if not nearest.is_dir():
        raise InputError(f"{path}: expected {nearest} to be a folder, found a file.")
    free_bytes = shutil.disk_usage(nearest).free
    if size_bytes > free_bytes:
        raise InputError(
            f"{path}: the result needs {size_bytes / 1e9:.1f} GB, but the disk has "
            f"{free_bytes / 1e9:.1f} GB free. Write it elsewhere, or cut the input with --region."
        )


@contextmanager
def atomic_output(path: Path) -> Iterator[Path]:
    """Give a scratch path to write a file or store to; it becomes `path` if the block succeeds."""
    check_output(path)
    path = real_path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".clinecast-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        yield draft
        # A folder cannot be renamed over another, so an earlier store steps aside first.
        earlier = Path(folder, f"{path.name}.earlier")
        try:
            if path.is_dir() or (draft.is_dir() and path.exists()):
                path.rename(earlier)
            draft.replace(path)
        finally:
            if earlier.exists() and not path.exists():
                earlier.rename(path)
