"""A forecast or a hindcast in netCDF, Zarr or a Dataset.

Its cases are laid end to end along a made-up time. The reader of Records then finds the variables,
units, levels and places, as it does for observations.
"""

import dataclasses
import logging
import math
from pathlib import PurePath
from typing import Any
from uuid import uuid4

import numpy as np
import xarray as xr

from clinecast.core.chunking import in_blocks
from clinecast.core.errors import InputError
from clinecast.core.months import DAY
from clinecast.core.record import MEASURED, variables
from clinecast.core.saved_forecast import PARTS, SavedForecast
from clinecast.core.time_axis import Step
from clinecast.read.forecasts.leads import (
    FirstLead,
    find_axis,
    foreign_timing,
    has_stated_times,
    own_timing,
)
from clinecast.read.grids.stored import Stored
from clinecast.read.load import Loader
from clinecast.read.opening import IN_MEMORY_BYTES
from clinecast.read.reading import ReadOptions

_FIRST_CASE = np.datetime64("2000-01-01", "s")


@dataclasses.dataclass
class HindcastReader:
    """Keeps the first files in memory, and leaves the rest to be read in blocks."""

    variable: str | None
    first_lead: FirstLead | None
    step: Step
    room_bytes: float = IN_MEMORY_BYTES
    _told: set[str] = dataclasses.field(default_factory=set)
    """A model may come as a file for each start, and one note serves them all."""

    def read(self, stored: Stored) -> SavedForecast | None:
        """None for a file that holds no forecast."""
        init, lead = find_axis(stored, "init"), find_axis(stored, "lead")
        if init and not lead and not stored.dims(init) and "time" in stored.sizes:
            lead = "time"
        if not lead:
            return None
        # ECMWF's files call the start `time`.
        init = init or ("time" if "time" in stored.variables else None)
        if not init or init == lead:
            return None
        held = [
            name
            for name, field in stored.variables.items()
            if lead in field.dims and (init in field.dims or init not in stored.sizes)
        ]
        if not held:
            return None
        command = stored.attrs.get("clinecast_command")
        is_ours = command in ("forecast", "hindcast") and "temperature_lower" in held
        if is_ours and "temperature" in held and has_stated_times(stored, init, lead):
            names = {name: [name + part for part in PARTS] for name in MEASURED if name in held}
            if all(part in held for parts in names.values() for part in parts):
                fields = self._record(stored, names, (init, lead), {})
                model = str(stored.attrs.get("model", "clinecast"))
                timing = own_timing(stored, init, lead)
                return SavedForecast(stored.name, model, True, fields, *timing)
        return self._foreign(stored, held, init, lead)

    def _foreign(self, stored: Stored, held: list[str], init: str, lead: str) -> SavedForecast:
        timing, taken = foreign_timing(stored, init, lead, self.first_lead, self.step)
        leads = stored.variables[lead].values.tolist() if lead in stored.variables else None
        if (convention := f"{init} {lead} {leads} {held}") not in self._told:
            self._told.add(convention)
            logging.getLogger("clinecast").warning(
                f"{stored.name}: took the first lead {taken}. If that is wrong, give `first_lead`."
            )
        held = [name for name in held if name != lead and not _is_time(stored, name)]
        if self.variable and self.variable not in held:
            raise InputError(
                f"{stored.name}: expected {self.variable!r} on init and lead, found "
                f"{', '.join(held)}. Check `variable`."
            )
        chosen = self.variable or (held[0] if len(held) == 1 else None)
        if chosen and "anom" in stored.description(chosen):
            raise InputError(
                f"{stored.name}: expected temperatures, found anomalies in {chosen!r}. Add the "
                "observed seasonal mean to them first."
            )
        member = find_axis(stored, "member")
        cases = (member, init, lead) if member else (init, lead)
        names = {name: [name] for name in held}
        try:
            fields = self._record(stored, names, cases, {"temperature": chosen} if chosen else {})
        except InputError as fault:
            if "`names=" not in fault.cause and "names" not in fault.remedy:
                raise
            raise InputError(
                f"{stored.name}: expected one temperature on init, lead, members, depth and place, "
                f"found {', '.join(f'{name} {stored.dims(name)}' for name in held)[:300]}. Name it "
                "with `variable`, and keep one entry of any other dimension."
            ) from fault
        stated = None if stored.is_ours else stored.attrs.get("model")
        model = str(stated or stored.attrs.get("source_id") or PurePath(stored.name).stem)
        return SavedForecast(stored.name, model, False, fields, *timing)

    def _record(
        self,
        stored: Stored,
        names: dict[str, list[str]],
        cases: tuple[str, ...],
        roles: dict[str, str],
    ) -> xr.Dataset:
        """Each variable of `names` is made of those listed for it, one after the other."""
        raw = {part: stored.variables[part] for parts in names.values() for part in parts}
        self.room_bytes -= sum(4 * field.size for field in raw.values())
        is_large = self.room_bytes < 0
        sizes = {dim: stored.sizes.get(dim, 1) for dim in cases}
        stacked = {
            name: xr.Variable.concat([_stacked(raw[p], sizes, is_large) for p in parts], "time")
            for name, parts in names.items()
        }
        count = next(iter(stacked.values())).sizes["time"]
        static = {
            name: field
            for name, field in stored.variables.items()
            if not {*cases, "time", "model"} & {name, *field.dims} and not _is_time(stored, name)
        }
        dataset = xr.Dataset(static | stacked, {"time": _FIRST_CASE + np.arange(count) * DAY})
        record = _as_record(dataset, stored.name, roles)
        if record.sizes.get("time") != count:
            raise InputError(
                f"{stored.name}: expected forecasts for fixed places and levels, found casts. "
                "Save them on init, lead, depth and a grid or stations."
            )
        record = record[variables(record)]
        return in_blocks(record, whole=()) if is_large else record.load()


def _is_time(stored: Stored, name: str) -> bool:
    unit = stored.attr(name, "units")
    is_lead = name.startswith("lead_") or unit in ("months", "weeks", "days")
    return stored.variables[name].dtype.kind in "mM" or " since " in unit or is_lead


def _stacked(field: xr.Variable, cases: dict[str, int], is_large: bool) -> xr.Variable:
    others = {str(dim): size for dim, size in field.sizes.items() if dim not in cases}
    if is_large:
        # With one start to a chunk, laying the cases end to end moves nothing.
        chunks: dict[Any, Any] = dict.fromkeys(field.dims, "auto")
        chunks |= {dim: 1 for dim in list(cases)[:-1] if dim in field.dims}
        field = xr.Dataset({"field": field}).chunk(chunks, token=uuid4().hex)["field"].variable
    data = field.set_dims(cases | others).data.reshape(math.prod(cases.values()), *others.values())
    attrs = {key: value for key, value in field.attrs.items() if key != "coordinates"}
    return xr.Variable(("time", *others), data, attrs)


def _as_record(dataset: xr.Dataset, name: str, roles: dict[str, str]) -> xr.Dataset:
    try:
        return Loader(name, ReadOptions(names=roles)).from_dataset(dataset)
    except InputError as fault:
        if "units" not in fault.remedy and "`units=" not in fault.cause:
            raise
        # The option `units` is the observations', but no sea is mistaken for one in Kelvin.
        if fault.remedy.get("units") != {"temperature": "K"}:
            cause = fault.cause.partition(" State ")[0]
            raise InputError(f"{cause} Correct the units in the file.") from fault
    logging.getLogger("clinecast").warning(f"{name}: took temperatures for Kelvin.")
    return Loader(name, ReadOptions(names=roles, units={"temperature": "K"})).from_dataset(dataset)
