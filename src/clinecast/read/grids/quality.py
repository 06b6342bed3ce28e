"""Finds every flag that belongs to a variable, and which of its values they condemn."""

import math
import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.lazy import Part, on_demand, take
from clinecast.read.grids.stored import SAMPLE_VALUES, Stored, first_values
from clinecast.read.reading import ReadOptions
from clinecast.read.vocabulary import flag_schemes
from clinecast.read.vocabulary.flag_titles import flagged_titles
from clinecast.read.vocabulary.titles import variable_meaning

_OWNERS = {
    "QT_5020": ("T_20",),
    "QT_5025": ("T_25",),
    "QS_5041": ("S_41",),
    "POTM_CORRECTED_QC": ("POTM_CORRECTED", "TEMP"),
    "PROFILE_POTM_QC": ("POTM_CORRECTED", "TEMP"),
}
"""TAO's flags go by number, and EN4 flags only the potential temperature that TEMP gives."""
_NOT_A_VERDICT = re.compile(r"(?i)(executed|tests|qc_results|source|method|mode|type)(_flags?)?$")
"""Such variables list the tests that were run or say where a value came from."""
_CONDEMNING = re.compile(r"(?i)bad|fail|suspect|question|invalid|reject|^land$")
_SCHEME_ATTRS = ("conventions", "Conventions", "quality_control_conventions", "long_name")
_FILE_ATTRS = ("Conventions", "conventions", "naming_authority", "project", "title", "source")
_JUDGED_AT_ONCE_VALUES = 2 * SAMPLE_VALUES
_FEWEST_STEPS = 4


@dataclass
class Flag:
    name: str
    bad: xr.Variable
    """On some of the dimensions of the variable that it belongs to. Lazy if large."""
    basis: str
    codes: xr.Variable
    """The flags themselves. Lazy if large."""


def flags_of(
    stored: Stored, name: str, options: ReadOptions, whole_rows: bool = False
) -> list[Flag]:
    """Those that may condemn a value. `whole_rows` adds flags that name no variable."""
    if options.flags == "none":
        return []
    found = (_judged(stored, flag, name, options) for flag in _flag_names(stored, name, whole_rows))
    return [flag for flag in found if flag]


def note_dropped(stored: Stored, name: str, flag: Flag, values: xr.Variable) -> None:
    """Say what `flag` drops from `values`, if anything."""
    is_large = max(values.size, flag.codes.size) > _JUDGED_AT_ONCE_VALUES
    if is_large:
        stored.notes.append(f"Applied {flag.name} to {name} ({flag.basis}).")
        if not flag_schemes.has_no_scheme(flag.basis):
            return
    part = _spread({**flag.codes.sizes, **values.sizes})
    held, bad, each = (take(variable, part) for variable in (values, flag.bad, flag.codes))
    held = pd.notna(held)
    dropped = held & bad
    each = np.broadcast_to(each, dropped.shape)[dropped]
    each = each.astype(str) if each.dtype.kind in "SO" else each
    where = f"{stored.where(flag.name)}{' (a sample)' if is_large else ''}"
    flag_schemes.check_understood(each, int(held.sum()), flag.basis, where)
    if not is_large and (codes := np.unique(each)).size:
        listed = ", ".join(f"{c:g}" if codes.dtype.kind in "iuf" else str(c) for c in codes[:10])
        stored.notes.append(
            f"Dropped the values of {name} that {flag.name} flags {listed} ({flag.basis})."
        )


def _spread(sizes: dict[Hashable, int]) -> Part:
    """Evenly spaced indices over the whole of a variable, and no more than are judged at once."""
    counts = dict(sizes)
    while math.prod(counts.values()) > _JUDGED_AT_ONCE_VALUES:
        # The slowest dimensions are thinned first, as each of their steps is another read.
        slowest = (dim for dim, count in counts.items() if count >= 2 * _FEWEST_STEPS)
        counts[next(slowest, max(counts, key=counts.__getitem__))] //= 2
    return {d: np.arange(0, n, -(-n // counts[d]) if n else 1) for d, n in sizes.items()}


def unflagged(
    stored: Stored, name: str | None, values: xr.Variable, options: ReadOptions
) -> xr.Variable:
    """A small variable's `values`, such as depths or times, with gaps where its flags say."""
    for flag in flags_of(stored, name, options) if name else ():
        note_dropped(stored, str(name), flag, values)
        values = values.where(~flag.bad)
    return values


def _legend_attr(stored: Stored, flag: str, key: str) -> str:
    """CF's attribute, or one that ends like it, as "quality_control_flag_values" does."""
    alike = (str(name) for name in stored.variables[flag].attrs if str(name).lower().endswith(key))
    return stored.attr(flag, key) or stored.attr(flag, next(alike, key))


def _flag_names(stored: Stored, name: str, whole_rows: bool) -> Iterator[str]:
    titles = {n: variable_meaning(n, "", stored.attr(n, "standard_name")) for n in stored.variables}
    flag_titles = {n: found for n, found in titles.items() if found and found.is_flag}
    listed = stored.ancillary(name)
    if not (flag_titles or listed or {"mask", *_OWNERS} & stored.variables.keys()):
        return
    values = [n for n in stored.variables if n not in flag_titles]
    claimed = {flag for owner in values for flag in stored.ancillary(owner)}
    for other in stored.variables:
        has_legend = bool(_legend_attr(stored, other, "flag_meanings"))
        if other == name or _NOT_A_VERDICT.search(other):
            continue
        if other in listed:
            belongs = has_legend or other in flag_titles or bool(re.search("(?i)flag|qc", other))
        elif other in _OWNERS:
            belongs = name in _OWNERS[other]
        elif other not in flag_titles:
            # Satellite grids say which cells are land in a mask of their own.
            belongs = whole_rows and other == "mask" and has_legend
        elif namesakes := [n for n in values if other.lower().startswith(f"{n.lower()}_")]:
            belongs = name == max(namesakes, key=len) and _only_says_flag(other[len(name) :])
        elif flag_titles[other].flag_of:
            owners = [values[k] for k in flagged_titles(flag_titles[other], values)]
            belongs = name in owners and other not in claimed
        else:
            belongs = whole_rows and other not in claimed
        if belongs:
            yield other


def _only_says_flag(ending: str) -> bool:
    """Not so in TEMP_DOXY_QC, whose own variable may have been cut from the file."""
    found = variable_meaning(ending)
    return not (found and found.flag_of) or bool(re.search("(?i)qartod|wod|iquod|test", ending))


def _judged(stored: Stored, flag: str, owner: str, options: ReadOptions) -> Flag | None:
    raw = stored.variables[flag]
    if raw.dtype == "S1" and raw.ndim and raw.dims[-1] not in stored.dims(owner):
        raw = raw if stored.is_ragged and raw.ndim == 1 else stored.strings(flag)
    raw = raw.squeeze([d for d, n in raw.sizes.items() if n == 1 and d not in stored.dims(owner)])
    if not set(raw.dims) <= set(stored.dims(owner)):
        casts = _cast_of_each_sample(stored, raw, owner)
        if casts is None:
            return None
        raw = xr.Variable(stored.dims(owner), raw.values[casts])
    is_small = raw.size <= _JUDGED_AT_ONCE_VALUES
    raw = raw.compute() if is_small else raw
    if (found := _rule(stored, flag, raw, options)) is None:
        return None
    rule, basis = found
    judge = partial(_condemned, rule, stored.variables[flag].attrs.get("_FillValue"))
    if not is_small:
        return Flag(flag, on_demand(raw.sizes, partial(_part, judge, raw), dtype=bool), basis, raw)
    bad = xr.Variable(raw.dims, judge(raw.values))
    return Flag(flag, bad, basis, raw) if bad.values.any() else None


Judge = Callable[[np.ndarray], np.ndarray]


def _condemned(rule: Judge, fill: object, codes: np.ndarray) -> np.ndarray:
    return rule(codes) if fill is None else rule(codes) & (codes != fill)


def _part(judge: Judge, raw: xr.Variable, part: Part) -> np.ndarray:
    return judge(take(raw, part))


def _has_bits(bits: int, codes: np.ndarray) -> np.ndarray:
    return (np.nan_to_num(codes).astype(np.int64) & bits) != 0


def _rule(
    stored: Stored, flag: str, raw: xr.Variable, options: ReadOptions
) -> tuple[Judge, str] | None:
    """None for a variable whose legend shows that it does not judge quality."""
    described = stored.attr(flag, "flag_definitions")
    described = described if described in stored.variables else flag
    meanings = _legend_attr(stored, described, "flag_meanings").replace(",", " ").split()
    masks, codes = (
        re.findall(r"-?\d+(?=[b.,\s\]]|$)|\b[A-Za-z]\b(?!')", _legend_attr(stored, described, key))
        for key in ("flag_masks", "flag_values")
    )
    legend = dict(zip(masks or codes, meanings, strict=False))
    condemning = [code for code, says in legend.items() if _CONDEMNING.search(says)]
    if masks:
        bits = sum(int(mask) for mask in condemning)
        return (partial(_has_bits, bits), "the file's legend") if bits else None
    if flag == "mask":
        land = [int(code) for code in condemning]
        return (partial(np.isin, test_elements=land), "the file's legend") if land else None
    clues = [
        " ".join([flag, *(stored.attr(flag, key) for key in _SCHEME_ATTRS)]),
        *(stored.attr(flag, key) for key in ("references", "comment")),
        *(str(stored.attrs.get(key, "")) for key in _FILE_ATTRS),
        "OceanSITES" if flag.isupper() and flag.endswith("_QC") else "",
    ]
    seen = first_values(raw, raw.dims, _JUDGED_AT_ONCE_VALUES)
    legend = legend if len(codes) == len(meanings) else {}
    rule = flag_schemes.rule(clues="\n".join(clues), legend=legend, scheme=options.flags, seen=seen)
    if legend and not condemning and "legend" not in rule.basis:
        return None
    return rule, rule.basis


def _cast_of_each_sample(stored: Stored, flag: xr.Variable, owner: str) -> np.ndarray | None:
    """In a ragged array, the index into a whole-cast flag of each of `owner`'s samples."""
    samples = stored.dims(owner)
    for name, link in stored.variables.items() if flag.ndim == 1 else ():
        if link.dims == flag.dims and (stored.attr(name, "sample_dimension"),) == samples:
            casts = np.repeat(np.arange(flag.size), stored.counts(name))
        elif link.dims == samples and (stored.attr(name, "instance_dimension"),) == flag.dims:
            casts = stored.counts(name)
        else:
            continue
        # A broken link is refused where the casts are put together.
        if len(casts) == stored.variables[owner].size:
            return casts.clip(max=flag.size - 1)
    return None
