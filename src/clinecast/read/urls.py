"""Brings what a URL names within reach: a file into the cache, or an OPeNDAP data set's address.

This uses requests itself, as pooch never asks whether a cached file has changed.
"""

import hashlib
import json
import logging
import re
import shutil
import tempfile
import time
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

import requests
from platformdirs import user_cache_path

from clinecast.core.dates import DAY_S, HOUR_S
from clinecast.core.errors import InputError
from clinecast.core.progress import watched
from clinecast.read.addresses import MOST_DOWNLOAD_BYTES, shown

CONNECT_TIMEOUT_S = 15
SILENCE_TIMEOUT_S = 180
"""An ERDDAP server may work this long on a query before it answers."""
LONGEST_DOWNLOAD_S = 4 * HOUR_S
FRESH_FOR_S = HOUR_S
"""A copy is used for this long without asking, if its server cannot say whether it has changed."""
KEPT_FOR_S = 30 * DAY_S
_CHUNK_BYTES = 2**18
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_RECEIPT = ".receipt.json"


def locate(url: str) -> Path | str:
    """The cached copy of the file at `url`, or the address of the OPeNDAP data set that it is."""
    try:
        return _cached_copy(url)
    except _NoFile as fault:
        if address := _opendap_address(url):
            return address
        raise InputError(f"{shown(url)}: expected a data file, found {fault}.") from None
    except requests.RequestException as fault:
        raise InputError(f"{shown(url)}: expected a data file, found {_cause(fault)}.") from None


class _NoFile(Exception):
    """The server answered, but with an error or a web page."""


def _cached_copy(url: str) -> Path:
    cache = user_cache_path("clinecast")
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = cache / hashlib.sha256(url.encode()).hexdigest()[:32]
    name = re.sub(r"[^\w.-]", "_", PurePosixPath(unquote(urlsplit(url).path)).name).strip(".")
    path, receipt = folder / (name[-100:] or "download"), folder / _RECEIPT
    is_cached = path.is_file() and receipt.is_file()
    conditions = json.loads(receipt.read_text()) if is_cached else {}
    if is_cached and not conditions and (age_s := time.time() - path.stat().st_mtime) < FRESH_FOR_S:
        note = f"Used the copy of {shown(url)} that was downloaded {age_s / 60:.0f} min ago: {path}"
        logging.getLogger("clinecast").warning(note)
        return path

    with _get(url, conditions) as response:
        if response.status_code == HTTPStatus.NOT_MODIFIED and is_cached:
            folder.touch()
            return path
        _check_is_file(response)
        _forget_unused(cache)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            draft = Path(scratch, path.name)
            _save(response, draft, shown(url))
            headers = response.headers
            conditions = {
                ask: headers[told] for told, ask in _VALIDATORS.items() if told in headers
            }
            draft.with_name(_RECEIPT).write_text(json.dumps(conditions))
            folder.mkdir(exist_ok=True)
            draft.replace(path)
            draft.with_name(_RECEIPT).replace(receipt)
    return path


def _get(url: str, headers: dict[str, str]) -> requests.Response:
    timeouts_s = CONNECT_TIMEOUT_S, SILENCE_TIMEOUT_S
    return requests.get(url, headers=headers, stream=True, timeout=timeouts_s)


def _check_is_file(response: requests.Response) -> None:
    if response.status_code != HTTPStatus.OK:
        # ERDDAP and THREDDS say in the body what is wrong with a query.
        said = re.search(r'message ?= ?"(.{1,300})"', _opening(response))
        reason = said[1] if said else response.reason
        raise _NoFile(f"the server's error {response.status_code} ({reason}). Check the URL")
    if response.headers.get("Content-Type", "").startswith("text/html"):
        raise _NoFile(
            "a web page, such as a form or a login. Give the link of the file itself: for ERDDAP, "
            "one with .nc or .csv before the question mark"
        )


def _opening(response: requests.Response) -> str:
    return next(response.iter_content(4096), b"").decode(errors="replace")


def _save(response: requests.Response, path: Path, name: str) -> None:
    stated = response.headers.get("Content-Length", "")
    stated_bytes = int(stated) if stated.isdecimal() else 0
    deadline = time.monotonic() + LONGEST_DOWNLOAD_S

    def check(size_bytes: int) -> None:
        if size_bytes > MOST_DOWNLOAD_BYTES or time.monotonic() > deadline:
            raise InputError(
                f"{name}: expected a download of at most {MOST_DOWNLOAD_BYTES / 1e9:g} GB and "
                f"{LONGEST_DOWNLOAD_S / HOUR_S:g} hours, found more. Ask for less, or download it "
                "yourself and give the file."
            )

    check(stated_bytes)
    chunks = response.iter_content(_CHUNK_BYTES)
    with path.open("wb") as file:
        for chunk in watched(chunks, "Downloading", total=-(-stated_bytes // _CHUNK_BYTES) or None):
            check(file.tell() + len(chunk))
            file.write(chunk)


def _forget_unused(cache: Path) -> None:
    for folder in cache.iterdir():
        if (folder / _RECEIPT).is_file() and time.time() - folder.stat().st_mtime > KEPT_FOR_S:
            shutil.rmtree(folder, ignore_errors=True)


def _opendap_address(url: str) -> str | None:
    """An OPeNDAP server describes each data set at its address with .dds added."""
    parts = urlsplit(url)
    parts = parts._replace(path=parts.path.removesuffix(".html"))
    try:
        with _get(parts._replace(path=f"{parts.path}.dds").geturl(), {}) as response:
            described = response.ok and _opening(response).lstrip().startswith("Dataset")
    except requests.RequestException:
        return None
    if not described:
        return None
    import netCDF4

    netCDF4.rc_set("HTTP.CONNECTTIMEOUT", str(CONNECT_TIMEOUT_S))
    netCDF4.rc_set("HTTP.TIMEOUT", str(SILENCE_TIMEOUT_S))
    return parts.geturl()


def _cause(fault: requests.RequestException) -> str:
    """In our own words, as the library's repeat the URL with any password in it."""
    if isinstance(fault, requests.exceptions.ChunkedEncodingError):
        return "that the download was cut short. Try again"
    if isinstance(fault, requests.Timeout) or "timed out" in str(fault):
        return "that the server did not answer in time. Try again, or ask for less"
    if isinstance(fault, requests.exceptions.SSLError):
        return "a server whose certificate cannot be trusted. Check the URL"
    if isinstance(fault, requests.ConnectionError):
        return "no server there. Check the URL and the network"
    return f"a URL that cannot be followed ({type(fault).__name__}). Check it"
