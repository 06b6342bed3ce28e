"""Draws a buoy's whole section, some weeks to a picture, for labelling its eddies.

It shares no code with the detector, and drops no cast for being fouled.
"""

import argparse
import logging
from pathlib import Path

import gsw
import numpy as np
import pandas as pd
from matplotlib.dates import DateFormatter, DayLocator
from matplotlib.figure import Figure

from benchmarks.eddies.buoys import itp_folder
from clinecast import open_track
from clinecast.core.track import along_track_km

DBAR = np.arange(8.0, 500, 2)
BACKGROUND_CASTS = 61
SURFACES_EVERY_DBAR = 12


def on_levels(track, name):
    return track[name].interp(pressure=DBAR).to_numpy()


def running_median(values):
    rolling = pd.DataFrame(values).rolling(BACKGROUND_CASTS, center=True, min_periods=5)
    return rolling.median().to_numpy()


def against_background(sigma, degc):
    """How much warmer, and how much deeper in dbar, each sample is than usual for its density."""
    warmer, deeper = np.full((2, *sigma.shape), np.nan)
    for cast, (usual, usual_degc) in enumerate(
        zip(*map(running_median, (sigma, degc)), strict=True)
    ):
        known = ~np.isnan(usual + usual_degc)
        if known.sum() > 1:
            rising = np.maximum.accumulate(usual[known])
            warmer[cast] = degc[cast] - np.interp(sigma[cast], rising, usual_degc[known])
            deeper[cast] = DBAR - np.interp(sigma[cast], rising, DBAR[known], np.nan, np.nan)
    return warmer, deeper


def draw(track, fields, sigma, casts, path):
    times, km = track.time.to_numpy()[casts], along_track_km(track)[casts]
    figure = Figure(figsize=(17, 12), layout="constrained")
    panels = figure.subplot_mosaic([[title, "map"] for title in fields], width_ratios=[6, 1])
    surfaces = np.unique(pd.DataFrame(sigma[casts]).median().dropna()[:: SURFACES_EVERY_DBAR // 2])
    for title, (values, colours, ends) in fields.items():
        axes = panels[title]
        mesh = axes.pcolormesh(times, DBAR, values[casts].T, cmap=colours, clim=ends)
        axes.contour(times, DBAR, sigma[casts].T, surfaces, colors="k", linewidths=0.35)
        axes.set_yscale("function", functions=(lambda p: np.sqrt(abs(p)), np.square))
        axes.set(ylim=(DBAR[-1], DBAR[0]), yticks=[10, 25, 50, 75, 100, 150, 200, 300, 400])
        axes.xaxis.set(major_locator=DayLocator(interval=2), minor_locator=DayLocator())
        axes.xaxis.set_major_formatter(DateFormatter("%m-%d"))
        figure.colorbar(mesh, ax=axes, label=title, pad=0.005)
    every = slice(None, None, max(len(times) // 14, 1))
    top = panels[next(iter(fields))].secondary_xaxis("top")
    top.set_xticks(times[every], [f"{each:.0f} km" for each in km[every] - km[0]])
    lon, lat = np.unwrap(track.lon[casts], period=360), track.lat.to_numpy()[casts]
    east, north = 111 * (lon - lon[0]) * np.cos(np.radians(lat)), 111 * (lat - lat[0])
    panels["map"].plot(east, north, ".-", markersize=2)
    for time, *position in zip(times[every], east[every], north[every], strict=True):
        panels["map"].annotate(str(time)[5:10], position, fontsize=8)
    panels["map"].set_aspect("equal", "datalim")
    figure.suptitle(f"{track.platform}, from {str(times[0])[:10]}. Ticks are at 00:00 UTC.")
    figure.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("itp", type=int)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--days", type=int, default=36, help="to a picture")
    parser.add_argument("--starts", nargs="+", help="draw only from these dates")
    options = parser.parse_args()
    logging.getLogger("clinecast").setLevel(logging.ERROR)
    track = open_track(itp_folder() / f"itp{options.itp}.tar.xz", screen=False).sortby("time")
    track = track.isel(profile=(track.temperature.count("pressure") > 10) & track.time.notnull())
    degc, salinity = on_levels(track, "temperature"), on_levels(track, "salinity")
    absolute = gsw.SR_from_SP(salinity)
    sigma = gsw.sigma0(absolute, gsw.CT_from_t(absolute, degc, DBAR))
    warmer, deeper = against_background(sigma, degc)
    gradient = np.gradient(sigma, DBAR, axis=1).clip(min=1e-5)
    fields = {
        "temperature (degC)": (degc, "turbo", (-1.8, 1.2)),
        "warmer than usual at its density": (warmer, "RdBu_r", (-0.5, 0.5)),
        "deeper than usual (dbar)": (deeper, "PuOr", (-35, 35)),
        "log2 stratification / usual": (
            np.log2(gradient / running_median(gradient)),
            "BrBG",
            (-3, 3),
        ),
    }
    times, length = track.time.to_index(), pd.Timedelta(days=options.days)
    overlap = length / 12
    starts = options.starts or pd.date_range(times[0].floor("D"), times[-1], freq=length - overlap)
    options.folder.mkdir(parents=True, exist_ok=True)
    for start in map(pd.Timestamp, starts):
        casts = np.flatnonzero((start <= times) & (times < start + length))
        if len(casts) > 2 and np.isfinite(sigma[casts]).any():
            name = f"itp{options.itp}_{start:%Y-%m-%d}_{options.days}d.png"
            draw(track, fields, sigma, casts, options.folder / name)


if __name__ == "__main__":
    main()
