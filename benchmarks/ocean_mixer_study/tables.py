"""The study's Markdown tables, from cells keyed by (record, split, model)."""

import numpy as np

from benchmarks.cells import markdown_table
from benchmarks.ocean_mixer_study.experiment import HORIZONS_MONTHS, near_15_m, variables
from clinecast.forecast.seasons import seasonal_mean
from clinecast.forecast.verify.scores import scores_from_sums
from clinecast.nets.registry import DEFAULT_FORECASTER, FORECASTERS

SPLITS = {"random": "random (leaky)", "later": "later years"}
PAPER_MODEL = "ocean-mixer-paper"
RIVALS = ("ridge", "lstm", "knn", "scinet", PAPER_MODEL)
NAMES = (*RIVALS, *(name for name in FORECASTERS if name not in RIVALS))
METRICS = ("mae", "rmse")

# Table 1 of the paper, on (model as in RIVALS, metric, variable, horizon), in thousandths.
PUBLISHED = np.array([
    [[[284, 334, 465, 512], [205, 281, 455, 601]], [[301, 351, 481, 522], [215, 291, 417, 588]]],
    [[[304, 416, 481, 598], [351, 387, 485, 531]], [[299, 422, 463, 515], [386, 394, 471, 527]]],
    [[[344, 416, 502, 711], [296, 388, 436, 591]], [[313, 408, 496, 681], [277, 354, 412, 574]]],
    [[[274, 304, 382, 477], [264, 299, 401, 418]], [[251, 299, 365, 435], [251, 287, 349, 412]]],
    [[[112, 138, 194, 288], [107, 113, 186, 286]], [[108, 143, 188, 216], [123, 132, 176, 275]]],
]) / 1000  # fmt: skip


def title(record):
    return record.replace("_", " ").title()


def subjects(panels):
    """Each record's variables: the record, the variable's position, and a label."""
    return [
        (record, position, f"{title(record)} {name[0].upper()}")
        for record, panel in panels.items()
        for position, name in enumerate(variables(panel))
    ]


def _marked(values, best, digits=3):
    """The columns of `values` as text, with the best of each in bold."""
    values = np.round(values, digits) + 0.0
    return [
        [
            f"**{x:.{digits}f}**" if x == top else f"{x:.{digits}f}"
            for x, top in zip(row, best(values, axis=0), strict=True)
        ]
        for row in values
    ]


def _by_horizon(header, names, errors):
    """From `errors` on (model, column, horizon)."""
    texts = np.reshape(_marked(errors.reshape(len(names), -1), np.min), errors.shape)
    rows = [[name, *map(" ".join, row)] for name, row in zip(names, texts, strict=True)]
    return markdown_table(header, rows)


def published():
    header = ["Published", "MAE, T", "MAE, S", "RMSE, T", "RMSE, S"]
    return _by_horizon(header, RIVALS, PUBLISHED.reshape(len(RIVALS), 4, -1))


def _errors(cells, record, position, splits):
    return np.array(
        [
            [
                [horizon[metric][position] for horizon in cells[record, split, name]["near_15_m"]]
                for metric in METRICS
                for split in splits
            ]
            for name in NAMES
        ]
    )


def table_1(cells, panels):
    header = [f"{metric.upper()}, {split}" for metric in METRICS for split in SPLITS.values()]
    return "\n\n".join(
        _by_horizon([label, *header], NAMES, _errors(cells, record, position, SPLITS))
        for record, position, label in subjects(panels)
    )


def margins(cells, panels):
    """How far the published design's MAE lies below SCINet's: the paper's main claim."""

    def margin(mae):
        below = 1 - mae[RIVALS.index(PAPER_MODEL)] / mae[RIVALS.index("scinet")]
        return f"{below.min():+.0%} to {below.max():+.0%}"

    rows = [
        [label, margin(PUBLISHED[:, 0, position])]
        + [margin(_errors(cells, record, position, [split])[:, 0]) for split in SPLITS]
        for record, position, label in subjects(panels)
    ]
    return markdown_table(["MAE below SCINet's", "published (its data)", *SPLITS.values()], rows)


def skill(cells, panels):
    columns, tables = subjects(panels), []
    for split, heading in SPLITS.items():
        for record in panels:
            if len({tuple(cells[record, split, name]["count"]) for name in NAMES}) > 1:
                raise SystemExit(f"{record}, {split}: the models were scored on different values")
        values = [[cells[r, split, name]["skill"][v] for r, v, _ in columns] for name in NAMES]
        rows = [[name, *row] for name, row in zip(NAMES, _marked(values, np.max), strict=True)]
        tables.append(markdown_table([f"Skill, {heading}", *(c[2] for c in columns)], rows))
    return "\n\n".join(tables)


def verdict(cells, panels):
    """The default against the best of all others on later years, overall and in Table 1."""
    order = [DEFAULT_FORECASTER, *(name for name in NAMES if name != DEFAULT_FORECASTER)]
    rows = []
    for record, position, label in subjects(panels):
        by_year = np.concatenate([cells[record, "later", name]["by_year"] for name in order], 2)
        sums = {"by_year": by_year[[position]], "by_depth": by_year[[position]].sum(3)}
        found = scores_from_sums(sums, {"x": ""})
        gain = "{:+.3f} ({:+.3f} to {:+.3f})".format(
            *(float(found[f"x_gain{end}"]) for end in ("", "_low", "_high"))
        )
        best = _errors(cells, record, position, ["later"]).argmin(0).ravel()
        winners = zip(*np.unique(np.array(NAMES)[best], return_counts=True), strict=True)
        tally = ", ".join(f"{name} {n}" for name, n in sorted(winners, key=lambda pair: -pair[1]))
        rows.append([label, order[int(found.x_best_baseline)], gain, tally])
    cells_each = len(METRICS) * len(HORIZONS_MONTHS)
    header = ["Later years", "Best other model", "Default's gain in skill (95%)"]
    return markdown_table([*header, f"Least error near 15 m, of {cells_each}"], rows)


def chosen(cells, panels):
    def text(cell):
        return ", ".join(
            f"{key.removeprefix('learning_')} {value}" for key, value in cell["settings"].items()
        )

    rows = [
        [f"{title(record)}, {split}", *(text(cells[record, split, name]) for name in RIVALS)]
        for record in panels
        for split in SPLITS
    ]
    return markdown_table(["Chosen", *RIVALS], rows)


def thermocline(cells, panels):
    def text(cell):
        return "{:.0%} {:.1f} {:.1f} {:.3f}".format(*cell["thermocline"])

    columns = [(record, split) for record in panels for split in SPLITS]
    rows = [[name, *(text(cells[*column, name]) for column in columns)] for name in NAMES]
    return markdown_table(["Thermocline", *(f"{title(r)}, {s}" for r, s in columns)], rows)


def redundancy(panels):
    """Correlation of the two interleaved halves of each series near 15 m; the median is shown."""

    def likeness(values):
        values = np.ma.masked_invalid(values.reshape(len(values), -1)[: len(values) // 2 * 2])
        pairs = [
            pair for pair in zip(values[::2].T, values[1::2].T, strict=True) if pair[0].count()
        ]
        return float(np.median([np.ma.corrcoef(*pair)[0, 1] for pair in pairs]))

    rows = []
    for record, position, label in subjects(panels):
        panel = panels[record]
        steps = np.arange(len(panel.values))
        anomalies = panel.values - seasonal_mean(panel, steps[-1], steps)
        parts = (x[:, :, near_15_m(panel), position] for x in (panel.values, anomalies))
        rows.append([label, *map(likeness, parts)])
    return markdown_table(["Even against odd steps", "Values", "Anomalies"], rows, digits=2)


def all_tables(cells, panels):
    of_cells = (margins, verdict, skill, table_1, thermocline, chosen)
    tables = {make.__name__: make(cells, panels) for make in of_cells}
    return tables | {"published": published(), "redundancy": redundancy(panels)}
