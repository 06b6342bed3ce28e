"""Finds which variable is which: by the user's word, then CF metadata, then the usual names."""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass

from clinecast.errors import InputError
from clinecast.read.grids.stored import Stored
from clinecast.read.vocabulary.units import is_unit, spelling
from clinecast.read.vocabulary.words import plain
from clinecast.record import TEMPERATURE_KINDS

_SALINITIES = ("", "practical_", "absolute_", "reference_")
STANDARD_NAMES = {
    "temperature": tuple(TEMPERATURE_KINDS.values()),
    "salinity": tuple(f"sea_water_{kind}salinity" for kind in _SALINITIES),
    "depth": ("depth", "altitude", "height", "depth_below_geoid"),
    "pressure": ("sea_water_pressure", "sea_water_pressure_due_to_sea_water"),
    "time": ("time",),
    "lat": ("latitude",),
    "lon": ("longitude",),
}
_POTENTIAL = "thetao theta toce votemper pottmp potemp ptemp potm pottemp potential_temperature"
_CONSERVATIVE = "bigthetao thetao_con toce_con ct conservative_temperature"
_USUAL = {
    "temperature": "temperature temp water_temp water_temperature sea_temperature sea_temp t_20 "
    f"t_28 t_an to t wtemp t_degc t090c t90 tmp {_POTENTIAL} {_CONSERVATIVE}",
    "salinity": "salinity salt sal psal so soce vosaline s_41 s_an s sp salnty sal00 so_abs "
    "soce_abs sa practical_salinity absolute_salinity sea_salinity water_salinity",
    "depth": "depth deptht deph depthm depsm deph_corrected sample_depth z_t st_ocean z_l zl zt "
    "lev level olevel nav_lev depth_coord z",
    "pressure": "pressure pres press prdm p",
    "time": "time ocean_time time_counter scrum_time juld mt datetime date timestamp sample_date "
    "sampling_date eventdate",
    "lat": "lat latitude lat_rho nav_lat tlat geolat_t geolat yt_ocean yh lat_t decimallatitude",
    "lon": "lon longitude long lng lon_rho nav_lon tlong geolon_t geolon xt_ocean xh lon_t "
    "decimallongitude",
    "station": "station station_id station_name station_code station_number station_no stn sta "
    "stn_no stn_id sta_no station_nr sta_id site site_id site_name site_code mooring location",
    "cast": "cast profile cast_id profile_id cast_number cast_no profile_number cycle_number",
    "platform": "platform platform_code platform_number platform_id buoy buoy_id itp float wmo",
}
USUAL_NAMES = {role: (*names.split(),) for role, names in _USUAL.items()}
_CF_ROLES = {"station": "timeseries_id", "cast": "profile_id", "platform": "trajectory_id"}
_NOT_THE_VALUE = re.compile(
    r"_(lower|upper|anomaly|error|err|uncertainty|std|sd|min|max|members|qc|flag|bnds|bounds)$",
    re.I,
)


@dataclass
class Roles:
    """The name of the variable in each role; None where the file has none."""

    temperature: str | None
    salinity: str | None
    vertical: str | None
    by_pressure: bool
    time: str | None
    lat: str | None
    lon: str | None
    station: str | None
    cast: str | None
    platform: str | None

    @property
    def measured(self) -> dict[str, str]:
        names = {"temperature": self.temperature, "salinity": self.salinity}
        return {role: name for role, name in names.items() if name}

    @property
    def main(self) -> str:
        return next(iter(self.measured.values()))


def kind_of_temperature(name: str, description: str = "") -> str | None:
    """The kind that a temperature's name or description states, if either does."""
    for kind, names in (("conservative", _CONSERVATIVE), ("potential", _POTENTIAL)):
        if kind in f"{name} {description}".lower() or plain(name) in map(plain, names.split()):
            return kind
    return None


def is_absolute(name: str, description: str = "") -> bool:
    """Whether a salinity's name or description makes it Absolute Salinity."""
    text = f"{name} {description}".lower()
    return plain(name) in ("sa", "soabs", "soceabs") or "absolute" in text


def find_roles(stored: Stored, chosen: dict[str, str]) -> Roles | None:
    """None if the file holds neither temperature nor salinity."""
    temperature, salinity = (_measured(stored, r, chosen) for r in ("temperature", "salinity"))
    main = temperature or salinity
    if main is None:
        return None
    if salinity and set(stored.dims(salinity)) != set(stored.dims(main)) and not stored.is_ragged:
        stored.notes.append(f"Dropped {salinity}, which is not on the same points as {main}.")
        salinity = None
    find = _Finder(stored, main, chosen)
    depth = None if "pressure" in chosen else find.coordinate("depth")
    pressure = None if depth else find.coordinate("pressure")
    vertical = depth or pressure
    by_pressure = bool(pressure or (depth and is_unit(stored.attr(depth, "units"), "pressure")))
    axes = [find.coordinate(role) for role in ("time", "lat", "lon")]
    labels = [find.label(role) for role in _CF_ROLES]
    return Roles(temperature, salinity, vertical, by_pressure, *axes, *labels)


def _measured(stored: Stored, role: str, chosen: dict[str, str]) -> str | None:
    if role in chosen:
        return _by_name(stored, chosen[role])
    if role in stored.variables and "clinecast_version" in stored.attrs:
        return role
    usual = set(map(plain, USUAL_NAMES[role]))
    declared, named = [], []
    for name, variable in stored.variables.items():
        if variable.dtype.kind not in "iuf" or name in variable.dims or not variable.dims:
            continue
        standard = stored.attr(name, "standard_name")
        if standard in STANDARD_NAMES[role] and not _NOT_THE_VALUE.search(name):
            declared.append(name)
        elif plain(name) in usual and not re.search(r"air|ice|soil|surface", standard):
            named.append(name)
    # Surface and bottom fields often share the standard name, but have a dimension fewer.
    most = max((stored.variables[name].ndim for name in declared + named), default=0)
    for names in (declared, named):
        names = [name for name in names if stored.variables[name].ndim == most]
        if len(names) > 1:
            raise InputError(
                f"{stored.name}: expected one {role}, found {' and '.join(names)}. "
                f"Choose with --name {role}={names[0]}."
            )
        if names:
            return names[0]
    return None


def _by_name(stored: Stored, wanted: str) -> str | None:
    alike = [name for name in stored.variables if name.lower() == wanted.lower()]
    return wanted if wanted in alike else next(iter(alike), None)


class _Finder:
    """Looks for the coordinates of the variable `main`."""

    def __init__(self, stored: Stored, main: str, chosen: dict[str, str]) -> None:
        self.stored, self.main, self.chosen = stored, main, chosen
        self.own = set(stored.dims(main))
        self.listed = stored.attr(main, "coordinates").split()

    def coordinate(self, role: str) -> str | None:
        stored = self.stored
        if role in self.chosen:
            return self._named(role)
        names = [
            name
            for name, variable in stored.variables.items()
            if variable.dtype.kind in "iufMmOU"
            and name != self.main
            and not _NOT_THE_VALUE.search(name)
            and self._fits(variable.dims, role)
        ]
        usual = [plain(name) for name in USUAL_NAMES[role]]
        declared = [name for name in names if self._declares(name, role)]
        named = [n for n in names if plain(n) in usual and not self._is_something_else(n, role)]

        def rank(name: str) -> tuple[object, ...]:
            is_axis = stored.dims(name) == (name,) and name in self.own
            place = usual.index(plain(name)) if plain(name) in usual else len(usual)
            # On a curvilinear grid the true positions are 2-D, and the axes only nominal.
            spread = stored.variables[name].ndim if role in ("lat", "lon") else is_axis
            return (spread, name in declared, place < len(usual), name in self.listed, -place)

        return max(declared + named, key=rank, default=None)

    def label(self, role: str) -> str | None:
        if role in self.chosen:
            return self._named(role)
        usual = set(map(plain, USUAL_NAMES[role]))
        tests: Iterable[Callable[[str], bool]] = (
            lambda name: self.stored.attr(name, "cf_role") == _CF_ROLES[role],
            lambda name: plain(name) in usual and not self.stored.attr(name, "cf_role"),
        )
        return next((name for test in tests for name in self.stored.variables if test(name)), None)

    def _named(self, role: str) -> str:
        if name := _by_name(self.stored, self.chosen[role]):
            return name
        raise InputError(
            f"{self.stored.name}: expected {self.chosen[role]!r}, as --name {role} says, found "
            f"{', '.join(self.stored.variables)[:300]}."
        )

    def _fits(self, dims: tuple[Hashable, ...], role: str) -> bool:
        # OceanSITES gives latitude and longitude dimensions of their own.
        alone = role in ("lat", "lon") and dims in (("LATITUDE",), ("LONGITUDE",))
        beside = [dim for dim in dims if dim not in self.own and self.stored.sizes[dim] > 1]
        return self.stored.is_ragged or alone or not beside

    def _declares(self, name: str, role: str) -> bool:
        def attr(key: str) -> str:
            return self.stored.attr(name, key)

        if attr("standard_name") in STANDARD_NAMES[role]:
            return True
        is_axis = name in self.own
        if role == "time":
            dated = " since " in attr("units") or self.stored.variables[name].dtype.kind == "M"
            return attr("axis") == "T" or (dated and (is_axis or name in self.listed))
        if role == "depth":
            upright = "Z" in (attr("axis"), attr("cartesian_axis")) or attr("positive") != ""
            return upright and (is_axis or attr("axis") == "Z" or name in self.listed)
        compass = {"lat": ("north", "n"), "lon": ("east", "e")}.get(role, ())
        return attr("units").lower().startswith("deg") and spelling(attr("units")) in compass

    def _is_something_else(self, name: str, role: str) -> bool:
        unit = self.stored.attr(name, "units")
        if role in ("lat", "lon"):
            return is_unit(unit, "depth")
        about = f"{self.stored.attr(name, 'standard_name')} {self.stored.attr(name, 'long_name')}"
        return bool(re.search(r"floor|bathymetry|air", about.lower()))
