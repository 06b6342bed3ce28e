"""How an outlook's odds and intervals fared against what came."""

import numpy as np
import xarray as xr

from clinecast.core.nan_math import ratio
from clinecast.core.resampling import bootstrap_interval
from clinecast.core.track import position_km
from clinecast.forecast.outlook.events import EVENTS
from clinecast.forecast.outlook.references import REFERENCES
from clinecast.forecast.verify.scores import MIN_YEARS

RELIABILITY_BINS = 10


def prove(rows: xr.Dataset) -> xr.Dataset | None:
    """The scores of a Finding's rows from many starts. None if nothing was observed.

    Of the mean and its interval: `count`, `coverage`, and `skill`, which is 1 - MSE / MSE of the
    normal. On `event`: `cases`, `frequency` and `brier`. On (`event`, `reference`):
    `reference_brier` and `brier_skill`. Each skill has `_low` and `_high`, a 95% interval from
    resampling years, and `_by_lead`. On (`event`, `bin`): `bin_cases`, `bin_probability` and
    `bin_frequency`. Places count alike. The attributes name the years scored and the baseline.
    """
    cases = _Cases(rows)
    scored = (rows["mean"] + rows["observed"]).notnull().values
    if not scored.any():
        return None
    observed = rows["observed"].values
    inside = (rows["lower"].values <= observed) & (observed <= rows["upper"].values)
    errors = ((rows[name].values - observed) ** 2 for name in ("mean", "normal"))
    proof = cases.skill("skill", *errors).assign(count=scored.sum(), coverage=inside[scored].mean())
    events = [event.name for event in EVENTS if f"p_{event.name}" in rows]
    of_events = xr.concat([_of_event(rows, name, cases) for name in events], "event")
    years = cases.years[np.unique(cases.year[scored.any(-1)])]
    return (
        proof.assign(of_events.data_vars)
        .assign_coords(event=events, reference=list(REFERENCES), lead=cases.leads)
        .assign_attrs(first_year=int(years[0]), last_year=int(years[-1]), years=len(years))
        .assign_attrs(baseline=rows.attrs["baseline"])
    )


def skill_by_place(rows: xr.Dataset, mapped: xr.Dataset) -> xr.Dataset:
    """`skill` on (period, place) of `mapped`. A place that `rows` lack takes the nearest one's."""
    own, normal = ((rows[name] - rows["observed"]) ** 2 for name in ("mean", "normal"))
    own, normal = (errors.where((own + normal).notnull()).sum("init") for errors in (own, normal))
    skill = (1 - own / normal.where(normal > 0)).transpose("period", "place").values
    nearest = np.searchsorted(rows["number"].values, mapped["number"].values)
    if not np.array_equal(rows["number"], mapped["number"]):
        from scipy.spatial import KDTree

        tested, wanted = (
            np.nan_to_num(position_km(each["lon"].values, each["lat"].values))
            for each in (rows, mapped)
        )
        nearest = KDTree(tested).query(wanted)[1]
    periods = np.arange(mapped.sizes["period"]).clip(max=len(skill) - 1)
    return xr.Dataset({"skill": (("period", "place"), skill[periods][:, nearest])})


class _Cases:
    """Groups rows by the year and the lead that they are for."""

    def __init__(self, rows: xr.Dataset) -> None:
        self.years, self.year = np.unique(rows["time"].dt.year.values, return_inverse=True)
        self.leads, self.lead = np.unique(rows["lead"].values, return_inverse=True)

    def skill(self, name: str, own: np.ndarray, rival: np.ndarray) -> xr.Dataset:
        """From two sets of squared errors on (start, period, place), where both have one."""
        both = ~np.isnan(own + rival)
        sums = [np.where(both, errors, 0).sum(-1, float).ravel() for errors in (own, rival)]
        by_lead = [np.bincount(self.lead.ravel(), each) for each in sums]
        scored = np.bincount(self.year.ravel(), both.sum(-1).ravel()) > 0
        top, bottom = (np.bincount(self.year.ravel(), each)[scored] for each in sums)
        low = high = np.nan
        if len(top) >= MIN_YEARS:
            low, high = bootstrap_interval(lambda n: 1 - ratio(top @ n, bottom @ n), len(top))
        return xr.Dataset(
            {
                name: 1 - ratio(top.sum(), bottom.sum()),
                f"{name}_low": low,
                f"{name}_high": high,
                f"{name}_by_lead": ("lead", 1 - ratio(*by_lead)),
            }
        )


def _of_event(rows: xr.Dataset, event: str, cases: _Cases) -> xr.Dataset:
    chance, outcome, *rivals = (
        rows[f"{part}_{event}"].values for part in ("p", "outcome", *REFERENCES)
    )
    scored = ~np.isnan(chance + outcome + sum(rivals))
    own, *others = (np.where(scored, (odds - outcome) ** 2, np.nan) for odds in (chance, *rivals))
    count = scored.sum()

    def mean(values: np.ndarray) -> np.ndarray:
        return ratio(values[scored].sum(dtype=float), count)

    skills = [
        cases.skill("brier_skill", own, other).assign(reference_brier=mean(other))
        for other in others
    ]
    bins = (chance[scored] * RELIABILITY_BINS).astype(int).clip(max=RELIABILITY_BINS - 1)
    in_bins, predicted, observed = (
        np.bincount(bins, weights, RELIABILITY_BINS)
        for weights in (None, chance[scored], outcome[scored])
    )
    return xr.concat(skills, "reference").assign(
        cases=count,
        frequency=mean(outcome),
        brier=mean(own),
        bin_cases=("bin", in_bins),
        bin_probability=("bin", ratio(predicted, in_bins)),
        bin_frequency=("bin", ratio(observed, in_bins)),
    )
