"""Which of a table's depths and pressures are its samples', and which the sea floor's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError
from clinecast.read.depths import ATMOSPHERE_DBAR, depth_from_pressure
from clinecast.read.tables.column_roles import Columns
from clinecast.read.tables.gaps import has_values
from clinecast.read.tables.level_columns import VERTICAL, Level
from clinecast.read.tables.quantities import QuantityColumns
from clinecast.read.tables.typed_cells import TitledColumn

_AIR_HPA = (940, 1060)


@dataclass
class Vertical:
    quantities: QuantityColumns
    columns: Columns
    """Of the whole table. A depth that proves to be the sea floor's is added to that role."""
    lat_deg: np.ndarray | float

    def read(self, level: Level) -> dict[str, np.ndarray]:
        """Depth in metres, pressure in dbar, both or neither."""
        if level.depth_m is not None:
            return {"depth": np.full(len(self.quantities.table), level.depth_m)}
        rivals = self._rivals(level.columns)
        sample = {role: self.quantities.read(found) for role, found in rivals.items()}
        if len(rivals) == 2:
            self._reconcile(sample, rivals)
            return sample
        if "pressure" in rivals:
            self._check_is_not_the_airs(rivals["pressure"][0], sample["pressure"])
        for role, (best, *_) in rivals.items():
            if not best.meaning.sure:
                self._check_is_the_samples(best, sample[role], self.quantities.casts)
        return sample

    def _rivals(self, columns: Columns) -> Columns:
        table, rivals = self.quantities.table, {}
        for role in VERTICAL:
            if filled := [column for column in columns.get(role, []) if has_values(table, column)]:
                rivals[role] = filled
        if not rivals:
            return {role: columns[role] for role in VERTICAL if role in columns}
        if "pressure" in self.quantities.options.names:
            rivals.pop("depth", None)
        depths = rivals.get("depth", [])
        water = [column for column in depths if column.meaning.kind == "water"]
        # Beside another depth, "water depth" is the sea floor's.
        if water and (others := [c for c in depths if c not in water and c.meaning.sure]):
            rivals["depth"] = others
            self.columns.setdefault("floor", []).extend(water)
        if len(rivals) == 2:
            depth, pressure = rivals["depth"][0], rivals["pressure"][0]
            # Beside a depth, P is as often phosphate.
            if len(pressure.title) == 1 or not pressure.meaning.sure:
                del rivals["pressure"]
            elif depth.meaning.kind == "nominal" or not depth.meaning.sure:
                del rivals["depth"]
        return rivals

    def _reconcile(self, sample: dict[str, np.ndarray], rivals: Columns) -> None:
        """A column called depth may be the sea floor's, so the pressure beside it must agree."""
        depth, pressure = rivals["depth"][0], rivals["pressure"][0]
        depth_m, quantities = sample["depth"], self.quantities

        def agrees(dbar: np.ndarray) -> bool:
            derived_m = depth_from_pressure(dbar, self.lat_deg)
            apart = np.abs(depth_m - derived_m) > np.maximum(3, 0.1 * depth_m)
            return bool(apart.sum() <= np.isfinite(depth_m + derived_m).sum() / 4)

        excess = pd.Series(sample["pressure"] - depth_m)[depth_m < 100].median()
        # Titles leave out "absolute", and some sondes say it of a pressure that was zeroed in air.
        if abs(abs(excess) - ATMOSPHERE_DBAR) < 1.5:
            sample["pressure"] = sample["pressure"] - np.sign(excess) * ATMOSPHERE_DBAR
        if agrees(sample["pressure"]):
            derived_m = depth_from_pressure(sample["pressure"], self.lat_deg)
            unflagged = np.isnan(depth_m) & np.isnan(quantities.converted(depth))
            sample["depth"] = np.where(unflagged, derived_m, depth_m)
            return
        by_cast = pd.DataFrame({role: sample[role] for role in VERTICAL}).groupby(quantities.casts)
        counts = by_cast.nunique().sum()
        below = (sample["pressure"] > 1.1 * depth_m + 3).mean()
        if "depth" in self.quantities.options.names:
            del sample["pressure"]
            quantities.used.remove(pressure)
        elif counts["pressure"] >= 2 * counts["depth"] and below < 0.05:
            del sample["depth"]
            quantities.used.remove(depth)
            self.columns.setdefault("floor", []).append(depth)
        else:
            raise InputError(
                f"{self.quantities.table.name}: expected {depth.title!r} and {pressure.title!r} "
                "to agree, found that they do not.",
                choices={
                    f"{column.title!r} is the sample's": {"names": {role: column.title}}
                    for role, column in zip(VERTICAL, (depth, pressure), strict=True)
                },
            )

    def _check_is_not_the_airs(self, column: TitledColumn, dbar: np.ndarray) -> None:
        options, known = self.quantities.options, dbar[np.isfinite(dbar)]
        stated = column.unit or column.meaning.kind or "pressure" in options.names | options.units
        if not stated and known.size and ((known > _AIR_HPA[0]) & (known < _AIR_HPA[1])).all():
            raise InputError(
                f"{self.quantities.table.name}: expected a unit for {column.title!r}, whose values "
                f"near {known[0]:.0f} may be the air's hPa or the sea's dbar, found none.",
                choices={
                    "it is the air's": {"units": {"pressure": "hPa"}},
                    "it is the sea's": {"units": {"pressure": "dbar"}},
                },
            )

    def _check_is_the_samples(
        self, column: TitledColumn, values: np.ndarray, casts: np.ndarray
    ) -> None:
        """A depth with unknown words, and one value a cast, may be a lens's or a net's."""
        if pd.Series(values).groupby(casts).nunique().max() < 2:
            role = column.meaning.role
            raise InputError(
                f"{self.quantities.table.name}: expected the {role} of each sample, found only "
                f"{column.title!r}, which may be something else's. If it is the sample's, say so.",
                remedy={"names": {role: column.title}},
            )
