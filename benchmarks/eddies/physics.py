"""The fitted vortex against balanced synthetic lenses in real casts, and against real velocities.

Needs CLINECAST_DATA. Takes about five minutes.
"""

import time

import gsw
import numpy as np
import pandas as pd

import clinecast
from benchmarks.eddies.buoys import itp_folder, parser
from clinecast.core.track import days_since_1970, position_km
from clinecast.eddies.catalogue.crossings import overlaps
from clinecast.eddies.catalogue.lens_casts import DENSITY_KG_M3, GRAVITY_M_S2, TrackArrays
from clinecast.eddies.catalogue.physics import FITTED, with_physics
from clinecast.simulate.balanced_lenses import lay_balanced_lenses, random_balanced_lenses

BUOYS = (1, 48, 92, 110)
# The fit's priors and errors were set on lenses of other shapes, with other seeds.
UNSEEN_SHAPES, SEEDS = ("exponential", "bessel"), range(2000, 2012)
EVERY_KM = 110
RELATIVE = ["radius", "swirl_speed", "rossby_number", "heat_anomaly", "freshwater_anomaly"]
ABSOLUTE = ["core_salinity", "core_density", "centre_offset"]
LEAST_PAIR_KM = 2
"""Closer casts would turn internal waves into a current."""


def plain_geostrophy(drift, row):
    """The fastest flow between successive casts, at the core, over that below the lens."""
    start, end = days_since_1970([row.start, row.end])
    first, last = np.searchsorted(drift.days, [start, end])
    casts = np.arange(max(first - 2, 0), min(last + 2, len(drift.days)))
    depth_m = np.linspace(row.core_depth, row.core_depth + 1.5 * row.thickness, 40)
    sigma = gsw.sigma0(*drift.water(casts, depth_m))
    seen = np.isfinite(sigma[:, 0]) & drift.placed[casts]
    sigma, place_km = sigma[seen], drift.place_km[casts[seen]]
    speeds, previous = [], 0
    for cast in range(1, len(sigma)):
        apart_km = np.linalg.norm(place_km[cast] - place_km[previous])
        if apart_km >= LEAST_PAIR_KM:
            mass = np.nansum(sigma[cast] - sigma[previous]) * (depth_m[1] - depth_m[0])
            speeds.append(abs(GRAVITY_M_S2 / DENSITY_KG_M3 * mass / (1000 * apart_km)))
            previous = cast
    return max(speeds, default=np.nan) / abs(gsw.f(row.latitude))


def matched(track, found, truth, real):
    """Listed crossings that are of a synthetic lens and of no real one, with `true_` columns."""
    drift, rows = TrackArrays(track), []

    def buoy_at(time):
        return np.array([np.interp(days_since_1970(time), drift.days, x) for x in drift.place_km.T])

    for _, row in found[~overlaps(found, real).any(1)].iterrows():
        buoy, heading = buoy_at(row.centre), buoy_at(row.end) - buoy_at(row.start)
        for _, lens in truth.iterrows():
            age = days_since_1970(row.centre) - lens.day
            axis = lens.axis_km + lens.velocity_km_day * age
            offset = np.linalg.norm(axis - buoy)
            level = abs(row.core_depth - lens.core_depth) < lens.thickness / 2
            if (
                offset < 2 * lens.radius
                and abs(age) < 30
                and level
                and row.polarity == lens.polarity
            ):
                fitted = position_km(row.centre_longitude, row.centre_latitude)
                left = np.cross(buoy, heading) @ (axis - buoy) > 0
                further = {
                    "true_centre_offset": offset,
                    "true_side": "left" if left else "right",
                    "centre_miss": np.linalg.norm(fitted - axis),
                    "naive_radius": row.chord_length / 2,
                    "naive_swirl_speed": plain_geostrophy(drift, row),
                }
                rows.append(row.to_dict() | lens.add_prefix("true_").to_dict() | further)
    return pd.DataFrame(rows)


def scores(rows, name):
    """Median error, its bias, the share of intervals that hold the truth, and the naive error."""
    rows = rows.dropna(subset=[name, f"true_{name}"])
    truth = rows[f"true_{name}"]
    error = rows[name] / truth - 1 if name in RELATIVE else rows[name] - truth
    naive = rows.get(f"naive_{name}", np.nan) / truth - 1
    return {
        "crossings": len(rows),
        "median error": error.abs().median(),
        "bias": error.median(),
        "held": truth.between(rows[f"{name}_lower"], rows[f"{name}_upper"]).mean(),
        "naive error": naive.dropna().abs().median(),
        "naive bias": naive.dropna().median(),
    }


def simulated_lenses(tracks, real):
    parts, laid = [], 0
    for number, shape in enumerate(UNSEEN_SHAPES):
        for buoy, track in tracks.items():
            for seed in SEEDS:
                rng = np.random.default_rng([seed, buoy, number])
                lenses = random_balanced_lenses(track, rng, every_km=EVERY_KM, shape=shape)
                changed, truth = lay_balanced_lenses(track, lenses)
                rows = matched(changed, clinecast.find_eddies(changed), truth, real[buoy])
                parts.append(rows.assign(shape=shape, itp=buoy))
                laid += len(lenses)
    every = pd.concat([part for part in parts if len(part)], ignore_index=True)
    print(f"Synthetic: {laid} lenses laid in, {len(every)} crossings of them listed")
    for shape, rows in every.groupby("shape"):
        print(f"\n{shape}:", rows.vortex_fit.value_counts(normalize=True).round(3).to_dict())
        table = pd.DataFrame({name: scores(rows, name) for name in RELATIVE + ABSOLUTE}).T
        print(table.round(3).to_string())
        fitted = rows[rows.vortex_fit == FITTED]
        sided = fitted[fitted.centre_side != "unknown"]
        print(
            f"Centre: median miss {fitted.centre_miss.median():.1f} km, against "
            f"{fitted.true_centre_offset.median():.1f} km for the buoy's place; within its error "
            f"{(fitted.centre_miss <= fitted.centre_error).mean():.0%}; a side is given for "
            f"{len(sided) / len(fitted):.0%}, "
            f"rightly {(sided.centre_side == sided.true_side).mean():.0%}"
        )
    for buoy, rows in every.groupby("itp"):
        print(f"\nITP {buoy}: {len(rows)} crossings, {rows.radius.isna().mean():.0%} empty")
        print(
            pd.DataFrame({name: scores(rows, name) for name in RELATIVE[:2]}).T.round(3).to_string()
        )


def against_velocities(track, found):
    """The fit never reads velocities. These are at the swirl's depth, less the flow below.

    The peak is of means over 12 h, which take out inertial oscillations, and of single casts. The
    turn is the change of flow to the left of the drift, from entry to exit: negative for an
    anticyclone, and meaningless if the buoy doubled back.
    """
    flow = track.east_velocity + 1j * track.north_velocity
    flow = flow - flow.sel(pressure=slice(180, 250)).mean("pressure")
    drift, rows = TrackArrays(track), []
    for row in found.itertuples():
        depth_m = row.core_depth if np.isnan(row.swirl_depth) else row.swirl_depth
        core = flow.sel(pressure=slice(depth_m - 5, depth_m + 5)).mean("pressure")
        core = core.to_pandas().set_axis(track.time.values).dropna()
        parts = pd.DataFrame({"east": core.values.real, "north": core.values.imag}, core.index)
        steady = np.hypot(*parts.rolling("12h", center=True).mean().T.values)
        steady = pd.Series(steady, core.index)
        margin = (row.end - row.start) / 4
        around = slice(row.start - margin, row.end + margin)
        ends = track.swap_dims(profile="time").sel(time=[row.start, row.end], method="nearest")
        east = (np.diff(ends.lon)[0] + 180) % 360 - 180
        heading = east * np.cos(np.radians(row.latitude)) + 1j * np.diff(ends.lat)[0]
        change = core[row.centre : row.end].mean() - core[row.start : row.centre].mean()
        rows.append(
            {
                "centre": f"{row.centre:%Y-%m-%d}",
                "listed": f"{row.grade} {row.polarity}",
                "depth": depth_m,
                "fit": row.vortex_fit,
                "radius": row.radius,
                "offset": row.centre_offset,
                "swirl": row.swirl_speed,
                "lower": row.swirl_speed_lower,
                "upper": row.swirl_speed_upper,
                "geostrophy": plain_geostrophy(drift, row),
                "peak of 12 h": steady[around].max(),
                "peak cast": core[around].abs().max(),
                "usual": steady.median(),
                "turn": (change * np.exp(-1j * np.angle(heading))).imag,
            }
        )
    print("ITP 92, in m, km and m/s:", pd.DataFrame(rows).round(2).to_string(), sep="\n")


def speed(tracks, real):
    began = time.process_time()
    fitted = sum(with_physics(tracks[buoy], real[buoy]).radius.count() for buoy in tracks)
    spent_ms = 1000 * (time.process_time() - began)
    listed = sum(map(len, real.values()))
    print(f"Real crossings: {fitted} of {listed} fitted, in {spent_ms / fitted:.0f} ms each")


if __name__ == "__main__":
    parser(__doc__).parse_args()
    tracks = {buoy: clinecast.open_track(itp_folder() / f"itp{buoy}.tar.xz") for buoy in BUOYS}
    real = {buoy: clinecast.find_eddies(track) for buoy, track in tracks.items()}
    against_velocities(tracks[92], real[92])
    speed(tracks, real)
    simulated_lenses(tracks, real)
