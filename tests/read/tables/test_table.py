import csv
import io
import random
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from clinecast import InputError
from clinecast.read.dates.date_texts import parse_dates
from clinecast.read.sources import Source
from clinecast.read.tables.lists import read_list
from clinecast.read.tables.numbers import parse_degrees

USUAL = {"time": ("time", "date"), "depth": ("depth",), "station": ("station",)}
PROSE = "Depth and time of casts, by station"
SPELLINGS = [
    *("%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M"),
    *("%d-%b-%Y %H:%M", "%A, %B %d, %Y %H:%M", "%Y/%m/%d %H:%M:%S", "%Y%m%d%H%M", "%d/%m/%y %H:%M"),
    "%y/%m/%d %H:%M",
]


def read(text, encoding="utf-8", **options):
    return read_list(Source("t.csv", None, content=text.encode(encoding)), USUAL, **options)


@pytest.mark.parametrize("seed", range(100))
def test_any_way_of_saving_gives_the_same_values(seed):
    draw = random.Random(seed)
    rows = [
        (
            datetime(1970, 1, 1) + timedelta(minutes=draw.randrange(54 * 365 * 1440)),
            draw.randint(-99999, 999999),
            draw.choice(["Å 1", "007", "a,b;c", 'the "deep" one']),
        )
        for _ in range(draw.randint(0, 6))
    ]
    separator, mark, spelling = draw.choice(",;\t|"), draw.choice(".,"), draw.choice(SPELLINGS)
    line_end = draw.choice(["\n", "\r\n", "\r"])
    encoding = draw.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    title = draw.choice(["", PROSE, "sep=;"])
    case = draw.choice([str.upper, str.title])
    rows = [(datetime(1995, 3, 25), 150, "A"), *rows]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end)
    text.write(title + line_end)
    writer.writerow(map(case, ["date", "depth (m)", "station"]))
    for time, centimetres, station in rows:
        writer.writerow(
            [time.strftime(spelling), f"{centimetres / 100}".replace(".", mark), station]
        )
        writer.writerow(["", "", ""])
    # Where most two-digit years could be days, the rest look like slips, so the order is given.
    could_be_days = sum(2000 < time.year <= 2031 for time, _, _ in rows)
    in_doubt = spelling.startswith("%y") and could_be_days > len(rows) / 2
    table = read(text.getvalue(), encoding, dates="ymd" if in_doubt else None)
    times, centimetres, stations = zip(*rows, strict=True)
    assert_array_equal(table.times("time").astype("M8[m]"), np.array(times, "M8[m]"))
    assert_array_equal(table.numbers("depth"), np.array(centimetres) / 100)
    assert_array_equal(table.text("station"), stations)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2021-03-25T18:00:00+09:00", "2021-03-25T09:00"),
        ("25 Mar 2021 6:00 PM", "2021-03-25T18:00"),
        ("3/25/2021 12:05 am", "2021-03-25T00:05"),
        ("March 25th, 2021", "2021-03-25"),
        ("44280.75", "2021-03-25T18:00"),
        ("1616695200", "2021-03-25T18:00"),
        ("01.02.1984", "1984-02-01"),
        ("2021-03", "2021-03-15"),
    ],
)
def test_dates(text, expected):
    assert parse_dates([text])[0] == np.datetime64(expected)


@pytest.mark.parametrize("text", ["-63.32", "63.32 W", "63 19.2 W", "63°19'12\"W", "W63:19:12"])
def test_degrees(text):
    assert parse_degrees([text])[0] == pytest.approx(-63.32)


def test_date_and_clock_columns_are_joined():
    table = read("Date;Time;Depth\n25.03.2021;18:30;1\n26.03.2021;;2\n27.03.2021;0745;3")
    expected = ["2021-03-25T18:30", "2021-03-26T00:00", "2021-03-27T07:45"]
    assert_array_equal(table.times("time"), np.array(expected, "M8[s]"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('depth,station\n"1,250",a\n2.5,b', [1250, 2.5]),
        ("depth;station\n1.250;a\n2,5;b", [1250, 2.5]),
        ("depth;station\n1,250;a\nNA;7", [1.25, np.nan]),
        ("station,depth\na,1\nb,2\nTotal,3", [1, 2]),
        ("# by hand\ndepth   station\n  10   a\n 200   b\n", [10, 200]),
        ("depth,station\nm,\n10,a\ndepth,station\n20,b\nChecked: 3 May", [10, 20]),
    ],
)
def test_numbers(text, expected):
    assert_array_equal(read(text).numbers("depth"), expected)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("time,depth\n01/02/2021,1", "line 2.*01/02/2021.*\n.*dmy.*\n.*mdy"),
        ("time,depth\n13/02/2021,1\n02/13/2021,1", "one order"),
        ("time,depth\n2021-02-30,1", "line 2.*2021-02-30"),
        ("time,depth\n2021-02-03 10:00 CST,1", "UTC"),
        ('time,depth\n2021-02-03,"1,250"', "decimals or thousands"),
        ("time,depth\n2021-02-03,1,5", "line 2.*2 cells.*found 3"),
        ("title\ntime,depth\n\n2021-02-03,1O", "line 4.*'1O'"),
        ("time,depth,Depth\n2021-02-03,1,2", "'depth' and 'Depth'"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused_by_line(text, words):
    with pytest.raises(InputError, match=rf"t\.csv.*{words}"):
        table = read(text)
        table.times("time"), table.numbers("depth")


def test_one_column_shows_the_order_of_day_and_month_for_another():
    source = Source("t.csv", None, content=b"start,end\n05/12/2021,05/13/2021")
    table = read_list(source, {"start": ["start"], "end": ["end"]})
    assert table.times("start")[0] == np.datetime64("2021-05-12")


def test_options_settle_what_is_ambiguous():
    table = read("date,depth\n01/02/2021,1", dates="mdy")
    assert table.times("time")[0] == np.datetime64("2021-01-02")


def test_a_workbook_gives_all_its_sheets_of_data(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"Notes": ["depth is in metres"]}).to_excel(book, sheet_name="About")
        for year in (2020, 2021):
            rows = pd.DataFrame({"Date": [datetime(year, 1, 2)], "Depth": [2.5]})
            rows.to_excel(book, sheet_name=str(year), startrow=2, index=False)
    table = read_list(Source("a.xlsx", tmp_path / "a.xlsx"), USUAL)
    assert_array_equal(table.times("time"), np.array(["2020-01-02", "2021-01-02"], "M8[s]"))


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("station", ["a", "a b", "a b c", "a b c d"])
def test_prose_that_lines_up_by_chance_is_not_the_titles(separator, station):
    rows = ["date,depth,station", f"25 Mar 1995 10:00,1.5,{station}"]
    table = read("\n".join([PROSE, *(row.replace(",", separator) for row in rows)]))
    assert_array_equal(table.text("station"), [station])
