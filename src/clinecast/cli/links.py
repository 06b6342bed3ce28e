"""The `links` command."""

from typing import Annotated, Any

import typer

from clinecast.cli.forecast_options import PREDICTING
from clinecast.cli.shared_options import (
    Inputs,
    Report,
    TableOutput,
    option,
    with_options,
    with_reading,
)
from clinecast.cli.water_options import DeepWaterFile, Extend, Salinity, SeaFloor, SedimentName

app = typer.Typer()

Shipping = Annotated[float, typer.Option(metavar="0..1", help="From none to heavy.")]
NeededSnr = Annotated[float, typer.Option(metavar="DB", help="In the band, for a link to hold.")]
Doubt = Annotated[
    float, typer.Option(metavar="M/S", help="Standard deviation of the sediment's sound speed.")
]
_PLANNING = {
    "time": option(str, "DATE", "A year, month or day. In the past, the observed water is used."),
    "gateway": option(list[str], "NAME", "A node that reaches the shore. Repeatable."),
    "bandwidth": option(float, "HZ", "Of the modem.  [default: 40% of the frequency]"),
    "wind": option(
        list[str],
        "M/S",
        "One speed, or twelve from January with commas between.  [default: a calm surface, with "
        "the noise of 7 m/s]",
    ),
    "noise": option(float, "DB", "A measured spectrum level, re 1 uPa2/Hz, for wind and ships."),
    "members": option(int, "N", "How many profiles stand for the forecast.  [default: 50]"),
    **{key: PREDICTING[key] for key in ("model", "seed", "horizon", "predictors")},
}


@app.command()
@with_reading
@with_options(**_PLANNING)
def links(
    inputs: Inputs,
    output: TableOutput,
    nodes: Annotated[
        str,
        typer.Option(metavar="NODES.csv", help="name, lon, lat, depth. An empty depth is chosen."),
    ],
    frequency: Annotated[float, typer.Option(metavar="HZ", help="The middle of the modem's band.")],
    source_level: Annotated[float, typer.Option(metavar="DB", help="re 1 uPa at 1 m.")],
    report: Report = None,
    needed_snr: NeededSnr = 10.0,
    shipping: Shipping = 0.5,
    sea_floor: SeaFloor = None,
    sediment: SedimentName = "sand",
    sediment_doubt: Doubt = 40.0,
    salinity: Salinity = None,
    deep_water: DeepWaterFile = None,
    extend: Extend = False,
    **options: Any,
) -> None:
    """Plan an acoustic network: its links, depths and routes through the year."""
    from clinecast.api.links import plan_links

    table = plan_links(
        inputs,
        output=output,
        nodes=nodes,
        frequency=frequency,
        source_level=source_level,
        report=report,
        needed_snr=needed_snr,
        shipping=shipping,
        sea_floor=sea_floor,
        sediment=sediment,
        sediment_doubt=sediment_doubt,
        salinity=salinity,
        deep_water=deep_water,
        extend=extend,
        **options,
    )
    synthetic = " The data are synthetic." if "data" in table else ""
    print(f"Wrote {output}: {len(table):,} rows.{synthetic}", *table.attrs["summary"], sep="\n")
