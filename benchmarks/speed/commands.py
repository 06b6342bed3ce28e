"""Time every feature, through the command line and Python, beside its peer or floor.

    python -m benchmarks.speed.commands                                   # all rows at three sizes
    python -m benchmarks.speed.commands help 'eddies-*'                   # some rows
    python -m benchmarks.speed.commands forecast --sizes large paper      # the full 6.3 GB grid

All inputs are synthetic. CLI times are of the whole process; Python times are of one call, after
a small one that pays for the imports. Ratios are ours over the floor's, measured alike, so lower
is better. Chronos needs the `peers` extra.
"""

import argparse
import compileall
import fnmatch
import importlib.util
import os
import shutil
import tempfile
from pathlib import Path

from benchmarks.speed import measure
from benchmarks.speed.features import FEATURES, SIZES

_HEADER = "row|size|MB|CLI s|peak GB|Python s|against|its s|CLI ratio|Python ratio"


def print_row(*cells):
    print(
        "|", " | ".join(f"{c:.3g}" if isinstance(c, float) else c for c in cells), "|", flush=True
    )


def input_for(feature, size, folder):
    """The feature's input at this size, made once."""
    amount = round(feature.usual * SIZES[size])
    suffix = ".zarr" if feature.maker.endswith("zarr") else ".nc"
    path = folder / f"synthetic_{feature.maker}_{amount}{suffix}"
    if not path.exists():
        draft = path.with_name(f"draft{suffix}")
        measure.call("benchmarks.speed.inputs", feature.maker, ([draft, amount], {}))
        draft.rename(path)
    return path


def time_help(_scratch):
    ours, bare = (
        min(measure.command(*words) for _ in range(20))
        for words in (["-m", "clinecast", "--help"], ["-c", "pass"])
    )
    ratio = ours.process_s / bare.process_s
    print_row("help", "", "", *ours[:2], "", "bare Python", bare.process_s, ratio, "")


def time_export(scratch):
    """Exporting takes no input, so it has one size. Its floor is importing what it needs."""
    options = {"output": scratch / "warning.onnx"}
    cli = measure.command("-m", "clinecast", "eddies", "export", "-o", options["output"])
    python = measure.call("clinecast", "export_eddy_model", ([], options), ([], options))
    floor_s = measure.command("-c", "import onnx, onnxscript, torch, xarray").process_s
    ours = *cli[:2], python.call_s
    print_row("eddies-export", "", "", *ours, "imports", floor_s, cli.process_s / floor_s, "")


def cache(files):
    """Read the files, so that neither side of a ratio waits for the disk."""
    for file in files:
        with file.open("rb") as stream:
            while stream.read(2**20):
                pass


def time_feature(name, size, folder, scratch, cli_only):
    """Print a line for each of the feature's floors, and give its command's measure."""
    feature = FEATURES[name]
    path, small = (input_for(feature, each, folder) for each in (size, "small"))
    options = dict(feature.options)
    if feature.output:
        options["output"] = scratch / feature.output
    if feature.report:
        options["report"] = scratch / "report.html"
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
    files = [path] if path.is_file() else [file for file in path.rglob("*") if file.is_file()]
    megabytes = f"{sum(file.stat().st_size for file in files) / 1e6:,.0f}"

    cache(files)
    cli = measure.command("-m", "clinecast", *feature.command.split(), path, *flags)
    python_s = ""
    if not cli_only:
        calls = ([small], options), ([path], options)
        python_s = measure.call("clinecast", feature.function, *calls).call_s
    ours = name, size, megabytes, cli.process_s, cli.peak_gb, python_s
    for floor in feature.floors:
        warm_up, work = (([each, scratch / "floor.nc"], {}) for each in (small, path))
        cache(files)
        try:
            whole = warm = measure.call("benchmarks.speed.floors", floor, work)
        except ChildProcessError as fault:
            print_row(*ours, floor, f"not run: {fault}", "", "")
            continue
        if python_s and not whole.scaled:
            warm = measure.call("benchmarks.speed.floors", floor, warm_up, work)
        seconds = whole.call_s if whole.scaled else whole.process_s
        ratios = cli.process_s / seconds, python_s and python_s / warm.call_s
        print_row(*ours, floor + " (scaled from a part)" * whole.scaled, seconds, *ratios)
    return cli


_ONE_SIZE = {"help": time_help, "eddies-export": time_export}
_ROWS = [*_ONE_SIZE, *FEATURES]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("rows", nargs="*", default=["*"], help=f"of: {' '.join(_ROWS)}")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES)[:3])
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the inputs, for reruns")
    parser.add_argument("--cli-only", action="store_true", help="leave out the Python calls")
    parser.add_argument("--cpu", action="store_true", help="count CPU seconds, on a busy machine")
    asked = parser.parse_args()
    if asked.cpu:
        os.environ[measure.CPU_CLOCK] = "1"
    names = [n for n in _ROWS if any(fnmatch.fnmatch(n, row) for row in asked.rows)]
    if not names:
        parser.error(f"no row is called {' or '.join(asked.rows)}")
    # An installed package has its bytecode, so a checkout is given its own.
    compileall.compile_dir(Path(importlib.util.find_spec("clinecast").origin).parent, quiet=1)

    print_row(*_HEADER.split("|"))
    print_row(*["---"] * len(_HEADER.split("|")))
    growth = []
    with tempfile.TemporaryDirectory() as temporary:
        folder, scratch = (asked.keep or Path(temporary)).resolve(), Path(temporary, "results")
        folder.mkdir(parents=True, exist_ok=True)
        for name in names:
            if name in _ONE_SIZE:
                _ONE_SIZE[name](Path(temporary))
                continue
            measures = {}
            for size in asked.sizes:
                scratch.mkdir()
                measures[size] = time_feature(name, size, folder, scratch, asked.cli_only)
                shutil.rmtree(scratch)
            for less, more in ("usual", "large"), ("large", "paper"):
                if {less, more} <= measures.keys():
                    ratios = [
                        a / b for a, b in zip(measures[more][:2], measures[less][:2], strict=True)
                    ]
                    growth.append((name, f"{less} to {more}", *ratios))
    if growth:
        print(
            "\n| row | ten times the input | time ratio | memory ratio |\n| --- | --- | --- | --- |"
        )
        for row in growth:
            print_row(*row)


if __name__ == "__main__":
    main()
