"""Holds a result against what its files say of themselves.

Cutting and joining tools keep the first file's global attributes, so dates inside the stated
coverage, or running on from it, contradict nothing.
"""

import re
from collections.abc import Iterable
from datetime import datetime

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.months import DAY
from clinecast.core.track import is_track
from clinecast.read.grids.axes import read_position
from clinecast.read.grids.roles import Roles
from clinecast.read.grids.stored import Stored
from clinecast.read.grids.times import read_times
from clinecast.read.reading import ReadOptions

_SLACK_DAYS = 2.0
_MONTH_DAYS = 31.0
_SAME_LENGTH = 0.03
"""A 360-day year is 1.4% short."""
_JOINED = re.compile(r"(?i)ncrcat|ncecat|mergetime|cdo.* cat |aggregat|concat")
_TRAVELLED_DEG = 0.2


def check_claims(
    result: xr.Dataset, files: Iterable[tuple[Stored, Roles]], options: ReadOptions, moving: bool
) -> None:
    """Refuse a result that its files' time coverage or feature type contradicts.

    `moving` says that the caller asked for a Track, whatever the platform.
    """
    for stored, roles in files:
        if stored.is_ours:
            continue
        # The user's word on time outranks the file's.
        if options.origin is None and "time" not in {*options.units, *options.names}:
            _check_coverage(stored, roles, options)
        if not moving:
            _check_feature(result, stored, roles)


def _check_coverage(stored: Stored, roles: Roles, options: ReadOptions) -> None:
    stated = [str(stored.attrs.get(f"time_coverage_{end}", "")).strip() for end in ("start", "end")]
    try:
        claimed = [datetime.fromisoformat(text).replace(tzinfo=None) for text in stated]
    except ValueError:
        return
    if (variable := read_times(stored, roles.time, options)) is None:
        return
    start, end = np.array(claimed, "datetime64[s]")
    times = np.unique(variable.values[~np.isnat(variable.values)])
    if times.size and _contradicts((times - start) / DAY, (end - start) / DAY, stored):
        first, last = times[[0, -1]].astype("datetime64[D]")
        raise InputError(
            f"{stored.name}: expected dates from {stated[0][:10]} to {stated[1][:10]}, as its "
            f"time_coverage_start and time_coverage_end say, found {first} to {last} in "
            f"{roles.time} ({stored.attr(str(roles.time), 'units')}). One of them is wrong: state "
            "the true unit with `units={'time': 'days since ...'}`, which is then trusted."
        )


def _contradicts(days: np.ndarray, claimed_days: float, stored: Stored) -> bool:
    """`days` count from the start of the stated coverage."""
    span_days = days[-1] - days[0]
    # A mean is stamped anywhere in its step, and a lone time may stand for a month.
    step_days = float(np.median(np.diff(days))) if days.size > 1 else _MONTH_DAYS
    slack_days = max(_SLACK_DAYS, 1.1 * step_days)
    if claimed_days < 0 or (days[0] >= -slack_days and days[-1] <= claimed_days + slack_days):
        return False
    is_longer = span_days > 1.5 * claimed_days + _SLACK_DAYS or claimed_days <= slack_days
    if (is_longer and days.size > 1) or _JOINED.search(str(stored.attrs.get("history", ""))):
        return False
    is_apart = days[-1] < -slack_days or days[0] > claimed_days + slack_days
    same_length = abs(span_days - claimed_days) <= _SAME_LENGTH * claimed_days + step_days
    # A file that is still being added to starts where it says, and ends later.
    return bool(is_apart or (same_length and abs(days[0]) > slack_days))


def _check_feature(result: xr.Dataset, stored: Stored, roles: Roles) -> None:
    feature = str(stored.attrs.get("featureType", "")).strip()
    travels = feature.lower().startswith("trajectory")
    if travels and not is_track(result) and result.temperature[:1, :1].size == 1:
        for role, name in (("lat", roles.lat), ("lon", roles.lon)):
            if name and _spread_deg(read_position(stored, name, role).values) > _TRAVELLED_DEG:
                raise InputError(
                    f"{stored.name}: expected a moving platform, as its featureType {feature} and "
                    f"{name} say, found casts that all fall on one station. Name the variable "
                    "that tells its casts apart with `names={'cast': 'NAME'}`."
                )
    if feature.lower().startswith("timeseries") and is_track(result):
        raise InputError(
            f"{stored.name}: expected fixed places, as its featureType {feature} says, found "
            "positions that move. If the platform drifted, correct featureType to trajectory; if "
            "it holds several stations, name their variable with `names={'station': 'NAME'}`."
        )


def _spread_deg(degrees: np.ndarray) -> float:
    """Of all but the outermost tenth, since a few fixes are always wrong."""
    known = np.unwrap(degrees[np.isfinite(degrees)], period=360)
    return float(np.ptp(np.percentile(known, [5, 95]))) if known.size else 0.0
