"""The rows of the speed table."""

from dataclasses import dataclass, field

SIZES = {"small": 0.1, "usual": 1, "large": 10, "paper": 100}
"""Multiples of a feature's usual size. At "paper", a grid is the Ocean-Mixer paper's 6.3 GB."""
_GRID_CELLS = 352 * 313 / 100
_CASTS = 1000


@dataclass(frozen=True)
class Feature:
    command: str
    function: str
    floors: tuple[str, ...]
    """Names in benchmarks.speed.floors."""
    maker: str = "by_month"
    """A name in benchmarks.speed.inputs."""
    usual: float = _GRID_CELLS
    output: str | None = "out.nc"
    report: bool = False
    options: dict = field(default_factory=dict)


def _forecast(*floors, **rest):
    return Feature("forecast", "make_forecast", ("climatology", *floors), **rest)


def _outlook(**rest):
    return Feature("outlook", "make_outlook", ("own_forecast",), output="out.csv", **rest)


def _eddies(command, function, output="out.csv", **rest):
    return Feature(f"eddies {command}", function, ("load",), "buoy", _CASTS, output, **rest)


_LINK = {
    "frequency": 3500,
    "source_depth": 5,
    "receiver_depth": 30,
    "time": "2019-08",
    "at": "122,36",
}

FEATURES = {
    "forecast": _forecast("bare_climatology", "chronos_bolt"),
    "forecast-compressed": _forecast(maker="by_month_compressed"),
    "forecast-by-column": _forecast(maker="by_column"),
    "forecast-zarr": _forecast(maker="by_column_zarr", output="out.zarr"),
    "forecast-report": _forecast(usual=_GRID_CELLS / 10, report=True),
    "outlook": _outlook(),
    "outlook-volume": _outlook(options={"quantity": "volume", "below": 10}),
    "outlook-report": _outlook(usual=_GRID_CELLS / 10, report=True),
    "hindcast": Feature("hindcast", "run_hindcast", ("climatology",), usual=40),
    "train": Feature("train", "train_forecaster", ("climatology",), output="model"),
    "layers": Feature("layers", "compute_layers", ("profile_loop",)),
    "convert": Feature("convert", "convert_input", ("copy",)),
    "inspect": Feature("inspect", "inspect_input", ("header",), output=None),
    "bellhop": Feature("bellhop", "write_bellhop", ("header",), output="out.env", options=_LINK),
    "eddies-find": _eddies("find", "find_eddies"),
    "eddies-warn": _eddies("warn", "warn_eddies"),
    "eddies-train": _eddies("train", "train_eddy_model", output="model", options={"epochs": 2}),
    "eddies-evaluate": _eddies("evaluate", "evaluate_eddy_model"),
    "eddies-replay": _eddies("replay", "replay_schedule"),
    "eddies-next": _eddies("next", "next_schedule", output=None),
}
