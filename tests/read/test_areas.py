"""Areas from GeoJSON."""

import json

import pytest
import shapely

from clinecast import InputError
from clinecast.read.areas import MOST_AREAS, read_areas

SQUARE = shapely.box(0, 0, 1, 1).__geo_interface__


def collection(*properties, geometry=SQUARE):
    features = [
        {"type": "Feature", "properties": each, "geometry": geometry} for each in properties
    ]
    return {"type": "FeatureCollection", "features": features}


@pytest.mark.parametrize(
    ("document", "names"),
    [
        (collection({"id": 7, "Name": "007"}, {"id": 8, "Name": "=A1"}), ["007", "=A1"]),
        (collection({"Area": 3.5, "SubArea": "4X"}, {"Area": 1.2, "SubArea": "5Y"}), ["4X", "5Y"]),
        (collection({"OBJECTID": 1, "ZONE_NAME": "North"}), ["North"]),
        (collection({"fill": "#555555"}, None), ["area 1", "area 2"]),
        (collection({"name": "Bay"}, {"name": "Bay"}), ["Bay (1)", "Bay (2)"]),
        (SQUARE, ["area 1"]),
    ],
)
def test_names(document, names):
    assert [area.name for area in read_areas(document)[0]] == names


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_in_any_unicode(tmp_path, encoding):
    path = tmp_path / "areas.geojson"
    path.write_text(json.dumps(collection({"name": "황해"}), ensure_ascii=False), encoding)
    (area,), files = read_areas(path)
    assert (area.name, area.outline.area, files) == ("황해", 1, [path])


def test_a_box_takes_the_short_way_across_the_date_line_and_a_belt_goes_round():
    def width(west, east):
        ring = [[west, 0], [east, 0], [east, 1], [west, 1], [west, 0]]
        return read_areas({"type": "Polygon", "coordinates": [ring]})[0][0].outline.area

    assert (width(170, -170), width(-180, 180), width(190, 240), width(20, 290)) == (
        20,
        360,
        50,
        270,
    )


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (collection(), "1 to"),
        (collection(*[{}] * (MOST_AREAS + 1)), "1,001"),
        (collection({}, geometry=None), "no sound geometry"),
        (shapely.box(3e5, 5e6, 4e5, 6e6).__geo_interface__, "WGS 84"),
        (shapely.box(35, 123, 36, 124).__geo_interface__, "longitude first"),
        (shapely.LineString([(0, 0), (1, 1)]).__geo_interface__, "a line"),
        ({"rows": []}, "other JSON"),
    ],
)
def test_refusals_name_the_cause(document, cause):
    with pytest.raises(InputError, match=cause):
        read_areas(document)
