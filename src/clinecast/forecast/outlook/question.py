"""What an outlook is asked for, checked before any reading."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from clinecast.core.errors import InputError
from clinecast.core.record import MEASURED
from clinecast.forecast.outlook.named_season import NamedSeason
from clinecast.read.vocabulary.units import PLAUSIBLE, conversion

SURFACE, BOTTOM = "surface", "bottom"
Level = str | float
"""`SURFACE`, `BOTTOM` or metres."""
_DEEPEST_M = 11_000
_NEAR_SURFACE_M = 10.0


class Quantity(NamedTuple):
    """One number for a column of water, or for an area."""

    name: str
    unit: str
    is_linear: bool = True
    """Whether it is a weighted sum of the forecast's values."""
    of_layer: bool = False
    """Whether it reaches from the top down to the level."""
    is_extent: bool = False
    """Whether it adds up the water beyond a threshold."""
    has_spells: bool = False
    """Whether a high value is a heatwave."""

    @property
    def variable(self) -> str:
        """Of the Record, that it is made from."""
        return self.name if self.name in MEASURED else "temperature"


TEMPERATURE = Quantity("temperature", "degC", has_spells=True)
SALINITY = Quantity("salinity", "psu")
HEAT_CONTENT = Quantity("heat_content", "GJ/m2", of_layer=True, has_spells=True)
THERMOCLINE_DEPTH = Quantity("thermocline_depth", "m", is_linear=False)
AREA = Quantity("area", "km2", is_linear=False, is_extent=True)
VOLUME = Quantity("volume", "km3", is_linear=False, of_layer=True, is_extent=True)
QUANTITIES = {
    quantity.name: quantity
    for quantity in (TEMPERATURE, SALINITY, HEAT_CONTENT, THERMOCLINE_DEPTH, AREA, VOLUME)
}


@dataclass(frozen=True)
class Subject:
    """A quantity at a level, with the user's limits."""

    quantity: Quantity
    level: Level
    above: float | None = None
    below: float | None = None
    """In the quantity's unit. For an extent, these two bound the temperature of its water."""
    top_m: float = 0.0
    """The Record's top level, if that is too deep to stand for the surface."""

    def limit(self, side: int) -> float | None:
        """That the user wants odds of passing, upwards if `side` is 1 and downwards if -1."""
        if self.quantity.is_extent:
            return None
        return self.above if side > 0 else self.below

    @property
    def title(self) -> str:
        """As in "heat content (top to 50 m)"."""
        name = self.quantity.name.replace("_", " ")
        return f"{name} ({self.level_name})" if self.level_name else name

    @property
    def needs_members(self) -> bool:
        """Even at one place and step, where the forecast's own interval does not give it."""
        return self.quantity.of_layer or not self.quantity.is_linear

    @property
    def level_name(self) -> str:
        """As in "surface", "50 m" or "top to 50 m"."""
        if self.quantity == THERMOCLINE_DEPTH:
            return ""
        name = self.level if isinstance(self.level, str) else f"{self.level:g} m"
        if self.quantity.of_layer:
            return f"{self.top_m:g} m to {name}" if self.top_m else f"top to {name}"
        return "top level" if self.top_m and self.level == SURFACE else name


class Question:
    """The keywords that are the outlook's own. `make_outlook` says what each does."""

    def __init__(
        self,
        *,
        quantity: str | None = None,
        level: Level | None = None,
        above: float | None = None,
        below: float | None = None,
        baseline: tuple[int, int] | None = None,
        season: str | None = None,
    ) -> None:
        self.given = {"quantity": quantity, "level": level, "season": season}
        self.given |= {"above": above, "below": below}
        self.quantity = None if quantity is None else _quantity(quantity)
        self.level = _level(level, self.quantity or TEMPERATURE)
        self.above, self.below = _limit(above, "above"), _limit(below, "below")
        self.baseline = None if baseline is None else _years(baseline)
        self.season = None if season is None else NamedSeason.parse(season)
        if self.quantity and self.quantity.is_extent:
            self._check_threshold(self.quantity)
        if self.quantity in (None, TEMPERATURE, AREA, VOLUME):
            _check_celsius(self.above, "above")
            _check_celsius(self.below, "below")

    def subjects(self, variables: list[str], top_level_m: float = 0.0) -> list[Subject]:
        """For a Record of these `variables`. The limits are for the first subject alone."""
        top_m = water_top_m(top_level_m)
        first = Subject(self.quantity or TEMPERATURE, self.level, self.above, self.below, top_m)
        if self.quantity is None and SALINITY.name in variables:
            return [first, Subject(SALINITY, self.level, top_m=top_m)]
        return [first]

    def _check_threshold(self, extent: Quantity) -> None:
        if self.above is None and self.below is None:
            raise InputError(
                f"`quantity`: expected a temperature that bounds the {extent.name}, found none. "
                "Give `below` for a cold pool, or `above` for a warm one."
            )
        if self.above is not None and self.below is not None and self.above >= self.below:
            raise InputError(
                f"`quantity`: expected the {extent.name} of water between two temperatures, found "
                f"`above={self.above:g}` and `below={self.below:g}`, which no water is."
            )


def water_top_m(top_level_m: float) -> float:
    """A top level near the surface stands for the water up to it."""
    return 0.0 if top_level_m < _NEAR_SURFACE_M else float(top_level_m)


def _quantity(name: str) -> Quantity:
    key = "_".join(str(name).casefold().replace("-", " ").split())
    if key not in QUANTITIES:
        known = ", ".join(QUANTITIES).replace("_", "-")
        raise InputError(f"`quantity`: expected one of {known}, found {name!r}.")
    return QUANTITIES[key]


def _level(given: Level | None, quantity: Quantity) -> Level:
    if given is None:
        return BOTTOM if quantity.of_layer else SURFACE
    if quantity == THERMOCLINE_DEPTH:
        raise InputError("`level`: expected none, as the thermocline is sought at every level.")
    level: Level = str(given).strip().casefold()
    if level not in (SURFACE, BOTTOM):
        level = _number(str(level).removesuffix("m"))
        if not 0 <= level <= _DEEPEST_M:
            raise InputError(
                f"`level`: expected surface, bottom or metres down from the surface, found {given}."
            )
    if quantity.of_layer and level in (SURFACE, 0):
        raise InputError(
            f"`level`: expected the base of the layer, in metres or as bottom, found {given}."
        )
    return level


def _limit(given: float | None, keyword: str) -> float | None:
    if given is not None and not math.isfinite(_number(given)):
        raise InputError(f"`{keyword}`: expected a number, found {given!r}.")
    return None if given is None else float(given)


def _check_celsius(limit: float | None, keyword: str) -> None:
    """A limit that no sea reaches is most likely in Fahrenheit."""
    _coldest_degc, warmest_degc = PLAUSIBLE["temperature"]
    if limit is not None and limit > warmest_degc:
        scale, offset = conversion("temperature", "degF", keyword)
        raise InputError(
            f"`{keyword}`: expected a sea's temperature in degC, whatever the file's unit; found "
            f"{limit:g}. If that is in degF, give `{keyword}={limit * scale + offset:.1f}`."
        )


def _years(given: tuple[int, int]) -> tuple[int, int]:
    years = [_number(year) for year in given] if isinstance(given, tuple | list) else []
    if len(years) != 2 or not all(year.is_integer() for year in years) or years[0] > years[1]:
        raise InputError(
            f"`baseline`: expected a first and a last year, such as 1991 and 2020, found {given}."
        )
    return int(years[0]), int(years[1])


def _number(text: str | float) -> float:
    try:
        return float(text)
    except (TypeError, ValueError):
        return math.nan
