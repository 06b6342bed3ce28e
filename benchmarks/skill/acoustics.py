"""The Yellow Sea from forecast to transmission loss: thermocline scores, then a link in Bellhop.

Needs CLINECAST_DATA, and pelagic, which runs Bellhop. Takes about two minutes.
"""

import logging
import tempfile
from pathlib import Path

import numpy as np
import pelagic

import clinecast
from benchmarks.skill.protocol import record_path
from clinecast.forecast.verify.layer_scores import crps

TRAIN_UNTIL = "2011-12-15"
# The record gives no sea floor. This station's deepest level is 75 m, and the next is 100 m.
LINK = {"at": "310-08", "sea_floor": 85, "frequency": 10_000, "range": 3}
NODES = {"source_depth": 10, "receiver_depth": 60}
MEMBERS = 9


def table(header, rows):
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(row) + " |")


def thermocline_tables(record, model):
    result = clinecast.run_hindcast(record, model=model, train_until=TRAIN_UNTIL)
    layers = clinecast.compute_layers(record)
    seen = layers.sel(time=result.valid_time)
    month = result.valid_time.dt.month
    chance = result.thermocline_probability.where(seen.thermocline_present.notnull())
    shares = {
        "Observed": seen.thermocline_present,
        "Forecast, mean probability": chance,
        "Forecast, more likely than not": (chance >= 0.5).where(chance.notnull()),
    }
    table(
        ["With a thermocline, %", "Feb", "Apr", "Jun", "Aug", "Oct", "Dec"],
        [
            [name, *(f"{100 * share.where(month == k).mean():.0f}" for k in range(2, 13, 2))]
            for name, share in shares.items()
        ],
    )

    columns = {
        "Brier": ("thermocline_presence_brier", ".3f"),
        "Depth CRPS, m": ("thermocline_depth_crps", ".2f"),
        "Its band covers": ("thermocline_depth_coverage", ".0%"),
        "Width, m": ("thermocline_depth_width", ".1f"),
        "Strength CRPS, °C/m": ("thermocline_strength_crps", ".4f"),
        "Its band covers ": ("thermocline_strength_coverage", ".0%"),
        "Width, °C/m": ("thermocline_strength_width", ".2f"),
        "Sound speed RMSE, m/s": ("sound_speed_rmse", ".2f"),
    }
    table(
        ["Model", *columns],
        [
            [name, *(format(result[key].values[at], form) for key, form in columns.values())]
            for at, name in enumerate(result.model_name.values)
        ],
    )
    skill, low, high = (
        result[f"thermocline_depth_skill{end}"].values[0] for end in ("", "_low", "_high")
    )
    print(
        f"\nDepth CRPS skill over climatology: {skill:.3f} (95%: {low:.3f} to {high:.3f}). Levels "
        f"lie {result.thermocline_depth_level_spacing.values[0]:.1f} m apart about the thermocline."
    )

    # A climatology that owes nothing to our members: the depths seen in the training years.
    past = layers.thermocline_depth.sel(time=slice(TRAIN_UNTIL))
    scores = []
    for k, depths in past.groupby("time.month"):
        members = np.sort(depths.transpose("station", "time").values)
        observed = seen.thermocline_depth.values[month.values == k]
        scores.append(crps(members, np.isfinite(members).sum(1), observed))
    print(f"CRPS of the training years' own depths: {np.nanmean(np.concatenate(scores)):.2f} m.")


def loss_db(water, month, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "link.env")
        clinecast.write_bellhop(water, output=path, time=month, **LINK, **NODES, **options)
        return pelagic.bellhop.load(path).run().field.transmission_loss().ravel()[-1]


def link_table(record, model):
    """Each year is forecast from the December before, by the model trained until 2011."""
    average = clinecast.make_forecast(record.sel(time=slice(TRAIN_UNTIL)), model="climatology")
    cases = {"02": [], "08": []}
    for year in range(2012, 2024):
        known = record.sel(time=slice(f"{year - 1}-12"))
        forecast = clinecast.make_forecast(known, model=model, members=MEMBERS)
        for month, rows in cases.items():
            when = f"{year}-{month}"
            if record.temperature.sel(time=when, station=LINK["at"]).count() >= 6:
                drawn = [loss_db(forecast, when, member=k + 1) for k in range(MEMBERS)]
                rows.append([loss_db(record, when), loss_db(forecast, when), *sorted(drawn)])

    rows = []
    for name, month in (("February", "02"), ("August", "08")):
        observed, mean, *members = np.transpose(cases[month])
        median, seasonal = np.median(members, 0), loss_db(average, f"2012-{month}")
        inside = ((members[0] <= observed) & (observed <= members[-1])).sum()
        rows.append(
            [
                name,
                f"{observed.mean():.1f} ({observed.min():.1f} to {observed.max():.1f})",
                *(
                    f"{np.mean(guess):.1f} ({abs(guess - observed).mean():.1f})"
                    for guess in (mean, median, seasonal)
                ),
                f"{inside} of {len(observed)}",
            ]
        )
    guesses = ["Forecast mean", f"Median of {MEMBERS} members", "Seasonal average"]
    header = ["Loss, dB", "Observed (range)", *(f"{name} (MAE)" for name in guesses)]
    table([*header, "Years within the members"], rows)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    record = clinecast.open_record(record_path("yellow_sea"))
    model = clinecast.train_forecaster(record, train_until=TRAIN_UNTIL)
    thermocline_tables(record, model)
    link_table(record, model)
