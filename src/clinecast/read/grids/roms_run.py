"""The folder that a ROMS or CROCO run leaves: averages, history, restarts and a grid file."""

import re

from clinecast.core.months import month_numbers
from clinecast.read.grids.roles import find_roles
from clinecast.read.grids.stored import Stored
from clinecast.read.grids.times import read_times
from clinecast.read.reading import ReadOptions
from clinecast.read.sources import Source

_KINDS = ("averag", "history", "quicksave", "restart", "initial", "climatology", "station")
_AVERAGES, _HISTORY = 0, 1
_GRID_VARIABLES = ("h", "mask_rho", "lat_rho", "lon_rho")


def best_kind(files: dict[Source, Stored], options: ReadOptions) -> dict[Source, Stored]:
    """Only one kind of output, as all are of the same water: averages, unless they cover less."""

    def rank(source: Source) -> int | None:
        stored = files[source]
        kind = re.search("|".join(_KINDS), str(stored.attrs.get("type", "")).lower())
        if "temp" not in stored.variables:
            return None
        if kind:
            return _KINDS.index(kind[0])
        # Files that feed a run often have no type, and no levels of their own.
        lacks_levels = "Cs_r" not in {*stored.variables, *stored.attrs}
        return len(_KINDS) if "s_rho" in stored.dims("temp") and lacks_levels else None

    ranks = {source: rank(source) for source in files}
    best = min((rank for rank in ranks.values() if rank is not None), default=None)
    if best == _AVERAGES and _HISTORY in ranks.values():
        averaged, saved = (
            _count_months([files[source] for source in files if ranks[source] == kind], options)
            for kind in (_AVERAGES, _HISTORY)
        )
        # History starts and ends a little outside the averages of the same run.
        best = _HISTORY if saved > averaged + 2 else best
    return {source: files[source] for source in files if ranks[source] in (None, best)}


def _count_months(files: list[Stored], options: ReadOptions) -> int:
    """Calendar months that hold a time."""
    months = set()
    for stored in files:
        roles = find_roles(stored, options.names)
        if roles and (times := read_times(stored, roles.time, options)) is not None:
            months |= set(month_numbers(times.values).ravel())
    return len(months)


def lend_grid(files: dict[Source, Stored]) -> list[Source]:
    """Give output that was written without its grid that of the grid file; return that file."""
    grids = [
        s for s, file in files.items() if "h" in file.variables and "temp" not in file.variables
    ]
    lenders = set()
    for stored in files.values():
        main = stored.variables.get("temp", stored.variables.get("salt"))
        if main is None or "s_rho" not in main.dims:
            continue
        for source in grids:
            for key in set(_GRID_VARIABLES) - set(stored.variables):
                variable = files[source].variables.get(key)
                if variable is not None and variable.sizes.items() <= main.sizes.items():
                    stored.variables[key] = variable
                    lenders.add(source)
    return [source for source in grids if source in lenders]
