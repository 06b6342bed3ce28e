"""The rows of the speed table."""

from dataclasses import dataclass, field
from typing import NamedTuple

SIZES = {"small": 0.1, "usual": 1, "large": 10, "paper": 100}
"""Multiples of a feature's usual size. At "paper", a grid is the Ocean-Mixer paper's 6.3 GB."""
_GRID_CELLS = 352 * 313 / 100


class Synthetic(NamedTuple):
    """An input that a function of benchmarks.speed.inputs makes."""

    maker: str
    usual: float
    """Its cells, casts or other amount, at the usual size."""
    suffix: str = ".nc"
    grows: bool = True
    least: int = 1

    def amount(self, size):
        return max(self.least, round(self.usual * (SIZES[size] if self.grows else 1)))


_GRID = Synthetic("by_month", _GRID_CELLS)
_SMALL_GRID = Synthetic("by_month", _GRID_CELLS / 10)
_FEW_CELLS = Synthetic("by_month", 6)
"""For commands that forecast from many starts."""
_FEWEST_CASTS = 100
"""That cross an eddy."""
_BUOY = Synthetic("buoy", 500, least=_FEWEST_CASTS)
_SHORT_DRIFT = Synthetic("buoy", 200, least=_FEWEST_CASTS)


@dataclass(frozen=True)
class Feature:
    command: str
    function: str
    floors: tuple[str, ...]
    """Functions of benchmarks.speed.floors, or other rows to run on this one's source."""
    source: Synthetic = _GRID
    output: str | None = "out.nc"
    options: dict = field(default_factory=dict)
    """A Synthetic stands for its file."""
    report: bool = False
    """Whether to time the command with its report too."""
    yellow_sea: dict | None = None
    """The options with which its report is timed on that real record."""


def _forecast(*floors, **rest):
    return Feature("forecast", "make_forecast", floors, **rest)


def _outlook(source, floor="forecast-small", **rest):
    return Feature("outlook", "make_outlook", (floor,), source, "out.csv", **rest)


def _links(source, nodes, **rest):
    return Feature("links", "plan_links", ("header",), source, "out.csv", _MODEM | nodes, **rest)


def _nodes(maker="nodes", *, grows=False):
    """They grow by their pairs, as the output does."""
    return {"nodes": Synthetic(maker, 3, ".csv", grows)}


def _eddies(command, function, source=_BUOY, output="out.csv", **rest):
    return Feature(f"eddies {command}", function, ("load",), source, output, **rest)


_REPORTED = {"report": True, "yellow_sea": {}}
_MODEM = {"frequency": 12_000, "source_level": 170}
_PATH = {
    "frequency": 3500,
    "source_depth": 5,
    "receiver_depth": 30,
    "time": "2019-08",
    "at": "122,36",
    "to": "122.5,36.5",
}

USUAL_ROWS = {
    "forecast": _forecast("climatology", "bare_climatology", "chronos_bolt"),
    "forecast-small": _forecast("climatology", source=_SMALL_GRID, **_REPORTED),
    "forecast-weeks": _forecast("load", source=Synthetic("loggers", 30), options={"step": "week"}),
    "forecast-predictors": _forecast(
        "forecast-small",
        source=_SMALL_GRID,
        options={"predictors": Synthetic("global_sst", 40, grows=False)},
    ),
    "outlook": _outlook(_SMALL_GRID, **_REPORTED),
    "outlook-areas": _outlook(_SMALL_GRID, options={"area": Synthetic("areas", 10, ".geojson")}),
    "outlook-volume": _outlook(_SMALL_GRID, options={"quantity": "volume", "below": 10}),
    "outlook-tested": _outlook(_FEW_CELLS, "hindcast", options={"train_until": "2013-12"}),
    "hindcast": Feature("hindcast", "run_hindcast", ("climatology",), _FEW_CELLS, **_REPORTED),
    "verify": Feature(
        "verify",
        "verify_forecasts",
        ("load",),
        _FEW_CELLS._replace(maker="saved_hindcast"),
        "out.csv",
        {"against": _FEW_CELLS},
    ),
    "train": Feature(
        "train", "train_forecaster", ("climatology",), _FEW_CELLS, "model", {"epochs": 1}
    ),
    "layers": Feature("layers", "compute_layers", ("profile_loop",), _SMALL_GRID, **_REPORTED),
    "convert": Feature("convert", "convert_input", ("copy",), **_REPORTED),
    "inspect": Feature("inspect", "inspect_input", ("header",), output=None, **_REPORTED),
    "bellhop": Feature("bellhop", "write_bellhop", ("header",), output="out.env", options=_PATH),
    "links": _links(
        _GRID._replace(grows=False),
        _nodes(grows=True),
        report=True,
        yellow_sea=_nodes("yellow_sea_nodes") | {"sea_floor": 85},
    ),
    "links-sea": _links(_GRID, _nodes()),
    "eddies-find": _eddies("find", "find_eddies", report=True),
    "eddies-warn": _eddies("warn", "warn_eddies", report=True),
    "eddies-train": _eddies(
        "train", "train_eddy_model", _SHORT_DRIFT, "model", options={"epochs": 1}
    ),
    "eddies-evaluate": _eddies("evaluate", "evaluate_eddy_model", _SHORT_DRIFT, report=True),
    "eddies-replay": _eddies("replay", "replay_schedule", _SHORT_DRIFT, report=True),
    "eddies-next": _eddies("next", "next_schedule", output=None),
}

_OTHER_STORAGE = {
    "forecast-compressed": _forecast(
        "climatology", source=_GRID._replace(maker="by_month_compressed")
    ),
    "forecast-by-column": _forecast("climatology", source=_GRID._replace(maker="by_column")),
    "forecast-zarr": _forecast(
        "climatology", source=Synthetic("by_column_zarr", _GRID_CELLS, ".zarr"), output="out.zarr"
    ),
}
"""Run only when named: each takes as long as `forecast`."""

FEATURES = USUAL_ROWS | _OTHER_STORAGE
