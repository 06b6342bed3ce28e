"""The `layers` and `bellhop` commands."""

from typing import Annotated, Any, Literal

import typer

from clinecast.cli.shared_options import Inputs, Output, Report, Scheduler, with_reading
from clinecast.cli.water_options import (
    Bounds,
    CriticalGradient,
    DeepWaterFile,
    Extend,
    Isotherm,
    Place,
    Salinity,
    SeaFloor,
    SedimentName,
)

app = typer.Typer()


@app.command()
@with_reading
def layers(
    inputs: Inputs,
    output: Output,
    report: Report = None,
    at: Place = None,
    critical_gradient: CriticalGradient = None,
    bounds: Bounds = "gradient",
    isotherm: Isotherm = 20.0,
    sea_floor: SeaFloor = None,
    scheduler: Scheduler = None,
    **reading: Any,
) -> None:
    """Find the thermocline, mixed layer, sound speed and duct of every profile."""
    from clinecast.api.layers import compute_layers

    compute_layers(
        inputs,
        output=output,
        report=report,
        at=at,
        critical_gradient=critical_gradient,
        bounds=bounds,
        isotherm=isotherm,
        sea_floor=sea_floor,
        scheduler=scheduler,
        **reading,
    )


@app.command()
@with_reading
def bellhop(
    inputs: Inputs,
    output: Output,
    frequency: Annotated[float, typer.Option(metavar="HZ", help="Of the source.")],
    source_depth: Annotated[list[float], typer.Option(metavar="M", help="Repeat for more.")],
    receiver_depth: Annotated[list[float], typer.Option(metavar="M", help="Repeat for more.")],
    time: Annotated[
        str | None, typer.Option(metavar="DATE", help="As in 2024-08, if the input has several.")
    ] = None,
    at: Annotated[
        str | None, typer.Option(metavar="STATION|LON,LAT", help="Where the source is.")
    ] = None,
    to: Annotated[
        str | None, typer.Option(metavar="STATION|LON,LAT", help="End of a path, at the receiver.")
    ] = None,
    range: Annotated[
        float | None, typer.Option(metavar="KM", help="Without --to. Default: 10.")
    ] = None,
    sea_floor: Annotated[
        list[float] | None,
        typer.Option(metavar="M", help="Its depth. Repeat for even steps from --at to --to."),
    ] = None,
    sediment: SedimentName = "sand",
    run: Annotated[
        Literal["incoherent", "arrivals"],
        typer.Option(help="Incoherent transmission loss, or arrivals."),
    ] = "incoherent",
    member: Annotated[
        int | None, typer.Option(metavar="N", help="Use this member of `forecast --members`.")
    ] = None,
    salinity: Salinity = None,
    deep_water: DeepWaterFile = None,
    extend: Extend = False,
    **reading: Any,
) -> None:
    """Write a Bellhop environment for a place or a path, at one time."""
    from clinecast.api.bellhop import write_bellhop

    write_bellhop(
        inputs,
        output=output,
        frequency=frequency,
        source_depth=source_depth,
        receiver_depth=receiver_depth,
        time=time,
        at=at,
        to=to,
        range=range,
        sea_floor=sea_floor,
        sediment=sediment,
        run=run,
        member=member,
        salinity=salinity,
        deep_water=deep_water,
        extend=extend,
        **reading,
    )
