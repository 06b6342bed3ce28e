"""What the terminal says of an outlook's table."""

import pandas as pd

from clinecast.core.wording import counted

_REFERENCES = {"fixed": "against fixed odds", "recent": "against the last ten years"}


def outlook_text(table: pd.DataFrame) -> str:
    """What it holds, and its scores if it has any."""
    first, last = table["first_day"].min(), table["last_day"].max()
    lines = [
        f"{counted(len(table), 'row')}, from {first:%Y-%m-%d} to {last:%Y-%m-%d}. "
        f"Normal is that of {table['baseline'].iloc[0]}."
    ]
    if "data" in table:
        lines.append("The data are synthetic.")
    latest = table[table["init"] == table["init"].max()]
    for spell in ("heatwave", "cold_spell") if "heatwave_under_way" in table else ():
        places = latest.loc[latest[f"{spell}_under_way"].fillna(False), "place"].unique()
        if len(places):
            where = ", ".join(places) if len(places) <= 5 else f"{len(places):,} places"
            lines.append(f"A marine {spell.replace('_', ' ')} is under way at {where}.")
    scores = pd.DataFrame(table.attrs["scores"])
    for variable, own in scores.groupby("variable", sort=False) if len(scores) else ():
        lines += ["", *_score_lines(str(variable), own)]
    return "\n".join(lines)


def _score_lines(variable: str, scores: pd.DataFrame) -> list[str]:
    first = scores.iloc[0]
    shown: dict[str, object] = {
        "Brier skill": scores["probability"],
        "cases": scores["cases"].map("{:,}".format),
        "came": scores["frequency"].map("{:.0%}".format),
    }
    for reference, title in _REFERENCES.items():
        parts = [scores[f"brier_skill_{reference}{end}"] for end in ("", "_low", "_high")]
        shown[title] = list(map(_with_interval, *parts))
    return [
        f"{variable.replace('_', ' ').capitalize()}, tested on {first['first_year']}-"
        f"{first['last_year']}. The 80% interval held {first['coverage']:.0%}, and the mean has a "
        f"skill of {first['skill_of_mean']:.2f} over the normal.",
        pd.DataFrame(shown).to_string(index=False),
    ]


def _with_interval(skill: float, low: float, high: float) -> str:
    if pd.isna(skill):
        return "-"
    return f"{skill:.2f}" if pd.isna(low) else f"{skill:.2f} ({low:.2f} to {high:.2f})"
