import numpy as np
import pandas as pd
import pytest

from clinecast.core.errors import InputError
from clinecast.eddies.catalogue.label_list import labels_by_buoy, read_label_list, with_edges

SPANS = {
    "ITP 1": (np.datetime64("2005-08-01"), np.datetime64("2006-12-01")),
    "ITP 6": (np.datetime64("2006-09-01"), np.datetime64("2008-01-01")),
}


def dealt(tmp_path, text):
    (tmp_path / "list.csv").write_text(text)
    return labels_by_buoy(read_label_list(tmp_path / "list.csv"), SPANS)


@pytest.mark.parametrize(
    "text",
    [
        "itp,time\n6,2006-10-12T06:00Z\n",
        "My eddies\n\nBuoy;Center\nitp006;12 Oct 2006 06:00\n;\n",
        "buoy,start,end\nITP 6,2006-10-12,2006-10-12 12:00\nITP 9,2006-10-20,2006-10-21\n",
    ],
)
def test_lists_as_people_write_them(tmp_path, text):
    ((name, rows),) = dealt(tmp_path, text).items()
    assert (name, rows.centre.tolist()) == ("ITP 6", [pd.Timestamp("2006-10-12 06:00")])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("centre\n2006-10-12\n", "line 2.*ITP 1 and ITP 6"),
        ("centre\n2016-10-12\n", "found none among 1"),
        ("start,end\n2005-10-12,2005-10-10\n", "between start and end"),
        ("when,depth\n2005-10-12,60\n", "column named centre"),
    ],
)
def test_unclear_lists_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        dealt(tmp_path, text)


def test_a_bare_centre_takes_its_edges_from_the_catalogue(tmp_path):
    catalogue = pd.DataFrame({"start": ["2005-10-10"], "end": ["2005-10-15"]}).astype("M8[s]")
    rows = with_edges(dealt(tmp_path, "centre\n2005-10-12\n2005-12-02\n")["ITP 1"], catalogue)
    assert rows.start.astype(str).tolist() == ["2005-10-10 00:00:00", "2005-12-01 06:00:00"]
    assert rows.end.astype(str).tolist() == ["2005-10-15 00:00:00", "2005-12-02 18:00:00"]
