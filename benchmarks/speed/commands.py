"""Time every feature, through the command line and Python, beside its peer or floor.

    python -m benchmarks.speed.commands                                   # the usual rows
    python -m benchmarks.speed.commands help 'eddies-*'                   # some rows
    python -m benchmarks.speed.commands forecast --sizes large paper      # the full 6.3 GB grid

CLI times are of the whole process; Python times are of one call, after a small one that pays for
the imports. Ratios are ours over the floor's, measured alike, so lower is better. Two more tables
follow: what a report adds to its command, and what ten times the input costs.

All inputs are synthetic but the Yellow Sea, which needs CLINECAST_DATA. Chronos needs the `peers`
extra.
"""

import argparse
import compileall
import fnmatch
import importlib.util
import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed import measure
from benchmarks.speed.features import FEATURES, SIZES, USUAL_ROWS, Synthetic

_TIMES = "row|size|MB|CLI s|peak GB|Python s|against|its s|CLI ratio|Python ratio"
_REPORTS = "row|size|CLI s|with its report, s|ratio"
_GROWTH = "row|sizes|input ratio|output ratio|CLI ratio|Python ratio|memory ratio"
_YELLOW_SEA = "Yellow Sea"
_EXPORT_IMPORTS = {"onnx": "onnx, onnxscript, torch, xarray", "c": "xarray"}


def print_row(*cells):
    texts = [f"{cell:.3g}" if isinstance(cell, float) else cell or "" for cell in cells]
    print("|", " | ".join(texts), "|", flush=True)


def print_table(header, rows=()):
    titles = header.split("|")
    print()
    for row in (titles, ["---"] * len(titles), *rows):
        print_row(*row)


def ratio(top, bottom):
    """None if either was not measured."""
    return top / bottom if top and bottom else None


def files_in(path):
    return [path] if path.is_file() else [file for file in path.rglob("*") if file.is_file()]


def size_bytes(*paths):
    return sum(file.stat().st_size for path in paths for file in files_in(path))


def cache(*paths):
    """Read the files, so that neither side of a ratio waits for the disk."""
    for file in (file for path in paths for file in files_in(path)):
        with file.open("rb") as stream:
            while stream.read(2**20):
                pass


class Timing(NamedTuple):
    """Of a row or a floor at one size."""

    process_s: float
    python_s: float | None = None
    peak_gb: float | None = None
    input_bytes: int | None = None
    output_bytes: int | None = None
    scaled: bool = False


class Timer:
    """Makes each input once, and times nothing twice."""

    def __init__(self, inputs, scratch, sizes, cli_only):
        self._inputs, self._scratch = inputs, scratch
        self._sizes, self._cli_only = sizes, cli_only
        self._timed = {}

    def against(self, floor, feature):
        """By size: the Timing of a floor, or of another row, on the source of `feature`."""
        if floor in FEATURES:
            return self.row(floor, feature.source)
        key = floor, feature.source
        if key not in self._timed:
            self._timed[key] = self._floor(floor, feature.source)
        return self._timed[key]

    def row(self, name, source):
        """By size."""
        if (name, source) not in self._timed:
            feature = replace(FEATURES[name], source=source)
            by_size = {size: self.command(feature, size) for size in self._sizes}
            calls = {size: self._call(feature, size) for size in ("small", *self._sizes)}
            self._timed[name, source] = self._with_python(
                by_size, "clinecast", feature.function, calls
            )
        return self._timed[name, source]

    def command(self, feature, size, *, report=False):
        (source,), options = self._call(feature, size)
        inputs = [source, *(options[key] for key in _made(feature.options))]
        if report:
            options["report"] = self._scratch / "report.html"
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
        self._clear_scratch()
        cache(*inputs)
        run = measure.command("-m", "clinecast", *feature.command.split(), source, *flags)
        sizes = size_bytes(*inputs), size_bytes(self._scratch)
        return Timing(run.process_s, None, run.peak_gb, *sizes)

    def _floor(self, floor, source):
        def call(size):
            return [self._file(source, size), self._scratch / f"{size}.nc"], {}

        by_size = {}
        for size in self._sizes:
            self._clear_scratch()
            cache(self._file(source, size))
            run = measure.call("benchmarks.speed.floors", floor, call(size))
            by_size[size] = Timing(run.process_s)
            if run.scaled:
                by_size[size] = Timing(run.call_s, run.call_s, scaled=True)
        if run.scaled:
            return by_size
        calls = {size: call(size) for size in ("small", *self._sizes)}
        return self._with_python(by_size, "benchmarks.speed.floors", floor, calls)

    def _with_python(self, by_size, module, function, calls):
        """The small call comes first, to pay for the imports."""
        if self._cli_only:
            return by_size
        self._clear_scratch()
        _warm_up, *runs = measure.calls(module, function, calls["small"], *map(calls.get, by_size))
        return {
            size: timing._replace(python_s=run.call_s)
            for (size, timing), run in zip(by_size.items(), runs, strict=True)
        }

    def _call(self, feature, size):
        """The arguments and the options of the feature's function."""
        options = dict(feature.options)
        for key in _made(options):
            options[key] = self._file(options[key], size)
        if feature.output:
            options["output"] = self._scratch / f"{size}_{feature.output}"
        return [self._file(feature.source, size)], options

    def _file(self, source, size):
        if isinstance(source, Path):
            return source
        amount = source.amount(size)
        path = self._inputs / f"synthetic_{source.maker}_{amount}{source.suffix}"
        if not path.exists():
            draft = path.with_name(f"draft{source.suffix}")
            measure.call("benchmarks.speed.inputs", source.maker, ([draft, amount], {}))
            draft.rename(path)
        return path

    def _clear_scratch(self):
        shutil.rmtree(self._scratch)
        self._scratch.mkdir()


def _made(options):
    return [key for key, value in options.items() if isinstance(value, Synthetic)]


def time_help(_scratch, _cli_only):
    ours, bare = (
        min(measure.command(*words) for _ in range(20))
        for words in (["-m", "clinecast", "--help"], ["-c", "pass"])
    )
    against = "bare Python", bare.process_s, ours.process_s / bare.process_s
    print_row("help", "", "", ours.process_s, ours.peak_gb, "", *against, "")


def time_export(scratch, cli_only):
    """Exporting takes no input. Its floor is importing what it needs."""
    for kind, libraries in _EXPORT_IMPORTS.items():
        output = scratch / f"buoy.{kind}"
        cli = measure.command("-m", "clinecast", "eddies", "export", "-o", output)
        python_s = None
        if not cli_only:
            call = [], {"output": output}
            python_s = measure.call("clinecast", "export_eddy_model", call, call).call_s
        floor_s = measure.command("-c", f"import {libraries}").process_s
        against = "imports", floor_s, cli.process_s / floor_s
        print_row("eddies-export", f".{kind}", "", *cli[:2], python_s, *against, "")


def time_row(timer, name):
    """Print a line for each of the row's floors and sizes, and give its own Timing by size."""
    feature = FEATURES[name]
    by_size = timer.row(name, feature.source)

    def own_cells(size):
        ours = by_size[size]
        megabytes = f"{ours.input_bytes / 1e6:,.1f}"
        return name, size, megabytes, ours.process_s, ours.peak_gb, ours.python_s

    for floor in feature.floors:
        try:
            of_floor = timer.against(floor, feature)
        except ChildProcessError as fault:
            for size in by_size:
                print_row(*own_cells(size), floor, f"not run: {fault}", "", "")
            continue
        for size, ours in by_size.items():
            theirs = of_floor[size]
            title = f"{floor} (scaled from a part)" if theirs.scaled else floor
            ratios = ours.process_s / theirs.process_s, ratio(ours.python_s, theirs.python_s)
            print_row(*own_cells(size), title, theirs.process_s, *ratios)
    return by_size


def report_rows(timer, name, by_size):
    """The command with its report, against the same command without."""
    feature = FEATURES[name]
    cases = [(size, feature, size, timing) for size, timing in by_size.items()]
    if feature.yellow_sea is not None and "CLINECAST_DATA" in os.environ:
        record = Path(os.environ["CLINECAST_DATA"], "records", "yellow_sea.nc").resolve()
        real = replace(feature, source=record, options=feature.options | feature.yellow_sea)
        cases.insert(0, (_YELLOW_SEA, real, "usual", timer.command(real, "usual")))
    for title, case, size, bare in cases:
        reported_s = timer.command(case, size, report=True).process_s
        yield name, title, bare.process_s, reported_s, reported_s / bare.process_s


def growth_rows(name, by_size):
    for smaller, larger in ("usual", "large"), ("large", "paper"):
        if smaller in by_size and larger in by_size:
            parts = "input_bytes", "output_bytes", "process_s", "python_s", "peak_gb"
            less, more = by_size[smaller], by_size[larger]
            ratios = [ratio(getattr(more, part), getattr(less, part)) for part in parts]
            yield name, f"{smaller} to {larger}", *ratios


_ONE_SIZE = {"help": time_help, "eddies-export": time_export}
_ROWS = [*_ONE_SIZE, *FEATURES]


def arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    usual = [*_ONE_SIZE, *USUAL_ROWS]
    parser.add_argument("rows", nargs="*", default=usual, help=f"of: {' '.join(_ROWS)}")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=["usual", "large"])
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the inputs, for reruns")
    parser.add_argument("--cli-only", action="store_true", help="leave out the Python calls")
    parser.add_argument("--no-reports", action="store_true", help="leave out the reports")
    parser.add_argument("--cpu", action="store_true", help="count CPU seconds, on a busy machine")
    asked = parser.parse_args()
    names = [name for name in _ROWS if any(fnmatch.fnmatch(name, row) for row in asked.rows)]
    if not names:
        parser.error(f"no row is called {' or '.join(asked.rows)}")
    return names, asked


def main():
    names, asked = arguments()
    if asked.cpu:
        os.environ[measure.CPU_CLOCK] = "1"
    # An installed package has its bytecode, so a checkout is given its own.
    compileall.compile_dir(Path(importlib.util.find_spec("clinecast").origin).parent, quiet=1)

    print_table(_TIMES)
    reports, growth = [], []
    with tempfile.TemporaryDirectory() as temporary:
        inputs, scratch = (asked.keep or Path(temporary)).resolve(), Path(temporary, "results")
        inputs.mkdir(parents=True, exist_ok=True)
        scratch.mkdir()
        timer = Timer(inputs, scratch, asked.sizes, asked.cli_only)
        for name in names:
            if name in _ONE_SIZE:
                _ONE_SIZE[name](scratch, asked.cli_only)
                continue
            by_size = time_row(timer, name)
            growth += growth_rows(name, by_size)
            if FEATURES[name].report and not asked.no_reports:
                reports += report_rows(timer, name, by_size)
    for header, rows in (_REPORTS, reports), (_GROWTH, growth):
        if rows:
            print_table(header, rows)


if __name__ == "__main__":
    main()
