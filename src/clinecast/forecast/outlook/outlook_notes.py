"""What a user should know of an outlook's rows, and could not tell from them."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from clinecast.forecast.outlook.baseline import FEWEST_YEARS, BaselineYears
from clinecast.forecast.outlook.question import SURFACE, THERMOCLINE_DEPTH, Question, Subject


def outlook_notes(
    question: Question,
    baseline: BaselineYears,
    subject: Subject,
    rows: xr.Dataset,
    depth_m: np.ndarray,
) -> Iterator[str]:
    """For the `rows` of the first `subject`, from a Record with levels at `depth_m`."""
    if question.baseline and question.baseline != baseline[:2]:
        first, last = question.baseline
        yield (
            f"The baseline is {baseline.name}: the part of {first}-{last} that was observed by "
            "the start."
        )
    if subject.quantity == THERMOCLINE_DEPTH:
        yield "There is a row only where a thermocline is more likely than not."
    elif subject.top_m and (subject.level == SURFACE or subject.quantity.of_layer):
        yield f"The record's top level is at {subject.top_m:g} m. The water above it is left out."
    is_one_depth = not (isinstance(subject.level, str) or subject.quantity.of_layer)
    if is_one_depth and len(depth_m) > 1 and not np.isclose(depth_m, subject.level).any():
        yield (
            f"The record has no level at {subject.level_name}, so even the past values there are "
            "estimates from the levels above and below."
        )
    answered = rows["mean"].notnull()
    if lacking := int((answered & rows["p_above_normal"].isnull()).sum()):
        events = "terciles and heatwaves" if subject.quantity.has_spells else "terciles"
        yield (
            f"The odds of {events} need {FEWEST_YEARS} years of a season in the baseline, "
            f"{baseline.name}, with values that differ. They are empty in {lacking:,} of "
            f"{int(answered.sum()):,} rows."
        )


def unscored_note(*, of_areas: bool) -> str:
    """For a test in which no outlook met an observed value."""
    if not of_areas:
        return "No outlook could be scored, as none of the times tested was observed."
    return (
        "No outlook could be scored: over half of each area went unobserved at the times tested. "
        "If some stations are no longer visited, leave them out with `region` or `area`."
    )
