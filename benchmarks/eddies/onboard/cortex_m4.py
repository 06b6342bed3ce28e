"""The exported C on an emulated Cortex-M4, with 256 kB of flash and 128 kB of RAM."""

import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.eddies.onboard.buoys import REPLY, STRICT

HERE = Path(__file__).parent
CHIP = ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]
# With -icount, the board's time is its count of instructions.
QEMU = ["qemu-system-arm", "-M", "mps2-an386", "-icount", "shift=0", "-semihosting"]
QEMU += ["-display", "none", "-monitor", "none", "-serial", "none", "-nic", "none"]


class BoardRun(NamedTuple):
    replies: np.ndarray
    instructions: np.ndarray
    flash_bytes: int
    static_bytes: int
    stack_bytes: int


def built_image(folder):
    """Link the folder's buoy.c for the board. That fails if it is too big or needs a heap."""
    compile_ = ["arm-none-eabi-gcc", *CHIP, *STRICT, "-O2", "-I.", "buoy.c", HERE / "board.c"]
    link = ["--specs=nano.specs", "-nostartfiles", "-T", HERE / "memory.ld", "-lm"]
    subprocess.run([*compile_, *link, "-o", "buoy.elf"], cwd=folder, check=True)
    return folder / "buoy.elf"


def run_on_board(image, plan, casts):
    folder = image.parent
    with (folder / "casts.bin").open("wb") as file:
        file.write(np.array(plan, float).tobytes())
        for *place, samples in casts:
            file.write(np.array([*place, samples.shape[1]], float).tobytes() + samples.tobytes())
    command = [*QEMU, "-kernel", image]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=60 + len(casts))
    rows = np.fromfile(folder / "replies.bin", [("reply", REPLY), ("instructions", float)])
    sizes = np.fromfile(folder / "sizes.bin", np.uint32).tolist()
    return BoardRun(rows["reply"], rows["instructions"], *sizes)
