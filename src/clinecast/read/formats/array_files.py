"""netCDF, Zarr and xarray Datasets, whether they hold grids, moorings or casts."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.lazy import as_slice
from clinecast.core.progress import watched
from clinecast.core.record import notes, with_note
from clinecast.read.casts.platforms import not_one_platform, shape_casts
from clinecast.read.casts.samples import Casts
from clinecast.read.casts.stray_dates import KEPT_NOTE, find_strays
from clinecast.read.formats import argo, cf_casts
from clinecast.read.grids import roms_run
from clinecast.read.grids.claims import check_claims
from clinecast.read.grids.formulas import terrain_dim
from clinecast.read.grids.join import join_pieces
from clinecast.read.grids.pieces import GridPiece, count_places, is_field, read_field
from clinecast.read.grids.roles import Roles, find_sensors, may_be_water
from clinecast.read.grids.stored import Stored
from clinecast.read.reading import ReadOptions
from clinecast.read.sources import Source
from clinecast.read.upright import SAYS_DOWN, check_upright


@dataclass(frozen=True)
class ArrayReader:
    """Gives a Record or a Track, and the files that went into it."""

    name: str
    options: ReadOptions
    moving: bool

    def read(self, files: dict[Source, Stored]) -> tuple[xr.Dataset, list[Source]]:
        if all(map(cf_casts.is_stored_track, files.values())):
            return cf_casts.read_tracks(list(files.values())), list(files)
        files = roms_run.best_kind(files, self.options)
        grids = roms_run.lend_grid(files)
        others = {s: stored for s, stored in files.items() if not argo.is_argo(stored)}
        found = self._with_water(others)
        floats = [
            s for s in files if s not in others and (s.named or argo.is_core_profile(files[s]))
        ]
        if not found and not floats:
            raise self._lacks("temperature", next(iter(files.values())))
        used = [*found, *floats, *grids]
        sensors = [(files[source], roles) for source in found for roles in found[source]]
        fields = [(stored, roles) for stored, roles in sensors if is_field(stored, roles)]
        for stored, roles in fields if self.moving else ():
            if (places := count_places(stored, roles)) > 1:
                raise not_one_platform(stored.name, places)
        if floats or self.moving or len(fields) < len(sensors):
            casts = [
                argo.read_argo(files[s], self.options) for s in watched(floats, "Reading profiles")
            ]
            casts += [cf_casts.read_casts(stored, roles, self.options) for stored, roles in sensors]
            result = shape_casts(Casts.joined(casts), self.options, self.name, self.moving)
        else:
            result = self._read_fields(fields)
        claimants = sensors + [(files[source], argo.roles_of(files[source])) for source in floats]
        check_claims(result, claimants, self.options, self.moving)
        if sensors and _is_down_assumed(*sensors[0]):
            check_upright(result, self.name, str(sensors[0][1].vertical), self.options)
        return _with_read_as(result, sensors), used

    def _read_fields(self, fields: list[tuple[Stored, Roles]]) -> xr.Dataset:
        pieces, probed = [], set()
        for stored, roles in watched(fields, "Reading files"):
            kind = tuple((name, stored.attr(name, "units")) for name in roles.measured.values())
            pieces.append(read_field(stored, roles, self.options, kind not in probed))
            probed.add(kind)
        return self._without_strays(join_pieces(pieces), pieces)

    def _without_strays(self, record: xr.Dataset, pieces: list[GridPiece]) -> xr.Dataset:
        if "time" not in record.coords or any(note.startswith(KEPT_NOTE) for note in notes(record)):
            return record
        as_stored = np.concatenate([p.coords["time"].values for p in pieces if "time" in p.coords])
        found: list[str] = []
        stray = find_strays(as_stored, self.options, self.name, found)
        if stray.any():
            kept = np.flatnonzero(~np.isin(record["time"].values, as_stored[stray]))
            record = record.isel(time=as_slice(kept))
        return with_note(record, *found)

    def _with_water(self, files: dict[Source, Stored]) -> dict[Source, list[Roles]]:
        """The files with temperature or salinity; those with no depth only if all are so."""
        names = self.options.names
        found = {s: roles for s, stored in files.items() if (roles := find_sensors(stored, names))}
        for role in {"temperature", "salinity"} & set(names):
            if files and not any(role in r.measured for own in found.values() for r in own):
                raise self._lacks(role, next(iter(files.values())))
        return {s: own for s, own in found.items() if _has_depth(files[s], own[0])} or found

    def _lacks(self, role: str, stored: Stored) -> InputError:
        wanted = repr(self.options.names[role]) if role in self.options.names else f"water {role}"
        held = stored.data_names
        cause = f"{self.name}: expected {wanted}, found {', '.join(held)[:300] or 'no variables'}."
        likely = [name for name in held if role == "temperature" and may_be_water(stored, name)]
        if len(likely) == 1:
            remedy = {"names": {role: likely[0]}}
            return InputError(f"{cause} If {likely[0]} is it, name it.", remedy=remedy)
        return InputError(
            f"{cause} If one of these is it, name it with `names={{{role!r}: 'NAME'}}`."
        )


def _has_depth(stored: Stored, roles: Roles) -> bool:
    if roles.vertical or terrain_dim(stored, roles):
        return True
    return roles.depth_m is not None and count_places(stored, roles) == 1


def _is_down_assumed(stored: Stored, roles: Roles) -> bool:
    name = roles.vertical
    if not name or roles.by_pressure or stored.attr(name, "positive").lower() == "down":
        return False
    says_down = SAYS_DOWN.search(stored.description(name))
    return not says_down and bool((stored.sample(name) > 0).any())


def _with_read_as(result: xr.Dataset, sensors: list[tuple[Stored, Roles]]) -> xr.Dataset:
    foreign = [roles for stored, roles in sensors if not stored.is_ours]
    if choices := dict.fromkeys(choice for roles in foreign for choice in roles.read_as):
        result.attrs.setdefault("read_as", ", ".join(choices))
    return result
