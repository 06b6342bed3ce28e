import numpy as np
import pytest

from clinecast.read.vocabulary.flag_titles import flagged_titles
from clinecast.read.vocabulary.titles import variable_meaning

ROLES = {
    "temperature": "T|sst|Temp °C|temperature_C|CTDTMP|thetao|t090C|Water Temp. (°F)|WaterTemp|수온"
    "|Température|Temperature (TEMPPR01_UPAA) [degC]|Temp, °C (LGR S/N: 1, SEN S/N: 1)|wtr_0.5",
    "salinity": "S|PSAL_ADJUSTED|CTDSAL|SALNTY|Salinity_CTD|Sal [PSU]|so|Salinity_35m|SA",
    "depth": "Depth water [m]|SampleDepth_m|Depth_real|z (m)|depthm|nominal_depth|deptht",
    "pressure": "CTDPRS|Sea pressure|Depth (dbar)|press|Abs Pres, kPa",
    "floor": "Bot. Depth [m]|bottom_depth|Station depth|Sounding|max_depth",
    "time": "sampledate|Date/Time|yyyy-mm-ddThh:mm:ss.sss|mon/day/yr|Date Time, GMT-07:00|JULD",
    "lat": "LATITUDE (DECIMAL DEGREES)|decimalLatitude|Lat_N|Start latitude|nav_lat",
    "lat_minutes": "Lat min|Lat (min)",
    "station": "lakename|STNNBR|Stn. No.|site_code|Sampling site",
    "cast": "CASTNO|cycle_number|profile_id",
    "platform": "platform_number|buoy",
    "year": "year4|YYYY|Decimal year",
    "day": "Day|DD",
    "day_of_year": "daynum|Day of year|DOY|Julian day",
    "data_mode": "data_mode",
    "flag": "q_Temperature|TEMP_quality_control|Temperature_WODflag|QV:ODV:Depth|QC|F_Temp",
    None: "Air temp|airtemp|ATMP|temp_sd|Temperature (air)|Housing temperature|Secchi depth|Sigma_t"
    "|sigmaTheta|bottomT|TEMP_ADJUSTED_ERROR|Mixed layer depth|platform_type|P (umol/l)|slp|lat (m)"
    "|Temperature calibration date|Barometric pressure|Time zone|Bottom temperature",
}


@pytest.mark.parametrize(
    ("role", "name"), [(role, name) for role, names in ROLES.items() for name in names.split("|")]
)
def test_roles(role, name):
    found = variable_meaning(name)
    assert (found and found.role) == role


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ("CTDSAL", "SALNTY"),
        ("Salinity_CTD", "Salinity_bottles"),
        ("temp", "potential temperature"),
        ("Sea pressure", "Pressure"),
        ("Pressure", "Absolute pressure"),
        ("psal_adjusted", "psal"),
        ("temp1", "temp2"),
        ("t090C", "t190C"),
        ("Depth_real", "Depth_target"),
    ],
)
def test_rivals(better, worse):
    assert variable_meaning(better).rank > variable_meaning(worse).rank


@pytest.mark.parametrize(
    ("name", "depth_m"),
    [("Temperature_35m", 35), ("wtr_0.5", 0.5), ("sst", 0), ("T (10 ft)", 3.048), ("temp2", None)],
)
def test_depths_in_titles(name, depth_m):
    assert variable_meaning(name).depth_m == pytest.approx(depth_m)


def test_values_settle_what_words_leave_open():
    assert variable_meaning("T", values=lambda: np.array([12.0, 11.0]))
    assert not variable_meaning("T", values=lambda: np.array([3600.0, 7200.0]))
    assert not variable_meaning("Pressure (hPa)", values=lambda: np.array([1013.0, 1009.0]))


def test_metadata_counts():
    assert variable_meaning("x", standard_name="status_flag").is_flag
    assert (
        variable_meaning("x", standard_name="sea_water_potential_temperature").kind == "potential"
    )
    assert variable_meaning("v1", "degC", long_name="Sea temperature").role == "temperature"
    assert not variable_meaning("temp", standard_name="air_temperature")
    assert not variable_meaning("temp_std", standard_name="sea_water_temperature")


@pytest.mark.parametrize(
    ("flag", "owners"),
    [("SALNTY_FLAG_W", []), ("CTDSAL_FLAG_W", [0]), ("T_qc", [1]), ("q_O2", []), ("temp2_qc", [])],
)
def test_a_flag_belongs_to_its_own_value(flag, owners):
    assert flagged_titles(variable_meaning(flag), ["CTDSAL", "Temperature (C)", "Oxygen"]) == owners
