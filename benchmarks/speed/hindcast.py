"""Time the Yellow Sea hindcast, whole process, beside neuralforecast's TSMixer (`peers` extra)."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.skill.protocol import record_path


def seconds(*arguments):
    began = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - began


def main():
    record = record_path("yellow_sea").resolve()
    hindcast = ["-m", "clinecast", "hindcast", record, "--train-until", "2011-12-15"]
    peer = ["-m", "benchmarks.skill.peers", "tsmixer", "yellow_sea"]
    with tempfile.TemporaryDirectory() as folder:
        ours = [*hindcast, "-o", Path(folder) / "out.nc"]
        # Both start with their libraries compiled and in the disk cache.
        seconds("-c", "import neuralforecast")
        seconds(*ours)
        own_s = statistics.median(seconds(*ours) for _ in range(3))
        peer_s = seconds(*peer)
    print(f"clinecast {own_s:.1f} s, TSMixer {peer_s:.1f} s: {peer_s / own_s:.1f} times as fast")


if __name__ == "__main__":
    main()
