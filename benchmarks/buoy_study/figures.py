"""The buoy study's loss curves and its boxes by sequence length."""

import math

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from benchmarks.buoy_study.fits import PAPER_STEPS
from benchmarks.buoy_study.samples import SPLITS, Parts
from benchmarks.buoy_study.tables import NAMES, by_fold

_COLOURS = {"random": "#d55e00", "unseen": "#0072b2"}
_DPI = 80


def draw_losses(results, path):
    """TSMixer's losses, with a line a fold and a dot on the weights that were kept."""
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, (split, title) in zip(panels, SPLITS.items(), strict=True):
        for cell in results[split, "tsmixer", PAPER_STEPS]:
            loss = cell["loss"]
            lines = [
                *axes.plot([np.nan, *loss["training"]], color="0.55", lw=1),
                *axes.plot(
                    loss["validation"], "o-", color=_COLOURS[split], markevery=[loss["best_epoch"]]
                ),
            ]
        lines.append(axes.axhline(math.log(2), color="k", ls=":"))
        axes.legend(lines, ["Training", "Validation", NAMES["constant"]], frameon=False)
        axes.set(title=title, xlabel="Epoch", yscale="log")
        axes.yaxis.set(major_formatter="{x:g}", minor_locator=NullLocator())
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5, 7)))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    panels[0].set_ylabel("Binary cross-entropy")
    figure.savefig(path, dpi=_DPI)


def draw_lengths(results, lengths, path):
    """Accuracy and training time over the folds, as boxes."""
    figure = Figure(figsize=(11, 3.4), layout="constrained")
    panels, places = figure.subplots(1, 4), np.arange(len(lengths))
    for axes, part in zip(panels, [*Parts._fields, None], strict=True):
        for shift, (split, title) in zip((-0.18, 0.18), SPLITS.items(), strict=True):
            runs = [results[split, "tsmixer", steps] for steps in lengths]
            axes.boxplot(
                [by_fold(r, part) if part else [cell["training_s"] for cell in r] for r in runs],
                positions=places + shift,
                widths=0.3,
                whis=(0, 100),
                patch_artist=True,
                boxprops={"facecolor": _COLOURS[split], "edgecolor": _COLOURS[split]},
                medianprops={"color": "k", "linewidth": 0.6},
                whiskerprops={"color": _COLOURS[split]},
                capprops={"color": _COLOURS[split]},
                label=title,
            )
        axes.set_xticks(places, map(str, lengths))
        axes.set(xlabel="Casts in a window", title="Training, CPU seconds")
        if part:
            axes.set(title=f"{part.capitalize()} accuracy", ylim=(0.35, 1))
            axes.axhline(0.5, color="k", ls=":", label=NAMES["constant"])
    default = by_fold(results["unseen", "default", PAPER_STEPS], "test").mean()
    panels[2].axhline(default, color="#009e73", label=f"{NAMES['default']}, unseen buoys")
    figure.legend(*panels[2].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, dpi=_DPI)
