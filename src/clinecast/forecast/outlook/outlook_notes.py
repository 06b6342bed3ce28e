"""What a user should know of an outlook's rows, and could not tell from them."""

from collections.abc import Iterator

import xarray as xr

from clinecast.forecast.outlook.baseline import FEWEST_YEARS, BaselineYears
from clinecast.forecast.outlook.question import SURFACE, THERMOCLINE_DEPTH, Question, Subject


def outlook_notes(
    question: Question, baseline: BaselineYears, subject: Subject, rows: xr.Dataset
) -> Iterator[str]:
    """For the `rows` of the first `subject`."""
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
    answered = rows["mean"].notnull()
    if lacking := int((answered & rows["p_above_normal"].isnull()).sum()):
        events = "terciles and heatwaves" if subject.quantity.has_spells else "terciles"
        yield (
            f"The odds of {events} need {FEWEST_YEARS} years of a season in the baseline, "
            f"{baseline.name}, with values that differ. They are empty in {lacking:,} of "
            f"{int(answered.sum()):,} rows."
        )
