"""Arrays in netCDF, Zarr and xarray: their roles, axes and values."""
