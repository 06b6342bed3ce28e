"""The buoy's step as C99: a source file, its header, and an example that uses them."""

import logging
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np

from clinecast.core.errors import InputError
from clinecast.core.track import DEEPEST_DBAR
from clinecast.core.version import __version__
from clinecast.eddies.catalogue.isopycnals import COLUMNS
from clinecast.eddies.onboard.cast_history import EMPTY_SLOT, SLOTS
from clinecast.eddies.onboard.ledger import Health, first_ledger, lost_ledger
from clinecast.eddies.onboard.mission_rules import mission_rules
from clinecast.eddies.onboard.step import EMPTY_CAST, Update, step
from clinecast.eddies.sampling.mission import DEFAULT_RESOLVE, WAKE_METRES
from clinecast.eddies.sampling.mission_plan import Plan
from clinecast.eddies.sampling.orders import Mode, Reason
from clinecast.eddies.warning.classifier import EddyModel
from clinecast.eddies.warning.model_choice import answer_of
from clinecast.nets.to_c.functions import stack
from clinecast.nets.to_c.program import CSource, c_source
from clinecast.nets.to_c.structs import (
    comment,
    is_struct,
    leaves,
    struct_dtype,
    traced_argument,
    typedef,
)
from clinecast.write.atomic import atomic_output

FLASH_BYTES, RAM_BYTES = 256 * 1024, 128 * 1024
_CODE_BYTES, _STACK_BYTES = 60 * 1024, 6 * 1024
"""Allowances for a Cortex-M4, with libm, a little above what the shipped model takes."""
_MOST_WEIGHT_BYTES = 4_000_000
"""Twice the flash of the largest such chips."""

EXAMPLE_MISSION = Plan(
    per_day=np.float64(1600),
    metre_cost=np.float64(1),
    wake_cost=np.float64(WAKE_METRES),
    mission_days=np.float64(730),
    top_dbar=np.float64(10),
    bottom_dbar=np.float64(760),
    shortest_hours=np.float64(1),
    longest_hours=np.float64(36),
    delay_hours=np.float64(0),
    resolve=np.float64(DEFAULT_RESOLVE),
)
"""As much energy as two full casts a day of an ITP, for two years."""
LEDGER = first_ledger(EXAMPLE_MISSION)
_UPDATE = Update(LEDGER, EMPTY_SLOT, np.int64(0))
STATE = np.dtype(
    [
        ("begun_on", "u4"),
        ("ledgers", [("ledger", struct_dtype(LEDGER)), ("checksum", "u4")], 2),
        ("history", struct_dtype(EMPTY_SLOT), SLOTS),
        ("checksums", "u4", SLOTS),
    ],
    align=True,
)
"""The bytes of `clinecast_state`."""

_BANNER = "/* Written by clinecast"
_UNFIT_FOR_INCLUDE = re.compile(r"""["'\\?]""")

_log = logging.getLogger("clinecast")


class CFiles(NamedTuple):
    """Something for each of the export's files."""

    source: Any
    header: Any
    example: Any


def is_c(output: Path) -> bool:
    """Whether this name asks for C."""
    return output.suffix.lower() == ".c"


def c_paths(source: Path) -> CFiles:
    """Where the files go. Those beside `source` were not named, so may replace only our own."""
    if _UNFIT_FOR_INCLUDE.search(source.name) or not source.name.isprintable():
        raise InputError(
            f"{source.name!r}: expected a name that C can include, found a quote, a backslash, a "
            "question mark or a control character in it. Choose another name."
        )
    paths = CFiles(source, source.with_suffix(".h"), source.with_name(f"{source.stem}_example.c"))
    for path in (paths.header, paths.example):
        if path.is_file() and not path.read_bytes().startswith(_BANNER.encode()):
            raise InputError(
                f"{path}: expected a name for part of the export, found a file that clinecast did "
                "not write. It is left as it is: move it, or choose another name."
            )
    return paths


def write_c(model: EddyModel, paths: CFiles) -> bytes:
    """Write all the files or none, and return the source's contents."""
    texts = c_texts(model, paths.header.name)
    with ExitStack() as drafts:
        for path, text in zip(paths, texts, strict=True):
            drafts.enter_context(atomic_output(path)).write_bytes(text.encode())
    return texts.source.encode()


def c_texts(model: EddyModel, header_name: str) -> CFiles:
    """The contents of the files."""
    _check_model(model)
    public, private = _structs(EXAMPLE_MISSION, LEDGER, EMPTY_SLOT), _structs(EMPTY_CAST, _UPDATE)
    names = {kind: _c_name(kind) for kind in public | private}
    declared = {kind: typedef(example, names) for kind, example in (public | private).items()}
    code = _traced_code(model)
    _note_size(code)
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("clinecast.eddies.onboard"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    parts = {
        "banner": f"{_BANNER} {__version__}. Exporting again replaces this file. */",
        "about_model": comment(
            f"Model: {model.name}, trained on {', '.join(map(str, model.trained_on))}."
        ),
        "header_name": header_name,
        "public_structs": [declared[kind] for kind in public],
        "private_structs": [declared[kind] for kind in private if kind not in public],
        "enums": {"MODE": Mode, "REASON": Reason, "HEALTH": Health},
        "layout": zlib.crc32(str(STATE.descr).encode()),
        "slots": SLOTS,
        "columns": COLUMNS,
        "deepest_dbar": DEEPEST_DBAR,
        "rules": list(mission_rules(EXAMPLE_MISSION)),
        "mission": EXAMPLE_MISSION._asdict(),
        "traced_code": code.text,
    }
    files = CFiles("buoy.c.jinja", "buoy.h.jinja", "example.c.jinja")
    return CFiles(*(templates.get_template(name).render(parts) for name in files))


def _check_model(model: EddyModel) -> None:
    answer_of(model)
    weight_bytes = sum(array.nbytes for array in model.classifier.arrays.values())
    if weight_bytes > _MOST_WEIGHT_BYTES:
        raise InputError(
            f"`model`: expected at most {_MOST_WEIGHT_BYTES / 1e6:.0f} MB of weights for a "
            f"microcontroller, found {weight_bytes / 1e6:,.0f} MB. Train one with a smaller `size`."
        )


def _traced_code(model: EddyModel) -> CSource:
    plan = traced_argument(EXAMPLE_MISSION, "(*mission)")
    update = step(
        model,
        plan,
        traced_argument(LEDGER, "(*ledger)"),
        traced_argument(EMPTY_SLOT, "history[{}]", SLOTS),
        traced_argument(EMPTY_CAST, "(*cast)"),
        traced_argument(np.True_, "is_whole"),
    )
    of_step = (
        "const clinecast_ledger *ledger,\n    const clinecast_slot *history, "
        "const clinecast_binned_cast *cast, bool is_whole,\n    clinecast_update *out"
    )
    functions = {
        ("test_rules", "bool *holds"): {"holds": stack(list(mission_rules(plan).values()))},
        ("first_ledger", "clinecast_ledger *out"): dict(leaves(first_ledger(plan), "(*out)")),
        ("lost_ledger", "clinecast_ledger *out"): dict(leaves(lost_ledger(plan), "(*out)")),
        ("work_out", of_step): dict(leaves(update, "(*out)")),
    }
    return c_source(
        {
            f"static void {name}(const clinecast_mission *mission, {parameters})": results
            for (name, parameters), results in functions.items()
        }
    )


def _structs(*examples: Any) -> dict[type, Any]:
    """An example of each kind of struct within `examples`, after those that it holds."""

    def within(value: Any) -> Iterator[Any]:
        if is_struct(value):
            for field in value:
                yield from within(field)
            yield value

    return {type(struct): struct for example in examples for struct in within(example)}


def _c_name(kind: type) -> str:
    words = ["mission"] if kind is Plan else re.findall("[A-Z][a-z]*", kind.__name__)
    return "_".join(["clinecast", *words]).lower()


def _note_size(code: CSource) -> None:
    flash_bytes = code.constant_bytes + _CODE_BYTES
    ram_bytes = STATE.itemsize + code.arena_bytes + _STACK_BYTES
    if flash_bytes > FLASH_BYTES or ram_bytes > RAM_BYTES:
        _log.warning(
            f"This model needs about {flash_bytes // 1024:,} kB of flash and {ram_bytes // 1024:,} "
            f"kB of RAM, so it will not fit in {FLASH_BYTES // 1024} and {RAM_BYTES // 1024} kB. "
            "For such a chip, train one with a smaller `size`."
        )
