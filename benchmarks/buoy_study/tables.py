"""The buoy study's tables, beside the figures that the paper printed."""

import warnings

import numpy as np
from scipy import stats

from benchmarks.buoy_study.fits import PAPER_STEPS, Preset
from benchmarks.buoy_study.samples import FOLDS, SPLITS, Parts
from benchmarks.cells import markdown_table

NAMES = {
    "tsmixer": "TSMixer",
    "rnn": "RNN",
    "lstm": "LSTM",
    "gru": "GRU",
    "tcn": "TCN",
    "transformer": "Transformer",
    "dlinear": "DLinear",
    "itransformer": "iTransformer",
    "mamba": "Mamba",
    "control": "TSMixer, control",
    "kept": "TSMixer, published size",
    "default": "clinecast's default",
    "threshold": "Lens threshold",
    "nearest": "Nearest training cast",
    "constant": "Always one half",
}
_TEST_ONLY = ("control", "kept")
BESIDE = ("default", "threshold", "nearest", "constant")
# Validation accuracy, MSE and R2, then t and p against TSMixer.
PUBLISHED = {
    "tsmixer": (0.7994, 0.1591, 0.3632),
    "rnn": (0.6471, 0.2208, 0.1163, 5.3506, 0.0059),
    "lstm": (0.7248, 0.2109, 0.1559, 4.1660, 0.0141),
    "gru": (0.8013, 0.1459, 0.4162, -4.3121, 0.0125),
    "tcn": (0.7994, 0.1476, 0.4091, -1.9722, 0.1199),
    "transformer": (0.6309, 0.2259, 0.0960, 4.8380, 0.0084),
    "dlinear": (0.6495, 0.2174, 0.1298, 5.3194, 0.0060),
    "itransformer": (0.6796, 0.2036, 0.1852, 3.5243, 0.0242),
    "mamba": (0.7581, 0.1985, 0.2057, 5.8232, 0.0043),
}
PUBLISHED_TABLE_3 = ("0.870 ± 0.010", "0.803 ± 0.041", "0.815 ± 0.040", "0.766 to 0.865", "1.8")


def by_fold(folds, part, score="accuracy"):
    return np.array([cell[part][score] for cell in folds])


def spread(values):
    return f"{np.mean(values):z.3f} ± {np.std(values, ddof=1):.3f}"


def interval(mean, deviation):
    """Student's 95% interval of a mean over the folds."""
    half = stats.t.ppf(0.975, FOLDS - 1) * deviation / FOLDS**0.5
    return f"{mean - half:.3f} to {mean + half:.3f}"


def paired(first, second):
    """The paired t-test over folds."""
    if np.array_equal(first, second):
        return ""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        test = stats.ttest_rel(first, second)
    return _t_and_p(test.statistic, test.pvalue)


def _t_and_p(t, p):
    return f"{t:.1f} ({p:.3f})" if p >= 0.001 else f"{t:.1f} (<0.001)"


def _training_s(folds):
    return f"{np.mean([cell['training_s'] for cell in folds]):.1f}" if "loss" in folds[0] else ""


def _table_3(results):
    rows = [["TSMixer", "Published", *PUBLISHED_TABLE_3]]
    for split, title in SPLITS.items():
        for name in ("tsmixer", *BESIDE):
            folds = results[split, name, PAPER_STEPS]
            training, validation, test = (by_fold(folds, part) for part in Parts._fields)
            shown = [
                spread(training) if name == "tsmixer" else "",
                spread(validation),
                spread(test),
            ]
            limits = interval(test.mean(), test.std(ddof=1))
            rows.append([NAMES[name], title, *shown, limits, _training_s(folds)])
    header = ["Model", "Split", "Training", "Validation", "Test", "Test, 95%", "Seconds a fold"]
    return markdown_table(header, rows)


def _table_4(results, names):
    """Accuracy and its t-tests in one table, and MSE and R2 in another."""
    accuracy, error = [], []
    for name in names:
        printed = PUBLISHED.get(name, ("",) * 3)
        accuracy.append([NAMES[name], printed[0], _t_and_p(*printed[3:]) if printed[3:] else ""])
        error.append([NAMES[name], *printed[1:3]])
        for split in SPLITS:
            folds, mixer = (results[split, one, PAPER_STEPS] for one in (name, "tsmixer"))
            own = by_fold(folds, "validation")
            accuracy[-1] += [spread(own), paired(by_fold(mixer, "validation"), own)]
            error[-1] += [spread(by_fold(folds, "validation", score)) for score in ("mse", "r2")]
    sources = ["Published", *SPLITS.values()]
    return [
        markdown_table(["Model", *(h for s in sources for h in (s, "t (p)"))], accuracy),
        markdown_table(["Model", *(h for s in sources for h in (f"{s}: MSE", "R²"))], error),
    ]


def _test_table(results, names):
    default, rows = by_fold(results["unseen", "default", PAPER_STEPS], "test"), []
    for name in names:
        leaky, folds = (results[split, name, PAPER_STEPS] for split in SPLITS)
        own = by_fold(folds, "test")
        others = (by_fold(folds, "test", s).mean() for s in ("average_precision", "f1", "mse"))
        accuracies = "" if name == "kept" else spread(by_fold(leaky, "test")), spread(own)
        rows.append([NAMES[name], *accuracies, paired(default, own), *others])
    header = [*SPLITS.values(), "t (p)", "Average precision", "F1", "MSE"]
    return markdown_table(["Model", *header], rows)


def _length_table(results, lengths):
    runs = [(f"TSMixer, {steps} casts", "tsmixer", steps) for steps in lengths]
    rows = [
        [title, *(spread(by_fold(results[split, name, steps], "test")) for split in SPLITS)]
        for title, name, steps in runs + [(NAMES[name], name, PAPER_STEPS) for name in BESIDE]
    ]
    return markdown_table(["Model", *SPLITS.values()], rows)


def _speed_table(default_s, epoch_s):
    rows = [[NAMES["default"], "five whole folds", f"{sum(default_s):.0f}", ""]]
    for precision in ("float32", "bfloat16"):
        total = FOLDS * Preset.epochs * epoch_s[precision]
        timed = f"one epoch: {epoch_s[precision]:.1f} s"
        ratio = f"{total / sum(default_s):.1f}"
        rows.append([f"{NAMES['kept']}, {precision}", timed, f"{total:.0f} (scaled up)", ratio])
    return markdown_table(["Model", "Timed", "Five folds, CPU seconds", "Ratio"], rows)


def study_tables(samples, results, lengths, default_s, epoch_s):
    names = [name for name in NAMES if ("unseen", name, PAPER_STEPS) in results]
    accuracy, error = _table_4(results, [name for name in names if name not in _TEST_ONLY])
    groups = (samples.buoy[samples.fold["unseen"] == fold] for fold in range(FOLDS))
    tables = {
        f"{len(samples.row)} samples of {samples.vectors.shape[1]} features": markdown_table(
            ["Fold of buoys", "Samples"], [[", ".join(np.unique(g)), len(g)] for g in groups]
        ),
        "Table 3: accuracy": _table_3(results),
        "Table 4: validation accuracy, and TSMixer's paired t-test against each": accuracy,
        "Table 4: validation MSE and R²": error,
        "Test accuracy; on unseen buoys, the default's t-test and more scores": _test_table(
            results, names
        ),
        "Test accuracy by sequence length": _length_table(results, lengths),
        "Training time": _speed_table(default_s, epoch_s),
    }
    return "\n\n".join(f"### {title}\n\n{table}" for title, table in tables.items())
