"""Times one call or command in a process of its own, so that its peak memory is its own too."""

import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

CPU_CLOCK = "CLINECAST_SPEED_CPU"
"""Set in the environment, so that child processes count CPU seconds too."""


def clock():
    return time.process_time() if CPU_CLOCK in os.environ else time.perf_counter()


class Measure(NamedTuple):
    process_s: float
    peak_gb: float
    call_s: float | None = None
    """Of the call alone, after its imports."""
    scaled: bool = False
    """Whether `call_s` was scaled up from a part of the work."""


def command(*words):
    """Run Python with these arguments."""
    return _run(words)[0]


def call(module, function, *argument_sets):
    """Call a function with each (arguments, options) in turn; those before the last warm it up."""
    return calls(module, function, *argument_sets)[-1]


def calls(module, function, *argument_sets):
    """The same, with the `call_s` of each. They share one process."""
    request = json.dumps([module, function, argument_sets], default=str)
    measure, printed = _run(["-m", "benchmarks.speed.measure", request])
    timed = json.loads(printed.splitlines()[-1])
    return [measure._replace(call_s=call_s, scaled=scaled) for call_s, scaled in timed]


def _run(words):
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        child = subprocess.Popen(
            [sys.executable, *map(str, words)],
            stdout=out,
            stderr=errors,
            cwd=Path(__file__).parents[2],
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - began
        if CPU_CLOCK in os.environ:
            seconds = usage.ru_utime + usage.ru_stime
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0), errors.seek(0)
        if child.returncode:
            raise ChildProcessError((errors.read().strip() or f"status {status}").splitlines()[-1])
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Measure(seconds, peak_bytes / 1e9), out.read()


if __name__ == "__main__":
    module, function, argument_sets = json.loads(sys.argv[1])
    work = getattr(importlib.import_module(module), function)
    timed = []
    for arguments, options in argument_sets:
        began = clock()
        answer = work(*arguments, **options)
        seconds = clock() - began
        scaled = isinstance(answer, float)
        timed.append([answer if scaled else seconds, scaled])
    print(json.dumps(timed))
