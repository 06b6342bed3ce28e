"""Depth-time sections of one place, with its layers drawn in."""

import cmocean
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import CenteredNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from clinecast.core.time_axis import WeekAxis
from clinecast.report.shared.page import new_figure
from clinecast.report.words.step_text import day_label, month_label

NO_DATA = "#e3e0da"
FIELDS = {
    "temperature": ("Temperature (°C)", cmocean.cm.thermal),
    "salinity": ("Practical salinity", cmocean.cm.haline),
    "sound_speed": ("Sound speed (m/s)", cmocean.cm.speed),
    "temperature_anomaly": ("Temperature anomaly (°C)", cmocean.cm.balance),
    "thermocline_depth": ("Thermocline depth (m)", cmocean.cm.deep),
    "mixed_layer_depth": ("Mixed layer depth (m)", cmocean.cm.deep),
    "observed_share": ("Times with data (%)", cmocean.cm.tempo),
}
_OVERLAYS = {
    "temperature": {
        "thermocline_top": ("thermocline top", "v"),
        "thermocline_depth": ("steepest gradient", "o"),
        "thermocline_bottom": ("thermocline bottom", "^"),
    },
    "sound_speed": {
        "sonic_layer_depth": ("base of the surface duct", "o"),
        "sound_speed_minimum_depth": ("slowest sound", "D"),
    },
}
_ROWS = 240
_FEW_TIMES = WeekAxis.most_leads
_TICK_STEPS = {"M": [1, 2, 3, 6, 10], "D": [1, 1.4, 2, 2.8, 7, 10]}
"""Times any power of ten: parts of a year, and whole weeks."""


def colour_scale(name: str, *fields: np.ndarray, tail: float = 0) -> Normalize:
    """One scale for several panels, less the share `tail` at each end. Anomalies centre on zero."""
    values = np.concatenate([field[np.isfinite(field)] for field in fields])
    low, high = np.quantile(values, [tail, 1 - tail]) if values.size else (0.0, 1.0)
    if name.endswith("share"):
        return Normalize(0, 100)
    if name.endswith("anomaly"):
        return CenteredNorm(0, max(-low, high, 0.05))
    return Normalize(low, high) if low < high else Normalize(low - 0.5, high + 0.5)


def time_axis(axes: Axes, times: np.ndarray, most_ticks: int = 13) -> np.ndarray:
    """Label the x axis and give each time's position. Matplotlib's dates fail near year 1."""
    if times.dtype.kind != "M":
        axes.set_xlabel("Time step")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        return times.astype(float)

    def days(moments: np.ndarray) -> np.ndarray:
        return (moments.astype("datetime64[s]") - times[0]) / np.timedelta64(1, "D")

    position = days(times)
    if len(times) <= most_ticks and (np.diff(position) > 27).all():
        axes.set_xticks(position, [_tick_label(time) for time in times.astype("M8[M]")])
        return position
    spans = {"Y": 1100, "M": 100, "D": 3}
    unit = next((unit for unit, span in spans.items() if position[-1] > span), "m")
    first, last = times[[0, -1]].astype(f"datetime64[{unit}]").astype(int) + (unit == "Y") * 1970
    most = min({"m": 4, "Y": 7}.get(unit, 11), most_ticks)
    ticks = MaxNLocator(most, integer=True, steps=_TICK_STEPS.get(unit)).tick_values(first, last)
    moments = (np.array(ticks, int) - (unit == "Y") * 1970).astype(f"datetime64[{unit}]")
    moments = moments[(days(moments) >= -31 * (unit in "YM")) & (days(moments) <= position[-1])]
    axes.set_xticks(days(moments), [_tick_label(moment) for moment in moments])
    return position


def _tick_label(moment: np.datetime64) -> str:
    """As fine as the unit of `moment`, in up to two lines."""
    unit, _count = np.datetime_data(moment.dtype)
    if unit not in ("M", "D"):
        return str(moment).replace("T", "\n")
    return "\n".join((month_label if unit == "M" else day_label)(moment).rsplit(" ", 1))


def section_figure(name: str, columns: dict[str, xr.Dataset]) -> Figure:
    """One panel of the variable `name` for each titled column, on one colour scale."""
    figure = new_figure(1.0 + 2.6 * len(columns))
    panels = figure.subplots(len(columns), squeeze=False, sharex=True, sharey=True)[:, 0]
    scale = colour_scale(name, *(column[name].values for column in columns.values()))
    for axes, (title, column) in zip(panels, columns.items(), strict=True):
        mesh = draw_section(axes, name, column, scale)
        axes.set_title(title, loc="left")
    figure.colorbar(
        mesh, ax=list(panels), label=FIELDS[name][0], pad=0.02, aspect=15 * len(columns)
    )
    handles, labels = panels[0].get_legend_handles_labels()
    if handles:
        figure.legend(handles, labels, loc="outside lower center", ncols=3)
    return figure


def draw_section(axes: Axes, name: str, column: xr.Dataset, scale: Normalize) -> QuadMesh:
    """Straight lines between levels, as the layers assume; nothing is spread over gaps in time."""
    values, depth_m = column[name].transpose("time", "depth").values, column["depth"].values
    sampled_m = depth_m[column["temperature"].notnull().any("time").values]
    bottom_m = max(sampled_m.max(initial=0), depth_m[0] + 1)
    edges_m = np.linspace(depth_m[0], bottom_m, _ROWS + 1)
    rows_m = (edges_m[1:] + edges_m[:-1]) / 2
    image = np.full((_ROWS, 2 * len(values) - 1), np.nan)
    for step, profile in enumerate(values):
        if (valid := ~np.isnan(profile)).any():
            image[:, 2 * step] = np.interp(rows_m, depth_m[valid], profile[valid], np.nan, np.nan)

    x = time_axis(axes, column["time"].values)
    usual = np.quantile(np.diff(x), 0.8) if len(x) > 1 else 1.0
    half = np.minimum(np.diff(x, prepend=x[0] - usual, append=x[-1] + usual), 2 * usual) / 2
    edges = np.stack([x - half[:-1], x + half[1:]], 1).ravel()
    mesh = axes.pcolormesh(edges, edges_m, image, cmap=FIELDS[name][1], norm=scale)

    few = len(x) <= _FEW_TIMES
    for layer, (label, marker) in _OVERLAYS.get(name, {}).items():
        if layer in column and (few or marker == "o"):
            axes.plot(
                x,
                column[layer].where(column[layer] > 0) if "sonic" in layer else column[layer],
                marker + ("-" if few and layer == "thermocline_depth" else ""),
                color="white" if marker == "o" else "black",
                markeredgecolor="black" if marker == "o" else "white",
                markeredgewidth=0.8 if few else 0.4,
                markersize=7 if few else 3,
                path_effects=[withStroke(linewidth=2.5, foreground="black")]
                * few
                * (marker == "o"),
                label=label,
                clip_on=False,
            )
    if name == "sound_speed" and few:
        duct_m = column["sonic_layer_depth"].values
        axes.bar(x, duct_m, usual / 8, color="white", edgecolor="black", lw=0.6, zorder=1.5)
    axes.set(facecolor=NO_DATA, ylabel="Depth (m)", xlim=edges[[0, -1]])
    axes.set_ylim(bottom_m, 0)
    return mesh
