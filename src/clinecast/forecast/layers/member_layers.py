"""The layers of a forecast for one block of places, all taken from its members.

Averaging smears every step, so the mean profile has a weaker thermocline and a shallower mixed
layer than almost any year.
"""

from typing import Any, NamedTuple

import numpy as np

from clinecast.forecast.distribution import COVERAGE, Distribution
from clinecast.forecast.distribution.members import BatchTaker, Members
from clinecast.forecast.distribution.possible import by_case
from clinecast.forecast.layers.ensemble import Ensemble
from clinecast.forecast.models.forecaster import Arrays
from clinecast.water.batches import layer_arrays, seawater_layers, temperature_layers
from clinecast.water.clines import Cline
from clinecast.water.criteria import Criteria
from clinecast.water.layer_attrs import ON_LEVELS, Attributes, describe
from clinecast.water.profiles import Profiles, close_gaps
from clinecast.water.surface_fits import sigma_fit, sound_speed_fit

MEMBERS = 32
"""Behind each layer. Three times as many improve the CRPS of thermocline depth by about 1%."""
LIKELY = 0.5
"""A forecast has a layer if at least this share of its members do."""

_BANDED = ("depth", "strength")
_ENDS = ("lower", "upper")
_LEFT_OUT = ("thermocline_present", "temperature_gradient", "sigma_theta")
_NOT_OF_MEMBERS = (*ON_LEVELS, *_LEFT_OUT, "thermocline_critical_gradient")


def forecast_attributes(criteria: Criteria, *, levels: int, has_salinity: bool) -> Attributes:
    """Name and attributes of each variable of `MemberLayers.variables`."""
    found = describe(criteria, levels=levels, has_salinity=has_salinity)
    if levels == 1:
        return _kept(found)
    method = f"median of those of {MEMBERS} members that have one, where most do"
    for name in found.keys() - _NOT_OF_MEMBERS:
        comment = "; ".join(filter(None, (found[name].get("comment"), method)))
        found[name] = found[name] | {"comment": comment}
    for part in _BANDED:
        attrs = found[f"thermocline_{part}"]
        for end in _ENDS:
            meaning = f"{end} end of the {COVERAGE:.0%} interval of the {attrs['long_name']}"
            found[f"thermocline_{part}_{end}"] = {"long_name": meaning, "units": attrs["units"]}
    found["thermocline_probability"] = {"long_name": "probability of a thermocline", "units": "1"}
    return _kept(found)


def _kept(variables: dict[str, Any]) -> dict[str, Any]:
    return {name: variable for name, variable in variables.items() if name not in _LEFT_OUT}


class Thermoclines(NamedTuple):
    """Of a forecast's members, on (start, lead, place)."""

    depth: Ensemble
    strength: Ensemble
    probability: np.ndarray

    def band(self, part: str) -> tuple[np.ndarray, np.ndarray]:
        """Of "depth" or "strength"."""
        return getattr(self, part).band(stepped=part == "depth")


class MemberLayers:
    """Turns one block's forecast, and its rivals', into layers."""

    def __init__(
        self,
        members: Members,
        forecast: Distribution,
        criteria: Criteria,
        sea_floor_m: np.ndarray | None = None,
        skipped: np.ndarray | None = None,
    ) -> None:
        """Layers are sought without the series `skipped`, on (start, place, depth, variable)."""
        self.members, self.forecast, self.criteria = members, forecast, criteria
        self.block, self.kind = members.water.block, members.water.kind
        self.sea_floor_m = self.block.lat_deg * np.nan if sea_floor_m is None else sea_floor_m
        self._skipped = None
        if skipped is not None and skipped.any():
            self._skipped = by_case(np.broadcast_to(skipped[:, None], forecast.mean.shape)) > 0
        self._cases = forecast.mean.shape[:3]
        self._case_floor_m = np.broadcast_to(self.sea_floor_m, self._cases).ravel()
        self._depth_m = self.block.depth_m.astype("f4")[:, None]
        self._own_thermoclines: Thermoclines | None = None

    def variables(self) -> Arrays:
        """On (start, lead, place), or with depth last for sound speed and density."""
        mean = self.forecast.mean
        found = layer_arrays(
            self.block.pick("temperature", mean),
            self.block.pick("salinity", mean) if self.block.has_salinity else None,
            self.block.lat_deg,
            self.block.lon_deg,
            self.sea_floor_m,
            levels=self.block.depth_m,
            kind=self.kind,
            criteria=self.criteria,
        )
        if len(self._depth_m) == 1:
            return _kept(found)
        names = [name for name in found if name not in _NOT_OF_MEMBERS]
        medians = np.full((len(names), len(self._case_floor_m)), np.nan, "f4")
        banded = self._no_thermoclines()
        offsets = self._exact_less_fitted(found)

        def find(cases: slice, profiles: np.ndarray) -> None:
            of_members = self._all_layers(profiles, offsets[:, :, cases], cases)
            of_members |= _other_steps(of_members)
            ensemble = Ensemble.of(np.stack([of_members[name] for name in names]))
            medians[:, cases] = np.where(ensemble.share >= LIKELY, ensemble.median(), np.nan)
            banded[:, cases] = [of_members[f"thermocline_{part}"] for part in _BANDED]

        self._for_each_batch(self.forecast, find)
        found |= dict(zip(names, medians.reshape(-1, *self._cases), strict=True))

        for layer in (name.removesuffix("_span") for name in names if name.endswith("_span")):
            found[f"{layer}_span"] = found[f"{layer}_bottom"] - found[f"{layer}_top"]
        self._own_thermoclines = thermoclines = self._as_thermoclines(banded, self.forecast)
        likely = thermoclines.probability >= LIKELY
        for part in _BANDED:
            for end, values in zip(_ENDS, thermoclines.band(part), strict=True):
                found[f"thermocline_{part}_{end}"] = np.where(likely, values, np.nan)
        found["thermocline_probability"] = thermoclines.probability
        return _kept(found)

    def thermoclines(self, forecast: Distribution) -> Thermoclines:
        """Those of the members of any forecast for this block."""
        if forecast is self.forecast and self._own_thermoclines:
            return self._own_thermoclines
        return self._as_thermoclines(self._banded(forecast), forecast)

    def thermocline_members_m(self) -> np.ndarray:
        """Its depth on (member, start, lead, place). A member follows the same years throughout."""
        return self._banded(self.forecast)[_BANDED.index("depth")].T.reshape(-1, *self._cases)

    def thermocline_of(self, degc: np.ndarray) -> tuple[Cline, Profiles]:
        """In observations on (..., place, depth), whose profiles it gives in one row."""
        levels_first = np.ascontiguousarray(degc.reshape(-1, degc.shape[-1]).T)
        profiles = close_gaps(levels_first, self._depth_m)
        floor_m = np.broadcast_to(self.sea_floor_m, degc.shape[:-1]).ravel()
        return self.criteria.cline(profiles, self.criteria.temperature, floor_m), profiles

    def _banded(self, forecast: Distribution) -> np.ndarray:
        banded = self._no_thermoclines()

        def find(cases: slice, profiles: np.ndarray) -> None:
            degc = close_gaps(profiles[0].reshape(len(self._depth_m), -1), self._depth_m)
            floor_m = self._case_floor_m[cases].repeat(MEMBERS)
            cline = self.criteria.cline(degc, self.criteria.temperature, floor_m)
            banded[:, cases] = [getattr(cline, part).reshape(-1, MEMBERS) for part in _BANDED]

        self._for_each_batch(forecast, find)
        return banded

    def _for_each_batch(self, forecast: Distribution, find: BatchTaker) -> None:
        def without_skipped(cases: slice, profiles: np.ndarray) -> None:
            if self._skipped is not None:
                profiles[self._skipped[:, :, cases]] = np.nan
            find(cases, profiles)

        self.members.for_each_batch(forecast, MEMBERS, without_skipped)

    def _no_thermoclines(self) -> np.ndarray:
        return np.full((len(_BANDED), len(self._case_floor_m), MEMBERS), np.nan, "f4")

    def _as_thermoclines(self, banded: np.ndarray, forecast: Distribution) -> Thermoclines:
        depth, strength = (Ensemble.of(part.reshape(*self._cases, MEMBERS)) for part in banded)
        profiled = (~np.isnan(self.block.pick("temperature", forecast.mean))).sum(-1) > 1
        return Thermoclines(depth, strength, np.where(profiled, depth.share, np.nan))

    def _exact_less_fitted(self, of_mean: Arrays) -> np.ndarray:
        """Of the mean's density and sound speed, on (2, level, case); mostly pressure's part."""
        mean = by_case(self.forecast.mean)
        if not self.block.has_salinity:
            return mean[:0]
        exact = by_case(np.stack([of_mean["sigma_theta"], of_mean["sound_speed"]], -1))
        return exact - np.stack([sigma_fit()(*mean), sound_speed_fit()(*mean)])

    def _all_layers(self, profiles: np.ndarray, offsets: np.ndarray, cases: slice) -> Arrays:
        """On (case, member)."""
        degc, *salinity = profiles.reshape(*profiles.shape[:2], -1)
        floor_m = self._case_floor_m[cases].repeat(MEMBERS)
        found = temperature_layers(close_gaps(degc, self._depth_m), floor_m, self.criteria)
        if salinity:
            sigma_theta, sound_speed = (
                fit(degc, salinity[0]) + offset.repeat(MEMBERS, 1)
                for fit, offset in zip((sigma_fit(), sound_speed_fit()), offsets, strict=True)
            )
            found |= seawater_layers(
                salinity[0], sigma_theta, sound_speed, self._depth_m, floor_m, self.criteria
            )
        return {name: values.reshape(-1, MEMBERS) for name, values in found.items()}


def _other_steps(of_members: Arrays) -> Arrays:
    """Of each member with two steps, the one further from the forecast's thermocline.

    Members differ in which of their steps is the larger, so their own second steps are a mixture.
    """
    first_m, second_m = of_members["thermocline_depth"], of_members["second_thermocline_depth"]
    forecast_m = Ensemble.of(first_m).median()[:, None]
    swapped = abs(first_m - forecast_m) > abs(second_m - forecast_m)
    return {
        f"second_{name}": np.where(swapped, of_members[name], of_members[f"second_{name}"])
        for name in (f"thermocline_{part}" for part in Cline._fields)
    }
