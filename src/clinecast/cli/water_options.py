"""Options about layers and sound that several commands share."""

from typing import Annotated, Literal

import typer

CriticalGradient = Annotated[
    float | None,
    typer.Option(
        metavar="DEGC/M",
        help="Least gradient of a thermocline. Default: 0.2 where the sea floor is known to lie "
        "within 200 m, else 0.05.",
    ),
]
Bounds = Annotated[
    Literal["gradient", "curvature"],
    typer.Option(help="End the thermocline where its gradient fades, or at its sharpest bends."),
]
Isotherm = Annotated[float, typer.Option(metavar="DEGC", help="Give the depth of this isotherm.")]
SeaFloor = Annotated[
    float | None,
    typer.Option(metavar="M", help="Depth of the sea floor, in place of the input's."),
]
SedimentName = Annotated[
    str, typer.Option(help="clay, silt, sand, gravel, or m/s,g/cm3,dB/wavelength.")
]
Salinity = Annotated[
    float | None, typer.Option(help="Practical salinity, where the input has none.")
]
DeepWaterFile = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="A deep cast or climatology to join below the profile."),
]
Extend = Annotated[
    bool, typer.Option("--extend", help="Make up water that is far from any sample.")
]
Place = Annotated[
    str | None, typer.Option(metavar="STATION|LON,LAT", help="The place that the report shows.")
]
