"""Turns what the user typed into a list of files and archive members."""

import bz2
import glob
import gzip
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from clinecast.core.errors import InputError
from clinecast.core.paths import real_path, user_path
from clinecast.core.zarr_store import ZARR_MARKERS, is_zarr
from clinecast.read.addresses import is_url, shown
from clinecast.read.text import Text, decoded

if TYPE_CHECKING:
    import pandas as pd

MOST_UNPACKED_BYTES = 2_000_000_000
"""Archives are unpacked in memory, never onto the disk."""
MOST_MEMBERS = 100_000

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_TAR_ENDINGS = (".tar", ".tgz", ".txz", ".tbz2", ".tar.gz", ".tar.xz", ".tar.bz2")
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
}
_MAGIC = {b"PK\x03\x04": ".zip", b"\x1f\x8b": ".gz", b"\xfd7zXZ": ".xz", b"BZh9": ".bz2"}
_ZIPPED_BOOKS = (".xlsx", ".xlsm", ".xlsb", ".ods")
_BROKEN = (OSError, EOFError, RuntimeError, ValueError, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class Source:
    """One file, Zarr store or archive member."""

    name: str
    path: Path
    """Absolute, as a Dask worker needs it; for a member, its archive."""
    named: bool = True
    """Whether the user gave this very file, and not a folder, glob or archive that holds it."""
    content: bytes | None = field(default=None, repr=False)
    address: str | None = field(default=None, repr=False)
    """Of an OPeNDAP data set, which is read where it lies and has no bytes of its own."""
    frame: "pd.DataFrame | None" = field(default=None, repr=False, compare=False)
    """A table that the user has already loaded, which has no bytes either."""

    @property
    def suffix(self) -> str:
        """The ending that tells the format, in lower case and after any compression."""
        name = PurePosixPath(self.name.lower())
        return (name.with_suffix("") if name.suffix in _DECOMPRESSORS else name).suffix

    def read(self, most_bytes: int | None = None) -> bytes:
        if self.content is not None:
            return self.content[:most_bytes]
        try:
            with self.path.open("rb") as file:
                return file.read(most_bytes)
        except OSError as fault:
            raise InputError(f"{self.name}: cannot be read: {fault.strerror}.") from fault

    def text(self, encoding: str | None = None) -> Text:
        """The content as text. `encoding` is the user's word for what is not Unicode."""
        return decoded(self.read(), encoding, self.name)


def as_texts(paths: Paths) -> list[str]:
    one = isinstance(paths, str | Mapping) or not isinstance(paths, Iterable)
    texts = []
    for path in [paths] if one else paths:  # type: ignore[union-attr]
        if not isinstance(path, str | os.PathLike):
            container = "" if one else f"{type(paths).__name__} of "
            raise TypeError(
                "expected paths, one xarray Dataset, or a DataFrame or a list of them; found "
                f"{container}{type(path).__name__}"
            )
        texts.append(os.fspath(path))
    return texts


def find_sources(paths: Paths) -> list[Source]:
    """Every file among `paths`: in folders at any depth, in globs, at URLs or in archives."""
    files: dict[Path, Source] = {}
    for text in as_texts(paths):
        if "://" in text:
            files[Path(text)] = _remote(text)
            continue
        path = user_path(text)
        exists = bool(text) and path.exists()
        matches = [path] if exists else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        found = [file for match in matches for file in _files_in(user_path(match))] if text else []
        if not found:
            problem = "an empty folder" if exists else "nothing by that name"
            raise InputError(f"{text}: expected data files, found {problem}. Check the path.")
        for file in found:
            files.setdefault(
                real_path(file), Source(str(file), file.absolute(), named=file == path)
            )
    if not files:
        raise InputError("expected at least one input, found none. Name a file or a folder.")
    budget = _UnpackingLimit()
    return [source for file in files.values() for source in _unpacked(file, budget)]


def _remote(url: str) -> Source:
    if not is_url(url):
        raise InputError(
            f"{shown(url)}: expected a file or an http(s) URL, found another kind of address. "
            "Download it first."
        )
    from clinecast.read.urls import locate

    found = locate(url)
    if isinstance(found, Path):
        return Source(shown(url), found)
    return Source(shown(url), Path(shown(found)), content=b"", address=found)


def _files_in(path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if path.exists() and not path.is_dir() and not path.is_file():
        raise InputError(
            f"{path}: expected a file, found a device or pipe, which can be read only once. "
            "Save the data to a file first."
        )
    if not path.is_dir() or is_zarr(path):
        yield path
        return
    above = (*above, real_path(path))
    for child in sorted(path.iterdir()):
        loops = child.is_symlink() and any(up.is_relative_to(real_path(child)) for up in above)
        if not _is_clutter(child.name) and not loops and (child.is_file() or child.is_dir()):
            yield from _files_in(child, above)


def _is_clutter(name: str) -> bool:
    """Hidden files, and those that macOS and Excel leave behind."""
    parts = [part for part in PurePosixPath(name).parts if part != ".."]
    return any(part.startswith((".", "~$", "__MACOSX")) for part in parts)


@dataclass
class _UnpackingLimit:
    members: int = 0
    size_bytes: int = 0

    def spend(self, archive: Source, members: int, size_bytes: int) -> None:
        self.members += members
        self.size_bytes += size_bytes
        if self.members > MOST_MEMBERS or self.size_bytes > MOST_UNPACKED_BYTES:
            raise InputError(
                f"{archive.name}: expected archives to hold at most {MOST_MEMBERS:,} files and "
                f"{MOST_UNPACKED_BYTES / 1e9:g} GB in all, found more. Unpack them yourself and "
                "give the folder."
            )


def _unpacked(file: Source, budget: _UnpackingLimit) -> list[Source]:
    if file.address:
        return [file]
    try:
        ending = _container_ending(file)
        if ending == ".tar":
            members = dict(_tar_members(file, budget))
        elif ending == ".zip":
            members = dict(_zip_members(file, budget))
        elif ending == ".xlsx":
            return [replace(file, name=file.name + ending)]
        elif decompress := _DECOMPRESSORS.get(ending):
            with decompress(file.path) as stream:
                # These formats do not state their size. Seeking measures it and keeps nothing.
                budget.spend(file, 1, stream.seek(MOST_UNPACKED_BYTES + 1))
                stream.seek(0)
                return [Source(file.name, file.path, file.named, stream.read())]
        else:
            return [file]
    except InputError:
        raise
    except (*_BROKEN, tarfile.TarError, zipfile.BadZipFile) as fault:
        raise InputError(
            f"{file.name}: expected a whole archive, found one that cannot be unpacked "
            f"({str(fault).splitlines()[0]}). Download it again."
        ) from fault
    if not members:
        raise InputError(f"{file.name}: expected data files, found an empty archive.")
    return [Source(f"{file.name}/{n}", file.path, False, members[n]) for n in sorted(members)]


def _container_ending(file: Source) -> str:
    """By name or, for a file that the user gave, by content: a URL's name often says nothing."""
    if file.path.name.lower().endswith(_TAR_ENDINGS):
        return ".tar"
    ending = file.path.suffix.lower()
    if ending in (".zip", *_DECOMPRESSORS):
        return ending
    if ending in _ZIPPED_BOOKS or not file.named or file.path.is_dir():
        return ""
    head = file.read(max(map(len, _MAGIC)))
    found = next((found for magic, found in _MAGIC.items() if head.startswith(magic)), "")
    if found == ".zip":
        with zipfile.ZipFile(file.path) as archive:
            return ".xlsx" if "xl/workbook.xml" in archive.namelist() else found
    return ".tar" if found and tarfile.is_tarfile(file.path) else found


def _refuse_zarr(archive: Source, members: Iterable[str]) -> None:
    if any(PurePosixPath(member).name in ZARR_MARKERS for member in members):
        raise InputError(
            f"{archive.name}: expected an archive of files, found a Zarr store inside. Unpack it, "
            "and give the store's folder."
        )


def _tar_members(file: Source, budget: _UnpackingLimit) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(file.path) as archive:
        for member in archive:
            _refuse_zarr(file, [member.name])
            budget.spend(file, 1, member.size)
            wanted = member.isfile() and not _is_clutter(member.name)
            if wanted and (stream := archive.extractfile(member)):
                yield member.name.removeprefix("./"), stream.read()


def _zip_members(file: Source, budget: _UnpackingLimit) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(file.path) as archive:
        members = archive.infolist()
        _refuse_zarr(file, archive.namelist())
        budget.spend(file, len(members), sum(member.file_size for member in members))
        for member in members:
            if not member.is_dir() and not _is_clutter(member.filename):
                yield member.filename, archive.read(member)
