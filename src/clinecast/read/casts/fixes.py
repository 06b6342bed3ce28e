"""Places the samples that a glider took under water, between its fixes at the surface."""

import numpy as np

from clinecast.core.dates import DAY_S
from clinecast.read.casts.numbering import LONGEST_CAST_S, seconds
from clinecast.read.casts.samples import Casts

_LONGEST_DIVE_S = DAY_S


def place_between_fixes(casts: Casts) -> None:
    """Fill positions by time, for a platform that says it travels or that mostly has no fix."""
    rows = casts.rows
    time_s = seconds(rows)
    lat_deg, lon_deg = (rows[role].to_numpy(float, copy=True) for role in ("lat", "lon"))
    fixed = np.isfinite(time_s + lat_deg + lon_deg)
    lacking = np.isfinite(time_s) & ~fixed
    travels = casts.feature.startswith("trajectory") or lacking.sum() > fixed.sum()
    if not (travels and fixed.any() and lacking.any()) or casts.drifting:
        return
    placed = 0
    for own in rows.groupby(["table", "platform", "station"]).indices.values():
        fixes, dived = own[fixed[own]], own[lacking[own]]
        if not len(fixes):
            continue
        fixes = fixes[np.argsort(time_s[fixes])]
        # Before the first fix and after the last, only the same dive can take its position.
        ends_s = np.concatenate([[-np.inf], time_s[fixes], [np.inf]])
        after = np.searchsorted(ends_s, time_s[dived])
        since_s, until_s = time_s[dived] - ends_s[after - 1], ends_s[after] - time_s[dived]
        is_between = since_s + until_s <= _LONGEST_DIVE_S
        dived = dived[is_between | (np.minimum(since_s, until_s) <= LONGEST_CAST_S / 2)]
        lat_deg[dived] = np.interp(time_s[dived], time_s[fixes], lat_deg[fixes])
        east_deg = np.interp(time_s[dived], time_s[fixes], np.unwrap(lon_deg[fixes], period=360))
        west_deg = 0 if lon_deg[fixes].max() > 180 else -180
        lon_deg[dived] = (east_deg - west_deg) % 360 + west_deg
        placed += len(dived)
    if placed:
        casts.rows = rows.assign(lat=lat_deg, lon=lon_deg)
        casts.notes.append(f"Placed {placed:,} samples between the fixes before and after them.")
