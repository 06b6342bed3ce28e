"""Records in a result how it was made."""

import json
from datetime import UTC, datetime
from typing import Any

import xarray as xr

from clinecast.core.record import notes, with_note
from clinecast.core.version import __version__

_INHERITED = ("synthetic", "input_files", "platform", "license", "acknowledgement", "citation")


def stamp(result: xr.Dataset, source: xr.Dataset, command: str, **options: Any) -> xr.Dataset:
    """`result` with the version, the command, its options and the inputs behind `source`."""
    used = source.encoding.get("reading", {}) | {k: v for k, v in options.items() if v is not None}
    made = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} clinecast {__version__} {command}"
    earlier = str(source.attrs.get("history", "")).splitlines()[-20:]
    attrs = {
        **{key: source.attrs[key] for key in _INHERITED if key in source.attrs},
        "title": source.attrs.get("title") or f"clinecast {command}",
        **({"model": str(used["model"])} if "model" in used else {}),
        **result.attrs,
        "history": "\n".join([*earlier, made]),
        "clinecast_version": __version__,
        "clinecast_command": command,
        "clinecast_options": json.dumps(used, default=str),
    }
    return with_note(result.assign_attrs(attrs), *notes(source))
