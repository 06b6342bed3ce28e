"""Runs Bellhop, from the GPL package pelagic, on the files that `write_bellhop` writes."""

import hashlib
import re
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pelagic

import clinecast


def bellhop_loss(water, *, beams=None, kept=None, **link):
    """The loss (dB) on (source, receiver) at the link's end, and the solver's seconds of CPU.

    Bellhop is asked for that one range. `kept` is a `Cells` to cache in.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "link.env")
        clinecast.write_bellhop(water, output=path, **link)
        text = re.sub(r"\d+(  ! receiver ranges.*\n)\S+ ", r"1\1", path.read_text())
        path.write_text(re.sub(r"\d+(?=  ! beams)", str(beams), text) if beams else text)
        inputs = b"".join(file.read_bytes() for file in sorted(Path(folder).iterdir()))
        key = version("pelagic"), hashlib.sha256(inputs).hexdigest()
        cell = _solved(path) if kept is None else kept.get(key, lambda: _solved(path))
    return np.array(cell["loss_db"]), cell["solver_s"]


def _solved(path):
    started = time.process_time()
    loss_db = pelagic.bellhop.load(path).run().field.transmission_loss()[..., -1]
    return {"loss_db": loss_db, "solver_s": time.process_time() - started}
