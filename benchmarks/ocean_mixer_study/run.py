"""Repeat the Ocean-Mixer paper's experiments, by its random split and on later years.

Prints the tables and draws the figures of docs/ocean-mixer-paper.md. Finished cells are kept, so
a stopped run goes on.
"""

import argparse
import re
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from PIL import Image

from benchmarks.cells import RESULTS, Cells
from benchmarks.ocean_mixer_study import figures
from benchmarks.ocean_mixer_study.experiment import Experiment
from benchmarks.ocean_mixer_study.tables import NAMES, PAPER_MODEL, SPLITS, all_tables
from benchmarks.skill.protocol import RECORDS, load_panel
from clinecast.core.record import MEASURED
from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.panel import Panel
from clinecast.papers.ocean_mixer.windows import WINDOW_YEARS
from clinecast.simulate.sea import synthetic_sea

PAGE = Path(__file__).parents[2] / "docs" / "ocean-mixer-paper.md"
SWEPT_FROM = {"embedding": 4, "subsequences": 3}


@dataclass(frozen=True)
class Preset:
    records: tuple[str, ...]
    detailed: tuple[str, ...]
    """The records that also get the two sweeps and the figure of profiles."""
    updates: int
    folds: int
    most_swept: int | None = None


PRESETS = {
    "tiny": Preset(("synthetic_sea",), ("synthetic_sea",), updates=1, folds=2, most_swept=2),
    "reduced": Preset(
        ("yellow_sea", "equatorial_pacific", "black_sea"),
        ("yellow_sea", "black_sea"),
        updates=1000,
        folds=1,
    ),
    "full": Preset(RECORDS, RECORDS, updates=10_000, folds=5),
}


def synthetic_panel():
    sea = synthetic_sea(years=16, shape=(1, 3), levels=5, land_share=0)
    sea = sea.isel(time=slice(0, None, 2)).stack(place=("lat", "lon"))
    values = sea[["temperature", "salinity"]].to_dataarray()
    values = values.transpose("time", "place", "depth", "variable").values
    place = sea.depth.values, sea.lat.values, sea.lon.values
    return Panel(
        np.ascontiguousarray(values), MonthAxis(12 * int(sea.time.dt.year[0]), 2), MEASURED, *place
    )


def run(panels, preset, kept):
    """Cells by (record, split, model), and the sweeps' by record, split, setting and value."""
    cells, sweeps = {}, {record: {} for record in preset.detailed}
    for record, panel in panels.items():
        window = WINDOW_YEARS * panel.axis.per_year
        swept = {
            "embedding": [2, 4, 8, 16, 32],
            "subsequences": [n for n in range(1, window + 1) if window % n == 0],
        }
        for split in SPLITS:
            print(f"{record}, {split} split", file=sys.stderr)
            experiment = Experiment(record, panel, split, preset.updates, preset.folds)
            for name in NAMES:
                key = (record, split, name)
                cells[key] = kept.get(key, partial(experiment.run, name))
            if record in sweeps:
                tuned = cells[record, split, PAPER_MODEL]["settings"]
                rate = {key: value for key, value in tuned.items() if key == "learning_rate"}
                sweeps[record][split] = {
                    setting: {
                        value: kept.get(
                            (record, split, PAPER_MODEL, *settings.values()),
                            partial(experiment.run, PAPER_MODEL, settings),
                        )
                        for value in values[: preset.most_swept]
                        for settings in [SWEPT_FROM | {setting: value} | rate]
                    }
                    for setting, values in swept.items()
                }
    return cells, sweeps


@rc_context(figures.LOOK)
def draw(cells, sweeps, panels, folder):
    drawn = {"redundancy": figures.redundancy(panels), "depth": figures.by_depth(cells, panels)}
    drawn |= {name: figures.sweep(name, sweeps, cells, panels) for name in SWEPT_FROM}
    drawn |= {record: figures.profiles(cells, record, panels[record]) for record in sweeps}
    for name, figure in drawn.items():
        path = folder / f"ocean_mixer_paper_{name}.png"
        figure.savefig(path, dpi=90)
        # A palette makes the file a third of the size.
        Image.open(path).quantize(128).save(path, optimize=True)


def with_tables(page, tables):
    """`page` with each table put between its `<!-- name -->` and the next `<!-- end -->`."""
    pattern = rf"<!-- ({'|'.join(tables)}) -->.*?<!-- end -->"
    return re.sub(
        pattern, lambda m: f"<!-- {m[1]} -->\n\n{tables[m[1]]}\n\n<!-- end -->", page, flags=re.S
    )


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", choices=PRESETS, default="reduced")
    parser.add_argument("--results", type=Path, default=RESULTS, help="for cells and figures")
    parser.add_argument("--redo", nargs="+", default=(), help="models, records or splits")
    parser.add_argument("--docs", action="store_true", help="put tables and figures in the docs")
    options = parser.parse_args(arguments)
    preset = PRESETS[options.preset]
    panels = {
        record: load_panel(record) if record in RECORDS else synthetic_panel()
        for record in preset.records
    }
    kept = Cells(options.results / f"ocean_mixer_study_{options.preset}.json", options.redo)
    cells, sweeps = run(panels, preset, kept)
    tables = all_tables(cells, panels)
    print(*tables.values(), sep="\n\n")
    print(f"\nCPU time of all cells: {sum(cell['cpu_s'] for cell in kept.kept.values()):.0f} s")
    draw(cells, sweeps, panels, PAGE.parent / "images" if options.docs else options.results)
    if options.docs:
        PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8"), tables), encoding="utf-8")


if __name__ == "__main__":
    main()
