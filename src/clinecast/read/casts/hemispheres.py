"""Doubts positions with no sign that put the ocean's water far inland."""

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError
from clinecast.read.casts.samples import Casts
from clinecast.read.reading import HEMISPHERE_SIGNS, ReadOptions

_OCEAN_SALINITY = (30.0, 42.0)
_DEEPEST_LAKE_M = 1700.0
_ARABIAN_SEAS_LON, _ARABIAN_SEAS_LAT = (30.0, 60.0), (10.0, 32.0)
"""The Red Sea and the Persian Gulf, which TEOS-10's atlas lacks."""
_ICE_SHELVES_LAT = -65.0
_MOSTLY = 0.8


def sign_positions(casts: Casts, options: ReadOptions) -> None:
    """Put the positions in the hemispheres that `options` state."""
    for role in set(HEMISPHERE_SIGNS) & set(options.units):
        casts.rows[role] = HEMISPHERE_SIGNS[role][options.units[role]] * casts.rows[role].abs()


def check_at_sea(casts: Casts, options: ReadOptions, name: str) -> None:
    """For text, which need not say which way its degrees count."""
    if set(HEMISPHERE_SIGNS) & set(options.units) or not _is_ocean_water(casts.rows):
        return
    places = casts.rows[["lon", "lat"]].dropna().drop_duplicates()
    lon_deg, lat_deg = places["lon"].to_numpy(), places["lat"].to_numpy()
    if places.empty or _far_inland(lon_deg, lat_deg).mean() < _MOSTLY:
        return
    choices = {}
    if ((lon_deg > 0) & (lon_deg <= 180)).all() and _are_at_sea(-lon_deg, lat_deg):
        choices["its longitudes are west"] = {"units": {"lon": "W"}}
    if (lat_deg > 0).all() and _are_at_sea(lon_deg, -lat_deg):
        choices["its latitudes are south"] = {"units": {"lat": "S"}}
    if choices:
        as_written = {"lon": "E"} if "its longitudes are west" in choices else {"lat": "N"}
        raise InputError(
            f"{name}: expected the ocean's water to lie at sea, found it far inland, at latitude "
            f"{np.median(lat_deg):.2f} and longitude {np.median(lon_deg):.2f}. A sign may be lost.",
            choices=choices | {"it is a salt lake": {"units": as_written}},
        )


def _is_ocean_water(rows: pd.DataFrame) -> bool:
    is_salt = rows["salinity"].between(*_OCEAN_SALINITY).sum() > rows["salinity"].count() / 2
    return bool(is_salt or rows["depth"].quantile(0.9) > _DEEPEST_LAKE_M)


def _are_at_sea(lon_deg: np.ndarray, lat_deg: np.ndarray) -> bool:
    return bool((~_far_inland(lon_deg, lat_deg)).mean() >= _MOSTLY)


def _far_inland(lon_deg: np.ndarray, lat_deg: np.ndarray) -> np.ndarray:
    """TEOS-10's 4-degree atlas of salinity anomalies, which gsw ships, is 0 away from all sea."""
    import gsw

    lacking = pd.Series(lon_deg).between(*_ARABIAN_SEAS_LON)
    lacking &= pd.Series(lat_deg).between(*_ARABIAN_SEAS_LAT)
    lacking |= lat_deg < _ICE_SHELVES_LAT
    return np.asarray((gsw.SAAR(0, lon_deg, lat_deg) == 0) & ~lacking)
