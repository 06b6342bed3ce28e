"""Synthetic files in the layouts of instruments' software."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from clinecast import InputError, convert_input

TEMPERATURES = [9.5, 8.5, 7.5, 6.5]


def rows(pattern):
    return "".join(
        pattern.format(k=k, t=t, comma=str(t).replace(".", ",")) + "\n"
        for k, t in enumerate(TEMPERATURES, 1)
    )


LOGGERS = {
    "series": "#2\tDate & Time:\t1\n#7\tDate def.:\tdd.mm.yyyy\t.\n##\tAxis\t0\tTemperature(°C)\n"
    "##\tSeries\t0\tTemp(°C)\tclRed\n##\tSeries\t1\tSalinity(psu)\tclGreen\n"
    + rows("{k}\t03.02.2021 0{k}:00:00\t{comma}\t30,5"),
    "channels": "#0\tDate-time:\t5/28/2021 9:23:57 AM\n#9\tChannel 1:\tTemperature(°C)\tTemp\t2\n"
    + rows("{k}\t2021-02-03\t0{k}:00:00\t{t}"),
    "columns": "# column 1 = time\n# column 2 = battery\n# column 3 = temperature (degC)\n"
    + rows("2021-02-03 0{k}:00:00 3.1 {t}"),
    "one title for date and time": "LoggerTime=20-Jul-2021 13:27:30.000\n"
    + "Event[1].type=PAUSED\n" * 600
    + "\n     Date & Time    cond06    temp03\n"
    + rows("03-Feb-2021 0{k}:00:00.000   30.66   {t}"),
    "TOA5": '"TOA5","Pier","CR1000","12","Std.32","CPU:a.CR1","1","Hourly"\n'
    '"TIMESTAMP","RECORD","PTemp_C","WaterTemp_Avg"\n"TS","RN","Deg C","Deg C"\n"","","Smp","Avg"\n'
    + rows('"2021-02-03 0{k}:00:00",{k},20.5,{t}'),
    "Minilog": "Source File: a.vld\nSource Device: Minilog-II-T-1\n"
    "Study Start Time: 2021-02-01 00:00:00\nDate(yyyy-mm-dd),Time(hh:mm:ss),Temperature (°C)\n"
    + rows("2021-02-03,0{k}:00:00,{t}"),
    "old Minilog": "* ID=Minilog-T\n* Start Time=2021-02-01,00:00:00\n"
    "* Date(yyyy-mm-dd) Time(hh:mm:ss) Temp (°C)\n" + rows("2021-02-03,0{k}:00:00,{t}"),
}
CASTS = {
    "XBT": "// MK21 EXPORT DATA FILE\nDate of Launch:  02/23/2021\nTerminal Depth :  760 m\n"
    "Time of Launch:  10:30:00\n"
    "Depth (m) - Temperature (°C) - Sound Velocity (m/s)\n" + rows("{k}.0\t{t}\t1500.1"),
    "XBT fields": "Date of Launch : 02/23/2021\nField1 : Resistance (ohms)\nField2 : Depth (m)\n"
    "Field3 : Temperature (°C)\n// Data\n" + rows("9000.1\t{k}.0\t{t}"),
    "SeaBASS": "/begin_header\n/start_date=20210223\n/missing=-9999\n/start_time=00:00:00[GMT]\n"
    "/north_latitude=44.5[DEG]\n/east_longitude=-63.5[DEG]\n/fields=depth,Wt,sal\n"
    "/units=m,degreesC,PSU\n/end_header\n" + rows("{k}.0 {t} 30.5"),
    "dashes": "% Start_Date_Time [UTC]: 2021-02-23T00:00:00\n% Temp: Temperature [deg C]\n"
    "  Depth   Temp\n  -----   ----\n" + rows("  {k}.0   {t}"),
}


@pytest.mark.parametrize("layout", LOGGERS)
def test_loggers(table, layout):
    record = convert_input(table(LOGGERS[layout], "logger.xyz").parent)
    assert_allclose(record.temperature.squeeze(), TEMPERATURES)
    assert (record.time == np.arange("2021-02-03T01", "2021-02-03T05", dtype="M8[h]")).all()


@pytest.mark.parametrize("layout", CASTS)
def test_casts(table, layout):
    record = convert_input(table(CASTS[layout], "cast.xyz").parent)
    assert_allclose(record.temperature.sel(depth=[1, 2, 3, 4]).squeeze(), TEMPERATURES)
    assert str(record.time.values.ravel()[0]).startswith("2021-02-23")


def test_a_launch_and_an_initial_position(table):
    head = "% Initial_Latitude [deg]: 60.5\n% Initial_Longitude [deg]: -64.5\n"
    record = convert_input(table(head + CASTS["XBT"]))
    assert (record.lat.item(), record.lon.item()) == (60.5, -64.5)
    assert record.time.values.ravel()[0] == np.datetime64("2021-02-23T10:30")


def test_files_with_other_channels_do_not_share_titles(table):
    head = "# Date: 2021-02-2{}\n# column 1 = depth\n# column 2 = {}\n# column 3 = {}\n# end\n"
    table(head.format(1, "temp", "sal") + rows("{k} {t} 30.5"), "a.txt")
    path = table(head.format(2, "sal", "temp") + rows("{k} 30.5 {t}"), "b.txt")
    assert convert_input(path.parent).temperature.max() == 9.5


@pytest.mark.parametrize(
    ("head", "cause"),
    [
        ("Start time=2021-02-03\nChannel 1: Temperature\n", "no table with a header row"),
        ("Start time=2021-02-03\naa bb cc\n", "found aa, bb, cc"),
    ],
)
def test_a_refusal_never_takes_the_preamble_for_titles(table, head, cause):
    with pytest.raises(InputError, match=cause):
        convert_input(table(head + rows("0.{k} {t} 30.5")))


@pytest.mark.parametrize(
    "paperwork",
    [
        *(
            f"*{key}=22-Jun-2018"
            for key in ("CalDate", "Calibrated date", "File date", "Export Date")
        ),
        *(f"*{key}: 2018-06-22" for key in ("Print date", "Download time", "Firmware date")),
        "[Calibration]\nDate=2018-06-22",
    ],
)
def test_only_the_casts_own_date_dates_it(table, paperwork):
    text = f"{paperwork}\n*scan# T[degC]  P[dbar]\n" + rows("{k} {t} {k}.0")
    assert "2018" not in str(convert_input(table(text)).coords)
    record = convert_input(table("*Cast 3 21 Feb 2019 22:14:27 4800 normal end\n" + text))
    assert record.time.values[0] == np.datetime64("2019-02-21T22:14:27")


def test_channels_in_sections(table):
    head = (
        "COMP.STATUS: Do\nDATE : 23/02/2022\n[Logger settings]\n  Instrument number =  UTC-8\n"
        "[Channel 1]\n  Identification =PRESSURE\n  Range =5000.0  cm\n"
        "[Channel 2]\n  Identification =TEMPERATURE\n  Range =100.0  °C\n\n[Data]\n4\n"
    )
    text = head + rows("2021/02/03 0{k}:00:00.0   1533.0   {t}") + "END OF DATA " * 20
    record = convert_input(table(text, "well.MON"))
    assert_allclose(record.temperature.squeeze(), TEMPERATURES)
    assert_allclose(record.depth, [5], atol=0.2)
    assert record.time.values[0] == np.datetime64("2021-02-03T09:00")
