"""An acoustic environment for a place or a path, at one time."""

import logging
import os
from typing import Unpack

import xarray as xr

from clinecast.acoustics.bellhop_files import Link, companions, write_environment
from clinecast.acoustics.moment import at_time
from clinecast.acoustics.scene import Depths, depth_list, set_scene
from clinecast.acoustics.sediment import Sediment
from clinecast.api.sound_inputs import open_deep_water
from clinecast.core.dates import Date
from clinecast.core.errors import InputError
from clinecast.core.record import with_note
from clinecast.forecast.saved import one_member
from clinecast.read.opening import Input, input_paths, open_input
from clinecast.read.reading import Reading
from clinecast.water.layers import as_record
from clinecast.water.locate import Where
from clinecast.write.atomic import check_output
from clinecast.write.names import BELLHOP, output_path

_DEFAULT_RANGE_KM = 10.0


def write_bellhop(
    source: Input,
    *,
    output: str | os.PathLike[str],
    frequency: float,
    source_depth: Depths,
    receiver_depth: Depths,
    time: Date | None = None,
    at: Where | None = None,
    to: Where | None = None,
    range: float | None = None,
    sea_floor: Depths | None = None,
    sediment: str = "sand",
    run: str = "incoherent",
    member: int | None = None,
    salinity: float | None = None,
    deep_water: Input | None = None,
    extend: bool = False,
    **reading: Unpack[Reading],
) -> xr.Dataset:
    """Write Bellhop's .env, and for a path its .ssp and .bty; return the sound speed written.

    Args:
        source: A Record, a Track or a forecast: a Dataset or files.
        output: The .env to write.
        frequency: In Hz.
        source_depth: In metres, one or several; like `receiver_depth`.
        time: A month or a date, if the input holds several. Between two, they are blended.
        at: The source's place, a station's name or (longitude, latitude), if there are several.
        to: The receiver's place, which makes a path.
        range: In km to the receiver, when there is no path. By default 10.
        sea_floor: Its depth (m), in place of the input's. Several are spread evenly along a path.
        sediment: "clay", "silt", "sand", "gravel", or "m/s,g/cm3,dB/wavelength".
        run: "incoherent" transmission loss, or "arrivals".
        member: One of the profiles saved by `make_forecast(members=N)`, from 1, not the mean.
        salinity: Practical salinity to use where the input has none.
        deep_water: A deep cast or a climatology, in any format, to join below the profile.
        extend: Make up water that is far from any sample, rather than refuse.
        **reading: As for `open_record`. They apply to `source` alone.
    """
    path, bottom = output_path(output, BELLHOP), Sediment.parse(sediment)
    if path.suffix != ".env":
        raise InputError(f"{path}: expected a name ending in .env, which Bellhop looks for.")
    if to is not None and range is not None:
        raise InputError("Expected `to` or `range`, found both. A path sets its own range.")
    record = as_record(open_input(source, chunked=False, **reading))
    if member is not None:
        record = one_member(record, member)
    deep = open_deep_water(deep_water)
    inputs = input_paths(record) + ([] if deep is None else input_paths(deep))
    for name in [path] if to is None else [path, *companions(path)]:
        check_output(name, inputs)

    transect, title, notes = set_scene(
        at_time(record, time),
        [at] if to is None else [at, to],
        sea_floor_m=sea_floor,
        salinity=salinity,
        deep=deep,
        extend=extend,
        member=member,
    )
    range_km = _DEFAULT_RANGE_KM if range is None else range
    if transect.is_path:
        range_km = transect.range_km[-1]
    depths_m = depth_list(source_depth), depth_list(receiver_depth)
    link = Link(frequency, *depths_m, range_km, run)
    link.check(transect)
    write_environment(path, title, transect, link, bottom)

    notes.append(f"Sediment: {bottom}.")
    for text in notes:
        logging.getLogger("clinecast").warning(text)
    return with_note(transect.as_dataset().assign_attrs(title=title), *notes)
