"""Joins each series' own past with its region's into the network's inputs."""

import math

import torch
from torch import Tensor

from clinecast.forecast.models.ocean_mixer import history as own
from clinecast.forecast.models.ocean_mixer.history import WINDOW_YEARS, History
from clinecast.forecast.models.ocean_mixer.region import (
    Region,
    neighbour_weights,
    predictors,
    unit_length,
)
from clinecast.nets.ocean_mixer import Inputs


def describe_places(
    lat_deg: Tensor, lon_deg: Tensor, depth_m: Tensor, is_salinity: Tensor
) -> Tensor:
    """Where each series lies and what it measures, on (..., 5, series); zero where unknown."""
    lat, lon = lat_deg.deg2rad(), lon_deg.deg2rad()
    position = [lat.sin(), lat.cos() * lon.cos(), lat.cos() * lon.sin()]
    depth = (depth_m.clamp(min=0) / 10).log1p() / 2 - 1
    return torch.stack([*position, depth, is_salinity], -2).nan_to_num(0.0)


class _Company:
    """The averages over anchors that accompany each series. Results are (case, row, series)."""

    def __init__(
        self, history: History, region: Region, is_salinity: Tensor, variables: int
    ) -> None:
        self.region, self.variables = region, variables
        self.variable = torch.stack([1 - is_salinity, is_salinity], 1)
        shapes = unit_length(history.anomaly)
        self.likeness = region.shapes @ shapes
        self.close, self.broad = neighbour_weights(self.likeness)
        self.close_size = self.close.abs()
        self.coupling = torch.zeros_like(shapes[:, :1])
        """The correlation with the other variable at the same point."""
        if variables == 2:
            products = (shapes[..., ::2] * shapes[..., 1::2]).sum(1, keepdim=True)
            self.coupling = products.repeat_interleave(2, 2)

    def regional(self, anchor_rows: Tensor) -> Tensor:
        """The whole region's average for each series' variable."""
        return anchor_rows @ self.region.shares @ self.variable

    def partner(self, rows: Tensor) -> Tensor:
        """What the other variable's `rows` say of each series."""
        return rows.unflatten(2, (-1, self.variables)).flip(3).flatten(2) * self.coupling

    def windows(self) -> list[Tensor]:
        """The last 36 months of the close, the broad and the regional average."""
        recent, seen = self.region.recent.chunk(2, 1)
        return [
            recent @ self.close / (seen @ self.close_size + 0.05),
            recent @ self.broad / (seen @ self.broad.abs() + 0.05),
            self.regional(recent) / (self.regional(seen) + 0.05),
        ]

    def worth(self) -> list[Tensor]:
        """How like each series its company is, how many it counts, and how up to date it is."""
        averages, seen_last = (self.close, self.broad), self.region.recent[:, -1:]
        return [
            self.coupling.abs(),
            *(2 * (self.likeness * weights).sum(1, True) - 1 for weights in averages),
            *((weights.square().sum(1, True) + 1e-3).log() / 2 + 1 for weights in averages),
            2 * ((self.region.shares.mT @ self.likeness) * self.variable).sum(1, True),
            seen_last @ self.close_size,
            self.regional(seen_last),
        ]


def build_inputs(
    history: History, region: Region, places: Tensor, start_months: Tensor, variables: int
) -> Inputs:
    """Inputs for every (case, series), flattened. A point's variables are adjacent series."""
    cases, _, series = history.anomaly.shape
    per_year = history.steps_per_year
    places = places.expand(cases, -1, -1)
    company = _Company(history, region, places[:, -1], variables)

    recent, seen = (x[:, -WINDOW_YEARS * per_year :] for x in (history.anomaly, history.seen))
    window = torch.stack([recent, *company.windows(), company.partner(recent), seen], 1)

    # The same predictors from four sources: the series, its two averages and the region.
    sources = [
        predictors(history, region.analogues),
        region.predictors @ company.close,
        region.predictors @ company.broad,
        company.regional(region.predictors),
    ]
    skewness, levels = torch.stack([x[:, : 1 + own.LEVELS] for x in sources], 1).tensor_split(
        [1], 2
    )
    lately, lasting = levels[:, :, 0], levels[:, :, 2]
    newest, newest_age = own.latest(history).split(1, 1)
    common = [
        window[:, :5, -2:].flatten(1, 2),
        levels.flatten(1, 2),
        newest,
        company.partner(lasting[:, :1]),
    ]

    season_habits = own.season_habits(history)
    shared = [region.habits @ company.close_size, company.regional(region.habits)]
    lead_rows = (season_habits.shape[1] + 1) * per_year
    habits = [
        own.habits(history.anomaly, history.seen, per_year),
        *(rows[:, :-lead_rows] for rows in shared),
        # Whether the present anomaly lies on the side of the extremes, and of the last years.
        skewness[:, :, 0] * lately,
        (lately * lasting).tanh(),
        newest_age,
        (history.counts.mean(1, keepdim=True) + 0.5).log() - 2.5,
        *company.worth(),
    ]
    close_habits, regional_habits = (rows[:, -lead_rows:] for rows in shared)
    lead_habits = [
        season_habits.flatten(1, 2),
        close_habits,
        regional_habits,
        (history.counts + 0.5).rsqrt(),
    ]
    lead_predictors = [
        *(rows[:, 1 + own.LEVELS :] for rows in sources),
        # An anomaly may keep its size in degrees, whatever the spread of the season it reaches.
        newest * (history.spread[:, -1:] / history.spread).log(),
        lasting[:, :1] * (history.spread.mean(1, keepdim=True) / history.spread).log(),
        # Damped persistence, by three estimates of this season's memory.
        newest * season_habits[:, 0] / 2,
        newest * close_habits[:, : 2 * per_year] / 2,
    ]

    def by_example(rows: Tensor) -> Tensor:
        return rows.movedim(-1, 1).flatten(0, 1)

    def by_lead(rows: list[Tensor]) -> Tensor:
        return by_example(torch.cat(rows, 1).unflatten(1, (-1, per_year)).transpose(1, 2))

    monthly = window[:, :, :, None].expand(-1, -1, -1, 12 // per_year, -1).flatten(2, 3)
    return Inputs(
        window=by_example(monthly),
        place=by_example(places),
        start_phase=(start_months % 12 * (math.pi / 6)).repeat_interleave(series),
        step_years=torch.full((cases * series,), 1 / per_year),
        habits=by_example(torch.cat(habits, 1)),
        predictors=by_example(torch.cat(common, 1)),
        lead_years=(torch.arange(1, per_year + 1) / per_year).expand(cases * series, -1),
        lead_habits=by_lead(lead_habits),
        lead_predictors=by_lead(lead_predictors),
    )
