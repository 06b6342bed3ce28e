"""The `eddies` commands."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from clinecast.cli.shared_options import Inputs, Output, Report, with_options, with_reading

app = typer.Typer(no_args_is_help=True, help="Find and foresee eddies under a drifting buoy.")

Buoys = Annotated[
    list[str], typer.Argument(metavar="BUOY...", help="An archive, folder or file for each buoy.")
]
AlsoOutput = Annotated[Path | None, Option("--output", "-o", help="Also write the result here.")]
ModelFile = Annotated[
    str | None, Option("--model", metavar="FILE", help="From `eddies train`. Default: the shipped.")
]
Labels = Annotated[
    list[str] | None,
    Option(metavar="CSV", help="Your own crossings: an edited catalogue, or a list of centres."),
]
Epochs = Annotated[int | None, Option(help="Passes over the training casts.")]
Sizes = Annotated[
    list[str] | None,
    Option(metavar="NAME=N", help="Set width, layers, time_hidden, feature_hidden or dropout."),
]
Seed = Annotated[int, Option(min=0, max=2**31, help="The same seed gives the same result.")]
Device = Annotated[str, Option(metavar="cpu|cuda", help="Where PyTorch trains or runs a network.")]


def _number(metavar: str, text: str) -> Any:
    return Annotated[float | None, Option(metavar=metavar, help=text)]


_with_mission = with_options(
    casts_per_day=_number("N", "The budget, in one-way casts."),
    metres_per_day=_number("M", "The budget, in metres up or down."),
    wake_metres=_number("M", "What waking for a cast costs of that. Default: 50."),
    mission_days=_number("DAYS", "Counted from the first cast given."),
    top=_number("DBAR", "Default: as the buoy has gone."),
    bottom=_number("DBAR", "Default: as it has gone."),
    shortest_hours=_number("H", "Least time between casts. Default: 1."),
    longest_hours=_number("H", "Default: three times the budget's even spacing."),
    delay_hours=_number("H", "Until an order reaches the buoy. Default: 1."),
    resolve=_number("0..1", "0 misses the fewest eddies, 1 resolves the most. Default: 0.4."),
)


@app.command()
@with_reading
def find(inputs: Inputs, output: Output, report: Report = None, **reading: Any) -> None:
    """List the eddies that one buoy or many crossed, and count how often they came."""
    from clinecast.api.eddies import find_eddies
    from clinecast.report.eddies.census_text import shown_census

    found = find_eddies(inputs, output=output, report=report, **reading)
    cyclones = (found.polarity == "cyclone").sum()
    print(f"{_buoy(found)}: crossings {len(found)}, of which cyclones {cyclones}. Wrote {output}.")
    print(shown_census(found.attrs["census"]).to_string(index=False))


@app.command()
@with_reading
def warn(
    inputs: Inputs,
    output: Output,
    model: ModelFile = None,
    device: Device = "cpu",
    report: Report = None,
    **reading: Any,
) -> None:
    """Give each cast's chance of being in, near or about to enter an eddy."""
    from clinecast.api.eddies import warn_eddies
    from clinecast.report.eddies.buoy_text import unusable_cast_sentences

    table = warn_eddies(inputs, model=model, device=device, output=output, report=report, **reading)
    last = table.iloc[-1]
    print(
        f"{_buoy(table)}: alarm at {table.alarm.sum():,} of {len(table):,} casts. Wrote {output}."
    )
    print(
        f"Latest cast, {last.time:%Y-%m-%d %H:%M} UTC: {'ALARM' if last.alarm else 'no alarm'}, "
        f"p_inside {last.p_inside:.2f}, p_soon {last.p_soon:.2f}.",
        *unusable_cast_sentences(table),
    )


@app.command()
@with_reading
def train(
    inputs: Buoys,
    output: Output,
    labels: Labels = None,
    model: Annotated[
        str,
        Option(
            help="tsmixer or threshold; or, by the buoy paper's recipe, tsmixer-paper, rnn, lstm, "
            "gru, tcn, transformer, dlinear, itransformer or mamba."
        ),
    ] = "tsmixer",
    epochs: Epochs = None,
    size: Sizes = None,
    seed: Seed = 0,
    device: Device = "cpu",
    **reading: Any,
) -> None:
    """Fit a warning to your own buoys."""
    from clinecast.api.eddies import train_eddy_model

    fitted = train_eddy_model(
        inputs,
        output=output,
        labels=labels,
        model=model,
        epochs=epochs,
        size=_sizes(size),
        seed=seed,
        device=device,
        **reading,
    )
    print(f"Trained {fitted.name} on {', '.join(fitted.trained_on)}. Wrote {output}.")


@app.command()
@with_reading
def evaluate(
    inputs: Buoys,
    model: Annotated[
        str | None,
        Option(
            metavar="NAME|FILE",
            help="A name is trained for each fold; a file is scored as it is. Default: the "
            "shipped model or, if that has seen any of these buoys, tsmixer.",
        ),
    ] = None,
    labels: Labels = None,
    folds: Annotated[int, Option(min=2, help="Groups of buoys, each left out in turn.")] = 4,
    epochs: Epochs = None,
    size: Sizes = None,
    seed: Seed = 0,
    device: Device = "cpu",
    output: AlsoOutput = None,
    report: Report = None,
    **reading: Any,
) -> None:
    """Score a warning on buoys that it has not seen, beside a plain threshold."""
    from clinecast.api.eddies import evaluate_eddy_model
    from clinecast.eddies.warning.evaluation import summary_table

    scores = evaluate_eddy_model(
        inputs,
        model=model,
        labels=labels,
        output=output,
        report=report,
        folds=folds,
        epochs=epochs,
        size=_sizes(size),
        seed=seed,
        device=device,
        **reading,
    )
    print("Synthetic data. " * scores.attrs["synthetic"] + scores.attrs["method"])
    print("In brackets: 95% intervals from resampling crossings.")
    print(summary_table(scores).to_string(index=False))


@app.command()
def export(output: Output, model: ModelFile = None) -> None:
    """Write the warning as OUT.onnx, or the warning and the policy as OUT.c for a buoy to run."""
    from clinecast.api.eddies import export_eddy_model
    from clinecast.eddies.onboard.c_export import c_paths, is_c

    contents = export_eddy_model(model, output=output)
    if is_c(output):
        print("Wrote {}, {} and {}.".format(*c_paths(output)))
    else:
        print(f"Wrote {output} ({len(contents) / 1000:.0f} kB).")


@app.command()
@with_reading
@_with_mission
def replay(
    inputs: Inputs,
    output: Output,
    model: ModelFile = None,
    labels: Labels = None,
    timer_only: Annotated[
        bool, Option("--timer-only", help="The buoy cannot watch its position between casts.")
    ] = False,
    report: Report = None,
    **options: Any,
) -> None:
    """Show which casts the sampling policy would have taken; by default, a third of them."""
    from clinecast.api.schedule import replay_schedule
    from clinecast.eddies.sampling.comparison import comparison_table, gain_sentence

    options |= {"labels": labels, "timer_only": timer_only}
    taken = replay_schedule(inputs, model=model, output=output, report=report, **options)
    print(f"{_buoy(taken)}: took {len(taken):,} of {taken.attrs['casts_on_offer']:,} casts.")
    print(comparison_table(taken.attrs["comparison"]).to_string(index=False, na_rep="-"))
    print(gain_sentence(taken.attrs["comparison"]))


@app.command("next")
@with_reading
@_with_mission
def next_(
    inputs: Inputs,
    now: Annotated[
        str | None, Option(metavar="TIME", help="The present, so that overdue casts are noticed.")
    ] = None,
    at: Annotated[float | None, Option(metavar="DBAR", help="Where the profiler is.")] = None,
    model: ModelFile = None,
    output: AlsoOutput = None,
    **options: Any,
) -> None:
    """Print, as JSON, when to profile next, how deep, and why."""
    from clinecast.api.schedule import next_schedule

    order = next_schedule(inputs, model=model, now=now, at=at, output=output, **options)
    print(json.dumps(order, indent=2))


def _buoy(result: Any) -> str:
    name = result.attrs["buoy"]
    return f"{name} (synthetic)" if result.attrs["synthetic"] and "synthetic" not in name else name


def _sizes(texts: list[str] | None) -> dict[str, float]:
    try:
        pairs = [text.split("=") for text in texts or ()]
        return {name.strip().lower().replace("-", "_"): float(size) for name, size in pairs}
    except ValueError:
        raise typer.BadParameter(
            "expected NAME=N, such as width=64.", param_hint="--size"
        ) from None
