"""The study's figures, after the paper's figures 1 and 5 to 9."""

import calendar

import numpy as np
from matplotlib.figure import Figure

from benchmarks.ocean_mixer_study.experiment import near_15_m, shown_year, thermoclines, variables
from benchmarks.ocean_mixer_study.tables import METRICS, NAMES, PAPER_MODEL, SPLITS, subjects, title
from clinecast.nets.registry import DEFAULT_FORECASTER
from clinecast.report.charts.colours import BLUE, GREEN, GREY, ORANGE, PALETTE, PURPLE, RED

LOOK = {
    "font.size": 10.5,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={PALETTE})",
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
}
"""Matplotlib's settings, to draw under."""
_WIDTH_INCHES = 9
_DASHES = ("-", "--", ":", "-.")
_COLOURS = (ORANGE, GREEN, PURPLE, "#56b4e9", RED, BLUE)
STYLES = {
    name: {"color": _COLOURS[n], "linewidth": 1.4}
    if n < len(_COLOURS)
    else {"color": GREY, "linewidth": 0.9, "linestyle": _DASHES[(n - len(_COLOURS)) % 4]}
    for n, name in enumerate(NAMES)
}


def new_figure(height_inches):
    return Figure(figsize=(_WIDTH_INCHES, height_inches), layout="constrained")


def _legend(figure, axes, columns):
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=columns)


def redundancy(panels):
    figure = new_figure(1.7 * len(panels) + 0.4)
    rows = figure.subplots(len(panels), squeeze=False)[:, 0]
    for axes, (record, panel) in zip(rows, panels.items(), strict=True):
        level, steps = (
            near_15_m(panel)[0],
            np.arange(len(panel.values))[-8 * panel.axis.per_year :],
        )
        values = panel.values[steps, :, level, 0]
        values = values[:, np.isfinite(values).sum(0).argmax()]
        years = (panel.axis.month(steps) + 0.5) / 12
        axes.plot(years, values, color="black", label="every step")
        for first, (label, colour) in enumerate((("even steps", BLUE), ("odd steps", RED))):
            axes.plot(years[first::2], values[first::2], ".--", color=colour, lw=0.8, label=label)
        axes.set(title=f"{title(record)}, {panel.depth_m[level]:.0f} m", ylabel="°C")
    _legend(figure, axes, 3)
    return figure


def by_depth(cells, panels):
    columns = subjects(panels)
    figure = new_figure(8.5)
    figure.set_figwidth(max(2.2 * len(columns), 8))
    grid = figure.subplots(4, len(columns), sharex=True, squeeze=False)
    rows = [(metric, split) for split in SPLITS for metric in METRICS]
    for (row, column), axes in np.ndenumerate(grid):
        (metric, split), (record, position, label) = rows[row], columns[column]
        depth_m = panels[record].depth_m
        shown = (depth_m >= 20) & (depth_m <= 80)
        for name in NAMES:
            errors = np.array(cells[record, split, name][f"{metric}_by_depth"][position])
            axes.plot(depth_m[shown], errors[shown], label=name, **STYLES[name])
        axes.set_title(label if row == 0 else "")
        axes.set_ylabel(f"{metric.upper()}, {SPLITS[split]}" if column == 0 else "")
        axes.set_xlabel("depth (m)" if row == 3 else "")
    _legend(figure, axes, 5)
    return figure


def sweep(setting, sweeps, cells, panels):
    """Errors at 12 months near 15 m against one setting, beside the default and a baseline."""
    columns = subjects({record: panels[record] for record in sweeps})
    figure = new_figure(5)
    grid = figure.subplots(2, len(columns), squeeze=False)
    for (row, column), axes in np.ndenumerate(grid):
        metric, (record, position, label) = METRICS[row], columns[column]
        for split, dashes in zip(SPLITS, ("--", "-"), strict=True):
            tried = sweeps[record][split][setting]
            beside = [
                cells[record, split, name] for name in (DEFAULT_FORECASTER, "damped-persistence")
            ]
            *errors, default, damped = (
                cell["near_15_m"][-1][metric][position] for cell in (*tried.values(), *beside)
            )
            axes.plot(errors, "." + dashes, color=RED, label=f"{PAPER_MODEL}, {split}")
            axes.axhline(default, ls=dashes, color=BLUE, label=f"{DEFAULT_FORECASTER}, {split}")
            axes.axhline(damped, ls=dashes, color=GREY, lw=0.9, label=f"damped, {split}")
        axes.set_xticks(range(len(tried)), map(str, tried), fontsize=8)
        axes.set(title="" if row else label, xlabel=setting if row else "")
        axes.set_ylabel("" if column else metric.upper())
    _legend(figure, axes, 2)
    return figure


def profiles(cells, record, panel):
    """A year forecast from its eve: profiles above their gradients, thermocline bounds as bars."""
    start, place = shown_year(panel)
    steps = start + 1 + np.arange(panel.axis.per_year)
    observed = panel.values[steps, place, :, variables(panel).index("temperature")]
    lines = {"observed": (observed, {"color": "black", "marker": "."})}
    for name, split, dashes in (
        (PAPER_MODEL, "random", "--"),
        (PAPER_MODEL, "later", "-"),
        (DEFAULT_FORECASTER, "later", "-"),
    ):
        values = np.array(cells[record, split, name]["profiles"], np.float32)
        lines[f"{name}, {split}"] = (values, STYLES[name] | {"linestyle": dashes})

    coldest, warmest = np.nanpercentile([values for values, _ in lines.values()], [0, 100])
    bands = -(-len(steps) // 6)
    figure = new_figure(4 * bands + 0.7)
    grid = figure.subplots(2 * bands, 6, sharex="row", sharey=True).reshape(bands, 2, 6)
    pairs = grid.transpose(0, 2, 1).reshape(-1, 2)
    years, months = np.divmod(panel.axis.month(steps), 12)
    for number, (label, (values, style)) in enumerate(lines.items()):
        found = thermoclines(record, panel, values)
        for step, (above, below) in enumerate(pairs[: len(steps)]):
            wet = np.isfinite(values[step])
            depth_m, gradient = panel.depth_m[wet], found.temperature_gradient.values[step, wet]
            above.plot(values[step, wet], depth_m, label=label, **style)
            below.plot(gradient[:-1], (depth_m[:-1] + depth_m[1:]) / 2, **style)
            bounds = [found[f"thermocline_{end}"].values[step] for end in ("top", "bottom")]
            bar = style | {"marker": "_", "transform": above.get_yaxis_transform()}
            above.plot([0.76 + 0.07 * number] * 2, bounds, **bar)
            above.set(title=calendar.month_abbr[months[step] + 1], xlabel="°C")
            above.set_xlim(coldest - 1, warmest + 0.45 * (warmest - coldest))
            below.set(xlabel="°C/m", ylim=(80, -2))
    figure.supylabel("depth (m)", fontsize="medium")
    figure.suptitle(f"{title(record)}, {years[0]}")
    _legend(figure, pairs[0, 0], 2)
    return figure
