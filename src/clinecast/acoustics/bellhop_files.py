"""Writes the input of the Bellhop ray tracer: .env, and for a path .ssp and .bty as well."""

import math
import re
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from clinecast.acoustics.propagation.losses import SEAWATER_PH
from clinecast.acoustics.sediment import Sediment
from clinecast.acoustics.transect import Transect
from clinecast.core.errors import InputError
from clinecast.write.atomic import atomic_output

RUNS = {"incoherent": "I", "arrivals": "A"}
_WIDEST_ANGLE_DEG = 80
_RANGES = 200
_BUDGET_STEPS = 25e6
"""Of all rays together."""
_USUAL_BEAMS, _FEWEST_BEAMS = 6000, 200
"""There are at least the usual number, unless the budget forbids."""
_STEPS_IN_RANGE, _USUAL_STEP_M = 2000, 50
_LONGEST_TITLE = 72


@dataclass(frozen=True)
class Link:
    """Who sends and who listens, and what Bellhop should work out."""

    frequency_hz: float
    sources_m: list[float]
    receivers_m: list[float]
    range_km: float
    run: str

    def check(self, transect: Transect) -> None:
        """Refuse what Bellhop would fail on, or quietly move."""
        if self.run not in RUNS:
            raise InputError(f"Expected a run of {', '.join(RUNS)}; found {self.run!r}.")
        if not 1 <= self.frequency_hz <= 1e6:
            raise InputError(f"Expected 1 Hz to 1 MHz, found {self.frequency_hz:g}. Give it in Hz.")
        if not 0.001 <= self.range_km <= 2000:
            raise InputError(f"Expected a range of 1 m to 2,000 km, found {self.range_km:g} km.")
        ends = ("source", self.sources_m, 0), ("receiver", self.receivers_m, -1)
        for role, depths_m, end in ends:
            floor_m = transect.floor_m[end]
            if not depths_m or not all(0 < depth_m < floor_m for depth_m in depths_m):
                raise InputError(
                    f"Expected each {role} between the surface and the sea floor at {floor_m:g} m, "
                    f"found {depths_m} m. Move it, or correct the floor with `sea_floor`."
                )


def companions(path: Path) -> list[Path]:
    """The files that Bellhop looks for beside an .env that describes a path."""
    return [path.with_suffix(".ssp"), path.with_suffix(".bty")]


def write_environment(
    path: Path, title: str, transect: Transect, link: Link, sediment: Sediment
) -> None:
    """Write `path` and, if the transect is a path, its companions."""
    files = {path: _env(title, transect, link, sediment)}
    if transect.is_path:
        files |= zip(companions(path), (_ssp(transect), _bty(transect)), strict=True)
    with ExitStack() as drafts:
        for name, lines in files.items():
            draft = drafts.enter_context(atomic_output(name))
            draft.write_text("\n".join(lines) + "\n", encoding="ascii")


def _env(title: str, transect: Transect, link: Link, sediment: Sediment) -> list[str]:
    bottom_m = transect.depth_m[-1]
    # Fortran would read a quote or a line break in a station's name as the next field.
    title = re.sub(r"[^A-Za-z0-9 .,:()+=-]", "_", title)[:_LONGEST_TITLE]
    profile = [
        f"{depth_m:.2f} {speed:.3f} /" + ("  ! extended past the data" if extended else "")
        for depth_m, speed, extended in zip(
            transect.depth_m, transect.speed_m_s[:, 0, 0], transect.extended[:, 0], strict=True
        )
    ]
    beams, step_m = _fan(transect, link)
    range_count, ranges = _RANGES, f"{link.range_km / _RANGES:.6f} {link.range_km:.6f} /"
    if link.run == "arrivals":
        range_count, ranges = 1, f"{link.range_km:.6f} /"
    return [
        f"'{title}'",
        f"{link.frequency_hz:g}  ! frequency (Hz)",
        "1  ! media",
        f"'{'Q' if transect.is_path else 'C'}VWF'  ! free surface, Francois-Garrison absorption",
        f"{transect.mean_degc[0]:.2f} {transect.mean_salinity[0]:.2f} {SEAWATER_PH} "
        f"{bottom_m / 2:.1f}  ! mean temperature and salinity, pH, depth (m)",
        f"0 0.0 {bottom_m:.2f}  ! depth (m) and sound speed (m/s) follow",
        *profile,
        f"'A{'*' if transect.is_path else ''}' 0.0",
        f"{bottom_m:.2f} {sediment.speed_m_s:g} 0.0 {sediment.density_g_cm3:g} "
        f"{sediment.loss_db_per_wavelength:g} 0.0 /  ! sediment: {sediment}",
        f"{len(link.sources_m)}  ! source depths (m)",
        f"{_row(link.sources_m)} /",
        f"{len(link.receivers_m)}  ! receiver depths (m)",
        f"{_row(link.receivers_m)} /",
        f"{range_count}  ! receiver ranges (km)",
        ranges,
        f"'{RUNS[link.run]}'  ! {link.run}",
        f"{beams}  ! beams",
        f"{-_WIDEST_ANGLE_DEG} {_WIDEST_ANGLE_DEG} /",
        f"{step_m:.2f} {1.01 * bottom_m:.2f} {1.01 * link.range_km:.6f}  ! step (m), box (m, km)",
    ]


def _fan(transect: Transect, link: Link) -> tuple[int, float]:
    """The number of beams, and their longest step (m).

    Bellhop's own choice grows with frequency, which neither kind of run needs, and can take hours.
    Neighbouring beams part by a tenth of the depth here, as far as a budget of steps allows.
    """
    range_m, bottom_m = 1000 * link.range_km, transect.depth_m[-1]
    shortest_m = min(bottom_m / 10, _USUAL_STEP_M)
    step_m = float(np.clip(range_m / _STEPS_IN_RANGE, shortest_m, bottom_m / 2))
    # A step also ends at every level, and a ray that the floor keeps slopes by about a quarter.
    steps = range_m * (1 / step_m + (len(transect.depth_m) + 2) / (4 * bottom_m))
    wanted = math.radians(2 * _WIDEST_ANGLE_DEG) * 10 * range_m / transect.floor_m.min()
    affordable = _BUDGET_STEPS / (steps * len(link.sources_m))
    beams = min(max(wanted, _USUAL_BEAMS), affordable)
    return int(max(beams, _FEWEST_BEAMS)), step_m


def _ssp(transect: Transect) -> list[str]:
    speeds = np.pad(transect.speed_m_s[..., 0], ((0, 0), (1, 1)), "edge")
    return [str(speeds.shape[1]), _row(_past_box(transect.range_km)), *map(_row, speeds)]


def _bty(transect: Transect) -> list[str]:
    points = zip(_past_box(transect.floor_km), np.pad(transect.floor_m, 1, "edge"), strict=True)
    return ["'L'", str(len(transect.floor_km) + 2), *map(_row, points)]


def _past_box(range_km: np.ndarray) -> np.ndarray:
    """Bellhop stops with an error if a ray, onward or reflected back, leaves the given ranges."""
    return np.concatenate([[-1.1 * range_km[-1] - 1], range_km, [1.1 * range_km[-1] + 1]])


def _row(numbers: Iterable[float]) -> str:
    return " ".join(str(round(float(number), 4)) for number in numbers)
