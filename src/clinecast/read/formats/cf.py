"""netCDF, Zarr and xarray Datasets, whether they hold grids, moorings or casts."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from clinecast.errors import InputError
from clinecast.lazy import as_slice
from clinecast.progress import watched
from clinecast.read.casts.platforms import not_one_platform, shape_casts
from clinecast.read.casts.samples import Casts
from clinecast.read.casts.stray_dates import KEPT_NOTE, find_strays
from clinecast.read.formats import argo, cf_casts
from clinecast.read.grids import roms_run
from clinecast.read.grids.fields import Piece, count_places, is_field, read_field
from clinecast.read.grids.formulas import terrain_dim
from clinecast.read.grids.join import join_pieces
from clinecast.read.grids.roles import Roles, find_roles
from clinecast.read.grids.stored import Stored
from clinecast.read.options import Options
from clinecast.read.sources import Source
from clinecast.record import notes, with_note


@dataclass(frozen=True)
class ArrayReader:
    """Gives a Record or a Track, and the files that went into it."""

    name: str
    options: Options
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
        fields = [source for source in found if is_field(files[source], found[source])]
        for source in fields if self.moving else ():
            if (places := count_places(files[source], found[source])) > 1:
                raise not_one_platform(source.name, places)
        if floats or self.moving or len(fields) < len(found):
            casts = [
                argo.read_argo(files[s], self.options) for s in watched(floats, "Reading profiles")
            ]
            casts += [cf_casts.read_casts(files[s], found[s], self.options) for s in found]
            return shape_casts(Casts.joined(casts), self.options, self.name, self.moving), used
        pieces, probed = [], set()
        for source, roles in watched(found.items(), "Reading files"):
            kind = tuple(
                (name, files[source].attr(name, "units")) for name in roles.measured.values()
            )
            pieces.append(read_field(files[source], roles, self.options, kind not in probed))
            probed.add(kind)
        return self._without_strays(join_pieces(pieces), pieces), used

    def _without_strays(self, record: xr.Dataset, pieces: list[Piece]) -> xr.Dataset:
        if "time" not in record.coords or any(note.startswith(KEPT_NOTE) for note in notes(record)):
            return record
        as_stored = np.concatenate([p.coords["time"].values for p in pieces if "time" in p.coords])
        found: list[str] = []
        stray = find_strays(as_stored, self.options, self.name, found)
        if stray.any():
            kept = np.flatnonzero(~np.isin(record["time"].values, as_stored[stray]))
            record = record.isel(time=as_slice(kept))
        return with_note(record, *found)

    def _with_water(self, files: dict[Source, Stored]) -> dict[Source, Roles]:
        """The files with temperature or salinity; surface fields only if there is nothing else."""
        names = self.options.names
        found = {s: roles for s, stored in files.items() if (roles := find_roles(stored, names))}
        for role in {"temperature", "salinity"} & set(names):
            if files and not any(role in roles.measured for roles in found.values()):
                raise self._lacks(role, next(iter(files.values())))
        deep = {s: r for s, r in found.items() if r.vertical or terrain_dim(files[s], r.main)}
        return deep or found

    def _lacks(self, role: str, stored: Stored) -> InputError:
        wanted = repr(self.options.names[role]) if role in self.options.names else f"water {role}"
        held = [n for n, v in stored.variables.items() if v.dims and n not in v.dims]
        return InputError(
            f"{self.name}: expected {wanted}, found {', '.join(held)[:300] or 'no variables'}. "
            f"If one of these is it, name it with --name {role}=NAME."
        )
