"""The models whose saved forecasts are scored, and their values on the Record's own places."""

import logging
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np
import xarray as xr

from clinecast.core.record import variables
from clinecast.core.saved_forecast import SavedForecast
from clinecast.core.student import student_quantile
from clinecast.core.time_axis import TimeAxis
from clinecast.forecast.distribution import COVERAGE, Distribution
from clinecast.forecast.engine.columns import Columns
from clinecast.forecast.verify.pairing import UNPAIRED, paired_levels, paired_places, paired_steps

_FEWEST_MEMBERS = 3
"""For an interval."""
_LOG = logging.getLogger("clinecast")


class PairedFile:
    """A SavedForecast, paired with the places and levels of a Record."""

    def __init__(
        self, saved: SavedForecast, record: xr.Dataset, beside: Path | None, exits: ExitStack
    ) -> None:
        self.saved, self.variables = saved, variables(record)
        self.places = paired_places(saved, record).astype(np.int32)
        self.levels = paired_levels(saved, record)
        self.field_count = saved.fields.sizes["time"] // saved.valid.size
        self._scratch = beside, exits
        self._columns: Columns | None = None

    @cached_property
    def values_each(self) -> int:
        """How many numbers a place has."""
        fields = self.saved.fields
        return fields.sizes["time"] * fields.sizes["depth"] * len(variables(fields))

    @property
    def has_interval(self) -> bool:
        return self.saved.is_ours or self.field_count >= _FEWEST_MEMBERS

    def read(self, places: np.ndarray, axis: TimeAxis) -> np.ndarray:
        """For the Record's `places`, on (part, init, lead, place, depth, variable)."""
        if self._columns is None:
            self._columns = Columns(self.saved.fields, axis, -1, *self._scratch)
        own, order = np.unique(self.places[places].clip(min=0), return_inverse=True)
        fields = self._columns.read(own.astype(np.int64))[:, order][:, :, self.levels]
        fields = fields.reshape(-1, *self.saved.valid.shape, *fields.shape[1:])
        parts = fields if self.saved.is_ours else _mean_and_interval(fields)
        values = np.full((*parts.shape[:-1], len(self.variables)), np.nan, np.float32)
        for number, name in enumerate(variables(self.saved.fields)):
            if name in self.variables:
                values[..., self.variables.index(name)] = parts[..., number]
        values[:, :, :, self.places[places] == UNPAIRED] = np.nan
        values[:, :, :, :, self.levels == UNPAIRED] = np.nan
        return values


def _mean_and_interval(members: np.ndarray) -> np.ndarray:
    """The interval is that for one more member, as the range of a few would be too narrow."""
    count = (~np.isnan(members)).sum(0, np.float32)
    count = np.where(count < _FEWEST_MEMBERS, np.nan, count)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Of land.
        mean, deviation = np.nanmean(members, 0), np.nanstd(members, 0, ddof=1)
    quantile = student_quantile((1 + COVERAGE) / 2, count - 1)
    return np.stack(Distribution.around(mean, quantile * deviation * np.sqrt(1 + 1 / count)))


class Entrant(NamedTuple):
    """One model's files."""

    name: str
    files: list[PairedFile]

    def cases(self, axis: TimeAxis) -> set[tuple[int, int]]:
        """The starts and leads that it has on `axis`."""
        cases: set[tuple[int, int]] = set()
        for file in self.files:
            on_axis, starts, leads = paired_steps(file.saved, axis)
            cases.update(zip(starts[on_axis].tolist(), leads[on_axis].tolist(), strict=True))
        return cases

    def forecast(
        self, places: np.ndarray, axis: TimeAxis, starts: np.ndarray, shape: tuple[int, ...]
    ) -> Distribution:
        """From the unbroken run of `starts`. Where files repeat a forecast, the first counts."""
        whole = np.full((len(Distribution._fields), *shape), np.nan, np.float32)
        for file in self.files:
            on_axis, own_starts, leads = paired_steps(file.saved, axis)
            wanted = on_axis & np.isin(own_starts, starts) & (leads <= shape[1])
            if not wanted.any() or (file.places[places] == UNPAIRED).all():
                continue
            values = file.read(places, axis)
            for init in np.flatnonzero(wanted.any(1)):
                some = wanted[init]
                at = slice(None), own_starts[init, 0] - starts[0], leads[init, some] - 1
                whole[at] = np.where(np.isnan(whole[at][0]), values[:, init, some], whole[at])
        return Distribution(*whole)


def entrants_of(files: Sequence[PairedFile]) -> list[Entrant]:
    """Our forecasts by their model, and each hindcast by itself.

    Ours, or others', that have no start in common are one series and not rivals.
    """
    entrants: list[Entrant] = []
    for is_ours in dict.fromkeys(file.saved.is_ours for file in files):
        named: dict[str, list[PairedFile]] = {}
        for file in (file for file in files if file.saved.is_ours == is_ours):
            name = file.saved.model
            is_hindcast = len(file.saved.init) > 1
            if is_hindcast and _starts([file]) & _starts(named.get(name, [])):
                name = f"{name} ({PurePath(file.saved.label).name})"
            named.setdefault(name, []).append(file)
        each = [_starts(own) for own in named.values()]
        if len(named) > 1 and sum(map(len, each)) == len(set().union(*each)):
            name = "clinecast" if is_ours else "other model"
            _LOG.warning(f"Scored {len(named)} models or files with no start in common as {name}.")
            named = {name: [file for own in named.values() for file in own]}
        entrants += [Entrant(name, own) for name, own in named.items()]
    for entrant in entrants:
        _note_repeats(entrant)
        _note_unpaired(entrant)
    return entrants


def _starts(files: Sequence[PairedFile]) -> set[np.datetime64]:
    return {start for file in files for start in _start_dates(file.saved)}


def _start_dates(saved: SavedForecast) -> np.ndarray:
    return saved.init.astype("datetime64[D]" if saved.step == "week" else "datetime64[M]")


def _note_repeats(entrant: Entrant) -> None:
    count = sum(len(file.saved.init) for file in entrant.files)
    if repeats := count - len(_starts(entrant.files)):
        _LOG.warning(
            f"Of {count:,} forecasts of {entrant.name}, {repeats:,} share the start of an earlier "
            "one. Each value counts once, from the first file that has it."
        )


def _note_unpaired(entrant: Entrant) -> None:
    for file in entrant.files:
        fields = file.saved.fields
        levels = fields.sizes["depth"]
        places = fields["temperature"].size // (fields.sizes["time"] * levels)
        paired = (file.places != UNPAIRED).sum(), (file.levels != UNPAIRED).sum()
        if paired != (places, levels):
            _LOG.warning(
                f"{file.saved.label}: the observations have {paired[0]:,} of its {places:,} places "
                f"and {paired[1]} of its {levels} levels. Left out the others."
            )
            return
