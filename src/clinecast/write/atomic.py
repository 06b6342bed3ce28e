"""Makes a result appear under its name whole, or not at all."""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from clinecast.core.errors import InputError
from clinecast.core.paths import real_path, user_path
from clinecast.core.zarr_store import is_zarr
from clinecast.write.own_store import UNSEALED_RELEASE, is_as_sealed, seems_unsealed_result


def check_output(path: Path, inputs: Iterable[Path] = (), size_bytes: int = 0) -> None:
    """Refuse, before any work, an output that would lose a user's file or cannot be written."""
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
    _check_replaceable(path)
    nearest = next(folder for folder in target.parents if folder.exists())
    if not nearest.is_dir():
        raise InputError(f"{path}: expected {nearest} to be a folder, found a file.")
    free_bytes = shutil.disk_usage(nearest).free
    if size_bytes > free_bytes:
        raise InputError(
            f"{path}: the result needs {size_bytes / 1e9:.1f} GB, but the disk has "
            f"{free_bytes / 1e9:.1f} GB free. Write it elsewhere, or cut the input with `region`."
        )


@contextmanager
def atomic_output(path: Path) -> Iterator[Path]:
    """Give a scratch path to write a file or store to; it becomes `path` if the block succeeds."""
    check_output(path)
    target = real_path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".clinecast-", dir=target.parent) as folder:
        draft = Path(folder, target.name)
        yield draft
        # Hours may have passed since the first check.
        _check_replaceable(path)
        if target.exists():
            _keep_access(target, draft)
        # A folder cannot be renamed over another, so an earlier store steps aside first.
        must_keep = target.is_dir() and not is_as_sealed(target)
        earlier = _kept_name(target) if must_keep else Path(folder, f"{target.name}.earlier")
        try:
            if target.is_dir():
                target.rename(earlier)
            draft.replace(target)
        finally:
            if earlier.exists() and not target.exists():
                earlier.rename(target)
    if must_keep:
        logging.getLogger("clinecast").warning(
            f"The earlier {path.name} has no checksum to show that nobody changed it, so it is "
            f"kept as {earlier.name}. Delete that if you do not need it."
        )


def _check_replaceable(path: Path) -> None:
    """Refuse all but a free name, an ordinary file, or a store that is ours alone."""
    target, is_store_name = real_path(path), path.suffix.lower() == ".zarr"
    folder = real_path(path.parent)
    # Names such as /dev/stdout stand for a stream, even if that leads to an ordinary file.
    is_stream = folder in (Path("/dev"), Path("/dev/fd")) or folder.is_relative_to("/proc")
    if is_stream or (path.exists() and not path.is_file() and not path.is_dir()):
        found = "a device, pipe or socket"
    elif path.is_file() and is_store_name:
        found = "a file, which is no store that clinecast wrote"
    elif not path.is_dir():
        return
    elif not (is_store_name and is_zarr(target)):
        found = "a folder"
    elif is_as_sealed(target) or (
        seems_unsealed_result(target) and not _kept_name(target).exists()
    ):
        return
    else:
        found = "a Zarr store that clinecast did not write, or that was changed or added to since"
    raise InputError(
        f"{path}: expected a name for the result, found {found}. It is left as it is: choose "
        "another name."
    )


def _kept_name(store: Path) -> Path:
    return store.with_name(f"{store.name}.{UNSEALED_RELEASE}")


def _keep_access(earlier: Path, draft: Path) -> None:
    """Give `draft` the mode and owners of what it replaces; in a store, to each file and folder."""
    for part in [*draft.rglob("*"), draft]:
        like = earlier / "zarr.json" if earlier.is_dir() and part.is_file() else earlier
        was, now = like.stat(), part.stat()
        # Only root may give a file away, and only a member may give it to a group.
        if was.st_gid != now.st_gid:
            with suppress(OSError):
                os.chown(part, -1, was.st_gid)
        if was.st_mode != now.st_mode:
            shutil.copymode(like, part)
        if was.st_uid != now.st_uid:
            with suppress(OSError):
                os.chown(part, was.st_uid, -1)
