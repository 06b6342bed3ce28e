"""Layouts of the World Ocean Atlas and of EN4, with synthetic values."""

import numpy as np

from clinecast import convert_input


def test_a_difference_with_the_standard_name_is_not_the_temperature(grid):
    def field(degc, says):
        attrs = {"units": "degC", "standard_name": "sea_water_temperature", "long_name": says}
        return "time depth lat lon", np.full((1, 2, 2, 3), degc), attrs

    path = grid(temp=None, t_oa=field(0.1, "mean minus analysis"), t_an=field(12.0, "analysis"))
    assert (convert_input(path).temperature == 12).all()


def test_en4_flags_its_temperature_through_the_potential_one(netcdf):
    dims, degc = "N_PROF N_LEVELS", [[20.0, 31, 8]]
    path = netcdf(
        "en4.nc",
        JULD=("N_PROF", [18000.0], {"units": "days since 1950-01-01"}),
        DEPH_CORRECTED=(dims, [[5.0, 20, 80]], {"units": "metre", "long_name": "corrected depth"}),
        TEMP=(dims, degc, {"units": "degree_celsius"}),
        POTM_CORRECTED=(dims, degc, {"units": "degree_celsius"}),
        POTM_CORRECTED_QC=(dims, np.array([["1", "4", "1"]], "S1")),
        QC_FLAGS_LEVELS=(dims, [[0, 2049, 1 << 24]]),
        QC_FLAGS_PROFILES=("N_PROF", [1 << 24]),
    )
    found = convert_input(path).temperature.values
    assert found[np.isfinite(found)].tolist() == [20, 8]
