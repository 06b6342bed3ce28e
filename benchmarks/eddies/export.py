"""The exported warning: its size, its match with the library, and its speed on one thread.

Needs CLINECAST_DATA. Takes under a minute.
"""

import time

import numpy as np
import onnxruntime
import torch

import clinecast
from benchmarks.eddies.buoys import itp_folder
from clinecast.core.track import days_since_1970
from clinecast.eddies.catalogue.isopycnals import on_whole_dbar
from clinecast.eddies.warning.cast_choice import HISTORY_DAYS
from clinecast.eddies.warning.onnx_export import INPUTS, to_onnx
from clinecast.eddies.warning.targets import OUTPUTS
from clinecast.nets.tsmixer_parameters import TSMixer


def session(contents):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(contents, options)


def feeds(track):
    """For each cast, the raw casts of the days up to it."""
    days = days_since_1970(track.time)
    raw = [days, track.lon.values, track.lat.values]
    raw += [on_whole_dbar(track, name) for name in ("temperature", "salinity")]
    for last, first in enumerate(np.searchsorted(days, days - HISTORY_DAYS)):
        yield {name: values[first : last + 1] for name, values in zip(INPUTS, raw, strict=True)}


if __name__ == "__main__":
    torch.set_num_threads(1)
    contents = clinecast.export_eddy_model()
    ours = session(contents)
    print(f"Size: {len(contents) / 1000:.0f} kB")
    for number in (1, 6, 48, 49, 86, 91, 92, 110):
        track = clinecast.open_track(itp_folder() / f"itp{number}.tar.xz", screen=False)
        said = [np.concatenate(ours.run(list(OUTPUTS), feed)) for feed in feeds(track)]
        error = np.abs(said - clinecast.warn_eddies(track)[list(OUTPUTS)].to_numpy()).max()
        print(f"ITP {number}, {len(said)} casts: largest difference from the library {error:.1e}")

    paper, window = TSMixer(16, 492, 1).eval(), torch.randn(1, 16, 492)
    exported = session(to_onnx(paper, (window,), input_names=["x"]).SerializeToString())
    feed = list(feeds(track))[300]
    jobs = {
        f"export, from {len(feed['days'])} raw casts": lambda: ours.run(None, feed),
        "paper-sized network alone, PyTorch": lambda: paper(window),
        "paper-sized network alone, onnxruntime": lambda: exported.run(None, {"x": window.numpy()}),
    }
    seconds = {name: [] for name in jobs}
    with torch.inference_mode():
        for name, job in [*jobs.items()] * 5:
            for _ in range(60):
                began = time.thread_time()
                job()
                seconds[name].append(time.thread_time() - began)
    medians = {name: np.median(each) for name, each in seconds.items()}
    own = next(iter(medians.values()))
    for name, median in medians.items():
        print(f"{name}: {1e3 * median:.3f} ms; the export takes {own / median:.3f} of that")
