"""The report of `inspect` and `convert`."""

from pathlib import Path

import xarray as xr

from clinecast.report.maps.field_map import MapLayer
from clinecast.report.observed.observed_water import ObservedWater
from clinecast.report.shared.result_page import render_result


def write_input_page(path: Path, source: xr.Dataset) -> None:
    """Show a Record or Track as it was understood, so that a misread stands out."""
    observed = ObservedWater(source, None)
    sections = observed.sections("temperature", "salinity")
    if observed.water.sizes["depth"] == 1:
        sections += observed.latest_map("temperature")
    share = 100 * observed.sample.notnull().any("depth").mean("time").expand_dims("time")
    coverage = MapLayer("Times with data", share.where(share > 0), "%", "tempo", 0, scale=(0, 100))
    sections += observed.map("Coverage", "How often each place has a temperature.", [coverage])
    render_result(path, "Input", source, [observed.extent()], sections)
