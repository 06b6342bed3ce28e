"""A finished outlook, as its table and its bulletin read it."""

from dataclasses import dataclass

import xarray as xr

from clinecast.core.area import Area
from clinecast.core.time_axis import TimeAxis
from clinecast.forecast.outlook.question import Question, Subject


@dataclass(frozen=True)
class Finding:
    """The outlook for one subject.

    `rows` is on (`init`, `period`, `place`), and NaN where nothing can be said. A period is a step,
    or one year's named season. Its coordinates are:

    - on `place`: `name`, `lon`, `lat`, `depth` (an area's mean), and `number`, which is that in
      the Record or in `Outlook.areas`;
    - on (`init`, `period`): `time`, `first_day`, `last_day`, and `lead`, in steps to its end;
    - on `earlier`: `earlier_time`.

    Its variables are `mean`, `lower`, `upper`, `normal` and `observed`; `p_EVENT` for each event
    that applies; and `EVENT_threshold` for those that the baseline defines. `past` and
    `past_normal`, on (`earlier`, `place`), are the periods up to the first start. A daily record
    adds `heatwave_days` and `cold_spell_days` on (`init`, `place`): how long one has been under
    way, or zero.
    """

    subject: Subject
    rows: xr.Dataset
    proof: xr.Dataset | None = None
    """From `proof.prove`. None if the record's later years were not tested."""


@dataclass(frozen=True)
class Outlook:
    """All that one call found."""

    question: Question
    axis: TimeAxis
    baseline: str
    """Its years, as in "1991-2020"."""
    findings: list[Finding]
    areas: list[Area]
    """The findings' places, if those are areas."""
    maps: list[Finding]
    """For a bulletin: temperature by place at several levels, from the first start alone.

    The proof of each holds only `skill`, on (`period`, `place`): 1 - MSE / MSE of the normal.
    """
    attrs: dict[str, str]
    """As a forecast's: the model, the inputs, the notes, and whether the data are synthetic."""
