import math

import pandas as pd
import pytest

from clinecast import InputError
from clinecast.read.nodes import read_nodes

CLEAN = "name,lon,lat,depth\n007,-63.5,44.25,30.48\nB,-63.25,44.5,\n"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "nodes.csv").write_text(text, encoding)
    return read_nodes(tmp_path / "nodes.csv")[0]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-16"),
        (CLEAN.replace(",", ";").replace(".", ","), "utf-8-sig"),
        ("Node,Latitude,Longitude,Depth (ft)\n007,44 15 N,63 30 W,100\nB,44 30 N,63 15 W,\n", None),
        (
            "My network\n\nid,lon (°W),lat,depth_m\n007,63.5,44.25,30.48\nB,63.25,44.5,n/a\n",
            "utf-8",
        ),
    ],
)
def test_a_table_as_people_save_it(tmp_path, text, encoding):
    first, second = read(tmp_path, text, encoding)
    assert first[:3] == ("007", -63.5, 44.25) and first.depth_m == pytest.approx(30.48)
    assert second[:3] == ("B", -63.25, 44.5) and math.isnan(second.depth_m)


def test_a_dataframe_may_have_its_names_as_the_index():
    frame = pd.DataFrame({"name": ["A", "B"], "lon": 1.234, "lat": [2, 3], "depth": [5, None]})
    assert read_nodes(frame.set_index("name"))[0][0][:4] == ("A", 1.234, 2, 5)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("B,", "007,", "line 3: expected a name of its own"),
        ("30.48", "-30", "line 2: .* positive down"),
        ("30.48", "deep", "line 2: expected a number"),
        ("44.5", "", "line 3: .* position"),
        ("44.5", "144.5", "line 3: .* swapped"),
        ("depth", "z", "a column named depth"),
        ("depth", "depth (degC)", "in metres"),
        ("B,-63.25,44.5,\n", "", "2 to 50 nodes, found 1"),
        ("B,-63.25,44.5,\n", "".join(f"N{k},1,2,3\n" for k in range(50)), "found 51"),
    ],
)
def test_a_faulty_table_is_refused_by_its_line(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, CLEAN.replace(old, new))
