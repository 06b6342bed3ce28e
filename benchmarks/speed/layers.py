"""Time `layers` beside a plain NumPy loop over profiles that finds the same things."""

import time

import gsw
import numpy as np

from clinecast.simulate.sea import synthetic_sea
from clinecast.water.layers import layers

LOOPED_PROFILES = 3000
SEAS = {
    "survey: 7 levels": {"years": 20, "shape": (7, 8), "levels": 7},
    "model: 30 levels": {"years": 1, "shape": (100, 100), "levels": 30, "land_share": 0.5},
    "ten times that": {"years": 10, "shape": (100, 100), "levels": 30, "land_share": 0.5},
}


def cline(depth, values, critical, least):
    gradient = -np.diff(values) / np.diff(depth)
    edges = np.flatnonzero(np.diff(gradient >= critical * 0.9999, prepend=False, append=False))
    falls = values[edges[::2]] - values[edges[1::2]]
    if not falls.size or falls.max() < least:
        return [np.nan] * 5
    top, bottom = edges.reshape(-1, 2)[falls.argmax()]
    steepest, span = top + gradient[top:bottom].argmax(), depth[bottom] - depth[top]
    middle = (depth[steepest] + depth[steepest + 1]) / 2
    return [depth[top], depth[bottom], span, falls.max() / span, middle]


def crossing(depth, excess, otherwise):
    past = np.flatnonzero(excess[:-1] * excess[1:] <= 0)
    if not past.size:
        return otherwise
    k = past[0]
    return depth[k] + (depth[k + 1] - depth[k]) * excess[k] / (excess[k] - excess[k + 1])


def one_profile(depth, degc, salinity, lon, lat):
    valid = ~np.isnan(degc)
    depth, degc, salinity = depth[valid], degc[valid], salinity[valid]
    pressure = gsw.p_from_z(-depth, lat)
    absolute = gsw.SA_from_SP(salinity, pressure, lon, lat)
    speed = gsw.sound_speed_t_exact(absolute, degc, pressure)
    sigma = gsw.pot_rho_t_exact(absolute, degc, pressure, 0) - 1000
    dips = np.flatnonzero(speed < np.maximum.accumulate(speed) - 0.25)
    from_10 = np.maximum(depth, 10)
    cooled, heavier = (np.interp(from_10, depth, values) for values in (degc, sigma))
    return {
        "thermocline": cline(depth, degc, 0.2, 0.2),
        "inversion": cline(depth, -degc, 0.2, 0.2),
        "halocline": cline(depth, -salinity, 0.1, 0.04),
        "pycnocline": cline(depth, -sigma, 0.1, 0.03),
        "by_temperature": crossing(from_10, abs(cooled - cooled[0]) - 0.2, depth[-1]),
        "mixed_layer_depth": crossing(from_10, heavier - heavier[0] - 0.03, depth[-1]),
        "isotherm_depth": crossing(depth, degc - 20, np.nan),
        "sonic_layer_depth": depth[speed[: dips[0] if dips.size else None].argmax()],
        "sound_speed_minimum_depth": depth[speed.argmin()],
        "density": gsw.rho_t_exact(absolute, degc, pressure),
    }


def clocks():
    return np.array([time.perf_counter(), time.process_time()])


def timed(work, repeats=3):
    """The result, and the least seconds on the clock and of CPU."""
    seconds = []
    for _ in range(repeats):
        start = clocks()
        result = work()
        seconds.append(clocks() - start)
    return result, np.min(seconds, 0)


def compare(sea):
    """Wet profiles, and the microseconds that each takes in the loop and in `layers`."""
    found, seconds = timed(lambda: layers(sea))
    wet = np.argwhere(sea.temperature.isel(depth=0).notnull().values)
    some = np.random.default_rng(0).permutation(wet)[:LOOPED_PROFILES]
    names = "depth", "temperature", "salinity", "lon", "lat"
    depth, degc, salinity, lon, lat = (sea[name].values for name in names)
    casts = [(depth, degc[t, :, y, x], salinity[t, :, y, x], lon[x], lat[y]) for t, y, x in some]
    looped, loop_seconds = timed(lambda: [one_profile(*cast) for cast in casts])

    for name in ("thermocline_depth", "mixed_layer_depth", "isotherm_depth", "sonic_layer_depth"):
        expected = [each[name] if name in each else each["thermocline"][-1] for each in looped]
        agree = np.isclose(found[name].values[*some.T], expected, atol=0.05, equal_nan=True)
        assert agree.mean() > 0.995, f"the loop finds another {name}"
    return len(wet), 1e6 * loop_seconds / len(some), 1e6 * seconds / len(wet)


if __name__ == "__main__":
    print("| Synthetic sea | Profiles | Loop, µs each | `layers`, µs each | Ratio | In CPU time |")
    print("|---|---|---|---|---|---|")
    for name, size in SEAS.items():
        profiles, loop_us, ours_us = compare(synthetic_sea(**size))
        ratios = " | ".join(f"{ratio:.0f}" for ratio in loop_us / ours_us)
        print(f"| {name} | {profiles:,} | {loop_us[0]:.0f} | {ours_us[0]:.1f} | {ratios} |")
