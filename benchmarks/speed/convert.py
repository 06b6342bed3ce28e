"""Time `convert` on one synthetic sea stored in many ways, beside plain xarray and Dask.

    python -m benchmarks.speed.convert [--side 110] [LAYOUT ...]

The sea has 240 months, 30 levels and side x side cells: 0.7 GB by default. Times are of the whole
process. xarray only copies, where clinecast also checks values and puts the axes in order.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from benchmarks.speed import measure

LAYOUTS = {
    "one file by month": ("sea.nc", "out.nc"),
    "one file by column": ("columns.nc", "out.nc"),
    "240 files": ("months", "out.nc"),
    "240 packed and compressed files": ("packed", "out.nc"),
    "Zarr by month to Zarr": ("months.zarr", "out.zarr"),
    "Zarr by column to Zarr": ("columns.zarr", "out.zarr"),
    "Zarr by column to netCDF": ("columns.zarr", "out.nc"),
}
_PACKING = {"dtype": "i2", "scale_factor": 0.001, "add_offset": 20.0, "_FillValue": -32767}


def store(path, side):
    from clinecast.simulate.sea import synthetic_sea

    path = Path(path)
    sea = synthetic_sea(years=20, shape=(side, side), levels=30, land_share=0.5)
    sea = sea[["temperature", "salinity"]]
    if path.suffix == ".zarr":
        chunks = {"lat": 8, "lon": 8} if path.stem == "columns" else {"time": 1}
        sea.chunk(chunks).to_zarr(path, consolidated=False)
    elif path.suffix == ".nc":
        (sea.transpose("lat", "lon", "depth", "time") if path.stem == "columns" else sea).to_netcdf(
            path
        )
    else:
        path.mkdir()
        packed = dict.fromkeys(sea, _PACKING | {"zlib": True, "complevel": 1})
        for month in range(sea.sizes["time"]):
            encoding = packed if path.name == "packed" else None
            sea.isel(time=[month]).to_netcdf(path / f"{month:03}.nc", encoding=encoding)


def copy_with_xarray(source, output):
    import xarray as xr

    paths = [source] if Path(source).suffix else sorted(Path(source).iterdir())
    quick = {"data_vars": "minimal", "coords": "minimal", "compat": "override"}
    sea = xr.open_mfdataset(paths, chunks="auto", **quick).drop_encoding()
    (sea.to_zarr if output.endswith(".zarr") else sea.to_netcdf)(output)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layouts", nargs="*", default=[""], help="words in a layout's name")
    parser.add_argument("--side", type=int, default=110)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the inputs, for reruns")
    asked = parser.parse_args()
    print("| layout | s | peak GB | xarray s | xarray GB | time ratio |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as temporary:
        folder, results = (asked.keep or Path(temporary)).resolve(), Path(temporary, "results")
        for layout, (source, output) in LAYOUTS.items():
            if not any(words in layout for words in asked.layouts):
                continue
            source = folder / str(asked.side) / source
            source.parent.mkdir(parents=True, exist_ok=True)
            if not source.exists():
                measure.call("benchmarks.speed.convert", "store", ([source, asked.side], {}))
            ours = measure.command("-m", "clinecast", "convert", source, "-o", results / output)
            copy = [source, results / f"xarray_{output}"]
            peer = measure.call("benchmarks.speed.convert", "copy_with_xarray", (copy, {}))
            shutil.rmtree(results)
            figures = *ours[:2], *peer[:2], ours.process_s / peer.process_s
            print(f"| {layout} |", " | ".join(f"{x:.2f}" for x in figures), "|", flush=True)


if __name__ == "__main__":
    main()
