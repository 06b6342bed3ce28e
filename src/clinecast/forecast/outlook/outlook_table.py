"""An outlook and its proof as tables."""

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.forecast.outlook.events import LIMITS, SPELLS, TERCILES
from clinecast.forecast.outlook.findings import Finding, Outlook

COLUMNS = {
    "place": "a station, a cell's centre, or an area",
    "time": "the middle of the week, month or season",
    "variable": "the quantity",
    "mean": "the forecast of the mean over that time; for the thermocline, the median",
    "lower": "lower end of its central 80% interval",
    "upper": "upper end of its central 80% interval",
    "p_below_normal": "chance that it is in the lowest third of the baseline",
    "p_above_normal": "chance that it is in the highest third of the baseline",
    "p_heatwave": "chance of a marine heatwave",
    "p_cold_spell": "chance of a marine cold spell",
    "p_above": "chance that it is above the limit `above`",
    "p_below": "chance that it is below the limit `below`",
    "p_any_day_above": "chance that any day of the week is above that limit",
    "p_any_day_below": "chance that any day of the week is below that limit",
    "heatwave_under_way": "whether the last day known lies in a heatwave",
    "heatwave_days": "how long that has lasted",
    "cold_spell_under_way": "whether the last day known lies in a cold spell",
    "cold_spell_days": "how long that has lasted",
    "anomaly": "mean minus normal",
    "normal": "the baseline's mean at that time of year",
    "baseline": "the years that say what is normal",
    "below_normal_threshold": "the lowest third of the baseline is below this",
    "above_normal_threshold": "the highest third of the baseline is above this",
    "heatwave_threshold": "a heatwave is above this; for daily values, the week's mean threshold",
    "cold_spell_threshold": "a cold spell is below this",
    "above": "the user's limit; for an area or a volume, in degC",
    "below": "the user's limit; for an area or a volume, in degC",
    "unit": "of the quantity",
    "level": "the level or the layer asked for",
    "depth": "the depth of that level, or of the layer's base, at this place, in m",
    "lon": "degrees east",
    "lat": "degrees north",
    "first_day": "of the week, month or season",
    "last_day": "of the week, month or season",
    "init": "the last step seen",
    "lead": "steps from that to the end of the week, month or season",
    "observed": "what came",
}
"""In their order, with what each means."""
_ALWAYS = [f"p_{event.name}" for event in (*TERCILES, *SPELLS, *LIMITS)]
_OPTIONAL = ("above", "below", "observed")
_OF_PLACE = ("name", "lon", "lat", "depth")
_OF_TIME = ("time", "first_day", "last_day", "init", "lead")
_ORDER = ("init", "place", "period")


def outlook_table(outlook: Outlook) -> pd.DataFrame:
    """A row for each variable, start, place and time that has a forecast."""
    table = pd.concat([_rows(finding) for finding in outlook.findings], ignore_index=True)
    table["baseline"] = outlook.baseline
    for spell in SPELLS:
        if (days := f"{spell.name}_days") in table:
            table[days] = table[days].astype("Int32")
            table[f"{spell.name}_under_way"] = table[days] > 0
    # A script that reads the table each month needs the same columns each time.
    unused = [name for name in _OPTIONAL if table[name].isna().all()]
    shown = {*table, *_ALWAYS} - {*unused}
    table = table.reindex(columns=[name for name in COLUMNS if name in shown])
    return table.astype(dict.fromkeys(_ALWAYS, "f4"))


def _rows(finding: Finding) -> pd.DataFrame:
    rows, subject = finding.rows, finding.subject
    sizes = {dim: rows.sizes[dim] for dim in _ORDER}
    answered = rows["mean"].variable.set_dims(sizes).notnull().values
    names = [name for name in rows.data_vars if name in COLUMNS] + [*_OF_PLACE, *_OF_TIME]
    columns = {name: rows[name].variable.set_dims(sizes).values[answered] for name in names}
    return (
        pd.DataFrame(columns, copy=False)
        .rename(columns={"name": "place"})
        .assign(
            variable=subject.quantity.name,
            anomaly=columns["mean"] - columns["normal"],
            unit=subject.quantity.unit,
            level=subject.level_name or None,
            above=np.nan if subject.above is None else subject.above,
            below=np.nan if subject.below is None else subject.below,
        )
    )


def proof_table(outlook: Outlook) -> pd.DataFrame:
    """A row for each variable and probability that could be scored."""
    proofs = [(each.subject, each.proof) for each in outlook.findings if each.proof is not None]
    return pd.DataFrame(
        {"variable": subject.quantity.name, **_scores(proof.sel(event=event))}
        for subject, proof in proofs
        for event in proof["event"].values
        if proof["cases"].sel(event=event)
    )


def _scores(proof: xr.Dataset) -> dict[str, object]:
    scores: dict[str, object] = {"probability": f"p_{proof['event'].item()}"}
    scores |= {name: proof[name].item() for name in ("cases", "frequency", "brier")}
    for reference in proof["reference"].values:
        own = proof.sel(reference=reference)
        for end in ("", "_low", "_high"):
            scores[f"brier_skill_{reference}{end}"] = own[f"brier_skill{end}"].item()
    of_mean = {"skill_of_mean": proof["skill"].item(), "coverage": proof["coverage"].item()}
    return scores | of_mean | {name: proof.attrs[name] for name in ("first_year", "last_year")}
