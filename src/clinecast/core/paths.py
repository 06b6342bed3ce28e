"""The one way from a name that the user gave to a path, for inputs and outputs alike."""

import errno
import os
from pathlib import Path

from clinecast.core.errors import InputError

_UNUSABLE = {
    errno.ELOOP: "symbolic links that go round in a loop",
    errno.ENAMETOOLONG: "a name too long for the file system",
}


def user_path(name: str | os.PathLike[str]) -> Path:
    """`name` with "~" expanded, as in Python no shell has done so. It need not exist."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - Path's version raises on "~$a.xlsx"
    if fault := _fault(path):
        raise InputError(f"{path}: expected a usable path, found {fault}. Check the path.")
    return path


def real_path(path: Path) -> Path:
    """`path` with its links followed. Unlike `Path.resolve`, it never raises on a loop."""
    return Path(os.path.realpath(path))


def unshared_error(folder: Path | None) -> InputError:
    """For a folder that some of a cluster's workers cannot see."""
    return InputError(
        f"{folder}: expected a folder that the cluster's workers share, found that some "
        "cannot see it. Put the input and the output on a shared file system."
    )


def _fault(path: Path) -> str | None:
    if "\0" in str(path):
        return "a null character"
    try:
        real_path(path).stat()
    except OSError as fault:
        if fault.errno in _UNUSABLE:
            return _UNUSABLE[fault.errno]
    if len(path.parts) > 1 and path.parts[0].startswith("~") and not Path(path.parts[0]).is_dir():
        return f"no home folder for {path.parts[0]}"
    return None
