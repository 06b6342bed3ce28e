"""Says when and where each of an outlook's rows is."""

import numpy as np
import xarray as xr

from clinecast.core.area import Area
from clinecast.forecast.outlook.odds import RowMaker
from clinecast.water.locate import Sites


def labelled(rows: xr.Dataset, row_maker: RowMaker, sites: Sites, areas: list[Area]) -> xr.Dataset:
    """`rows` with a Finding's coordinates. Its places are `areas`, if there are any."""
    periods, numbers = row_maker.periods, rows["number"].values
    if areas:
        names = [area.name for area in areas]
        lon = lat = np.full(len(areas), np.nan)
    else:
        names, lon, lat = sites.labels(numbers), sites.lon[numbers], sites.lat[numbers]
    times = zip(("time", "first_day", "last_day"), (periods.stamps, *periods.days), strict=True)
    dated = {
        name: (("init", "period"), each[periods.asked].astype("M8[s]")) for name, each in times
    }
    return rows.assign_coords(dated).assign_coords(
        init=periods.axis.stamps(periods.starts).astype("M8[s]"),
        lead=(("init", "period"), periods.lead),
        earlier_time=("earlier", periods.stamps[row_maker.earlier].astype("M8[s]")),
        name=("place", np.array(names, object)),
        lon=("place", lon),
        lat=("place", lat),
    )
