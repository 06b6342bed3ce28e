"""Print the forecast skill tables: the default model, its ablation, the baselines and the peers.

Peers need the `peers` extra and about an hour on two cores. Their forecasts are kept in
benchmarks/results, so a stopped run goes on.
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.cells import RESULTS
from benchmarks.skill.peers import PEERS, on_anomalies
from benchmarks.skill.protocol import RECORDS, hindcast, load_panel, score, sums_by_year
from benchmarks.weights.ocean_mixer import LINEAR_PATH
from clinecast.forecast.distribution import Distribution
from clinecast.forecast.models.baselines import BASELINES
from clinecast.forecast.models.ocean_mixer import OceanMixer
from clinecast.forecast.verify.scores import TERMS, resampled_interval
from clinecast.nets.model_file import load_model_file

COLUMNS = ["Yellow T", "Yellow S", "Strait T", "Strait S", "Pacific T", "Black T", "Black S"]


def peer_prediction(peer, record, panel):
    kept = RESULTS / "peers" / f"{peer}.{record}.npy"
    if not kept.exists():
        mean = on_anomalies(PEERS[peer], panel).mean
        kept.parent.mkdir(parents=True, exist_ok=True)
        np.save(kept, mean)
    return Distribution(*[np.load(kept)] * 3)


def linear_path():
    stored = load_model_file(LINEAR_PATH, "forecast")
    return OceanMixer.from_state(stored.description, stored.arrays)


def across(scores, metric, model=0):
    """One metric for each column of the table, from a Dataset of scores for each record."""
    names = (f"temperature_{metric}", f"salinity_{metric}")
    return np.array([s[name].values[model] for s in scores for name in names if name in s])


def print_header(title):
    print(f"\n| {title} | {' | '.join(COLUMNS)} | Survey mean |\n{'|---' * (len(COLUMNS) + 2)}|")


def print_row(label, values, survey=None):
    cells = [*values, np.mean(values[:4]) if survey is None else survey]
    cells = (cell if isinstance(cell, str) else f"{cell:.3f}" for cell in cells)
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


def gain_intervals(predictions, rivals, panels):
    """95% intervals of skill minus a rival's (None: the seasonal mean's), by column and survey."""
    saved, references = [], []
    for prediction, rival, panel in zip(predictions, rivals, panels, strict=True):
        sums = sums_by_year(prediction, panel, rival)["by_year"].sum(4)
        square, reference = sums[:, TERMS.index("square")], sums[:, TERMS.index("observed"), 0]
        saved += [*((reference if rival is None else square[:, 1]) - square[:, 0])]
        references += [*reference]
    # The two surveys cover the same years, which are drawn together.
    shares = (
        np.mean([rows[at] / references[at].sum() for at in range(4)], 0)
        for rows in (saved, references)
    )
    pairs = [*zip(saved, references, strict=True), tuple(shares)]
    ends = (resampled_interval(top[:, None], bottom[:, None])[:, 0] for top, bottom in pairs)
    *columns, survey = (f"{low:.3f} to {high:.3f}" for low, high in ends)
    return columns, survey


def last_years(panel, years):
    kept = years * panel.axis.per_year
    return replace(
        panel, values=panel.values[-kept:], axis=panel.axis.starting_at(len(panel.values) - kept)
    )


def single_columns(panel):
    for place in range(len(panel.lat_deg)):
        at = [place]
        yield replace(
            panel, values=panel.values[:, at], lat_deg=panel.lat_deg[at], lon_deg=panel.lon_deg[at]
        )


def default_scores(panels):
    return [score(hindcast(OceanMixer(), panel), panel) for panel in panels]


def print_cuts(panels):
    print_header("Cut records")
    scores = default_scores(last_years(panel, 12) for panel in panels)
    print_row("Last 12 years: Ocean-Mixer", across(scores, "skill"))
    print_row("Last 12 years: damped persistence", across(scores, "skill", 1))
    print_row("Last 12 years: coverage", across(scores, "coverage"))
    gains, coverages = [], []
    for panel in panels:
        scores, shape = default_scores(single_columns(panel)), (-1, panel.values.shape[3])
        gains += [*(across(scores, "skill") - across(scores, "skill", 1)).reshape(shape).T]
        coverages += [*across(scores, "coverage").reshape(shape).T]

    def tally(passes):
        return [f"{np.sum(column)} of {len(column)}" for column in passes]

    print_row("Each column alone: median gain", [np.nanmedian(gain) for gain in gains])
    print_row("Worst gain", [np.nanmin(gain) for gain in gains], "")
    print_row("Columns with a gain under -0.02", tally(gain < -0.02 for gain in gains), "")
    outside = tally(abs(coverage - 0.8) > 0.1 for coverage in coverages)
    print_row("Columns with coverage outside 70-90%", outside, "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--no-cuts", action="store_true", help="skip short records and columns")
    options = parser.parse_args()
    panels = [load_panel(record) for record in RECORDS]

    def skill_row(label, predictions):
        print_row(label, across(map(score, predictions, panels), "skill"))
        return predictions

    print_header("Skill")
    for baseline in BASELINES[1:]:
        skill_row(baseline.name, [hindcast(baseline(), panel) for panel in panels])
    rivals = {}
    for peer in options.peers:
        runs = zip(RECORDS, panels, strict=True)
        rivals[peer] = skill_row(peer, [peer_prediction(peer, *run) for run in runs])
    rivals["linear path"] = skill_row("linear path", [hindcast(linear_path(), p) for p in panels])
    ours = skill_row("**Ocean-Mixer**", [hindcast(OceanMixer(), panel) for panel in panels])
    print_row("its 95% interval", *gain_intervals(ours, [None] * len(panels), panels))
    for name in ("linear path", "chronos-2", "chronos-2-own-anomalies"):
        if name in rivals:
            print_row(f"its gain over {name}", *gain_intervals(ours, rivals[name], panels))
    print_row("its coverage", across(map(score, ours, panels), "coverage"))
    if not options.no_cuts:
        print_cuts(panels)


if __name__ == "__main__":
    main()
