"""The buoy's step as NumPy runs it, and as gcc builds it for this machine."""

import ctypes
import subprocess
from typing import NamedTuple

import numpy as np

from clinecast.core.track import days_since_1970
from clinecast.eddies.catalogue.isopycnals import on_whole_dbar
from clinecast.eddies.onboard.c_export import LEDGER, STATE
from clinecast.eddies.onboard.cast_history import EMPTY_SLOT, SLOTS, Slot
from clinecast.eddies.onboard.ledger import first_ledger
from clinecast.eddies.onboard.step import BinnedCast, step
from clinecast.eddies.warning.targets import OUTPUTS
from clinecast.nets.to_c.structs import struct_dtype
from clinecast.read.tracks.screen import cast_limits_dbar

STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
REPLY = struct_dtype(LEDGER.reply)


class RawCast(NamedTuple):
    day: float
    lon_deg: float
    lat_deg: float
    samples: np.ndarray
    """Pressure, temperature and salinity on (3, sample), as float32."""


def raw_casts(track):
    """Each cast of a Track, without the levels at which it has no value."""
    temperature, salinity = track.temperature.values, track.salinity.values
    places = zip(days_since_1970(track.time), track.lon.values, track.lat.values, strict=True)
    casts = []
    for place, *values in zip(places, temperature, salinity, strict=True):
        samples = np.array([track.pressure.values, *values], np.float32)
        casts.append(RawCast(*place, samples[:, ~np.isnan(values).all(0)]))
    return casts


def probabilities(replies):
    return np.stack([replies[name] for name in OUTPUTS], axis=-1)


def same_orders(replies, others):
    """Whether each pair has the same mode, reason and depths, and times and distances to 0.1%."""
    order, other = replies["order"], others["order"]
    close = [np.isclose(order[name], other[name], 1e-3, 0, True) for name in order.dtype.names]
    return np.all(close, axis=0) & (replies["to_dbar"] == others["to_dbar"])


def run_in_numpy(model, plan, track, slots=SLOTS):
    """The replies to a Track's casts."""
    columns = [days_since_1970(track.time), track.lon.values, track.lat.values]
    columns += cast_limits_dbar(track)
    columns += [on_whole_dbar(track, name) for name in ("temperature", "salinity")]
    history = Slot(*(np.repeat(field[None], slots, axis=0) for field in EMPTY_SLOT))
    ledger, replies = first_ledger(plan), []
    for cast in zip(*columns, strict=True):
        with np.errstate(all="ignore"):
            ledger, slot, row = step(model, plan, ledger, history, BinnedCast(*cast), np.True_)
        if slot.number > 0:
            for field, value in zip(history, slot, strict=True):
                field[row] = value
        replies.append(ledger.reply)
    return np.array(replies, REPLY)


class _CCast(ctypes.Structure):
    _fields_ = [
        ("place", ctypes.c_double * 3),
        ("samples", ctypes.c_void_p * 3),
        ("count", ctypes.c_size_t),
    ]


def built_library(source, optimisation="-O2"):
    """The exported file at `source`, built and loaded."""
    path = source.with_suffix(".so")
    command = ["gcc", *STRICT, optimisation, "-shared", "-fPIC", source, "-o", path, "-lm"]
    subprocess.run(command, check=True)
    library = ctypes.CDLL(str(path))
    library.clinecast_check_mission.restype = ctypes.c_char_p
    library.clinecast_start.restype = ctypes.c_bool
    for function in (library.clinecast_step, library.clinecast_resume):
        function.restype = np.ctypeslib.as_ctypes_type(REPLY)
    return library


class CBuoy:
    """A mission that has just been started. `memory` is its state's bytes, open to damage."""

    def __init__(self, library, plan):
        self.library, self.mission = library, np.array(plan, float)
        self.memory = np.zeros(STATE.itemsize, np.uint8)
        if not library.clinecast_start(self.memory.ctypes, self.mission.ctypes):
            raise ValueError(library.clinecast_check_mission(self.mission.ctypes).decode())

    def step(self, cast):
        samples = np.ascontiguousarray(cast.samples, np.float32)
        given = _CCast(cast[:3], tuple(row.ctypes.data for row in samples), samples.shape[1])
        return self._call(self.library.clinecast_step, ctypes.byref(given))

    def resume(self):
        return self._call(self.library.clinecast_resume)

    def run(self, casts):
        return np.array([self.step(cast) for cast in casts])

    def step_until_reset(self, cast, share):
        """Leave only this share of a step's writes done. Past its mending, they run in order."""
        self.resume()
        before = self.memory.copy()
        self.step(cast)
        written = np.flatnonzero(self.memory != before)
        mark = written < STATE["begun_on"].itemsize
        undone = written[~mark][int(share * (~mark).sum()) :]
        self.memory[undone] = before[undone]

    def _call(self, function, *more):
        reply = function(self.memory.ctypes, self.mission.ctypes, *more)
        return np.frombuffer(bytes(reply), REPLY)[0]
