import numpy as np
import pytest
import shapely

from clinecast.water.coast import land

KM2_PER_DEG2 = 111.195**2


@pytest.mark.parametrize(
    ("box", "dry", "wet"),
    [
        # Seoul and Jeju; the middle of the Yellow Sea.
        ((120, 128, 32, 39), [(127.0, 37.6), (126.55, 33.38)], [(124, 36)]),
        # Texada Island, which is 8 km wide; the straits on its two sides.
        ((-125.5, -122.5, 48, 50.5), [(-124.4, 49.66)], [(-124.65, 49.6), (-124.3, 49.72)]),
        # The same, east of Greenwich all the way.
        ((234.5, 237.5, 48, 50.5), [(235.6, 49.66)], [(235.35, 49.6)]),
        # Chukotka on both sides of the date line, and Alaska; Bering Strait.
        ((170, -160, 60, 72), [(178, 67), (183, 67), (197, 65.3)], [(191.5, 66.3)]),
        # London and Paris; the Channel.
        ((350, 10, 45, 55), [(359.9, 51.6), (362.3, 48.8)], [(359, 50.2)]),
        # The Sahara and Antarctica; the Pacific and Lake Superior.
        ((0, 360, -90, 90), [(10, 25), (200, -88)], [(200, 0), (272.5, 47.6)]),
        # Greenland; the Beaufort Gyre and the pole.
        ((-180, 180, 65, 90), [(-40, 75)], [(-145, 76), (0, 89.9)]),
    ],
)
def test_known_places_are_land_or_water(box, dry, wet):
    shore = land(*box)
    assert shore.is_valid
    assert shapely.contains_xy(shore, dry).all()
    assert not shapely.contains_xy(shore, wet).any()


def test_iceland_has_its_published_area():
    """103,000 km2, of which lakes are under 3%."""
    shore = land(-25, -13, 63, 67)
    area_km2 = shore.area * KM2_PER_DEG2 * np.cos(np.radians(shore.centroid.y))
    assert area_km2 == pytest.approx(103_000, rel=0.03)


def test_the_open_sea_has_none():
    assert land(-150, -140, -5, 5).is_empty


def test_any_box_gives_the_same_land_a_turn_later():
    for west, south, size in np.random.default_rng(0).uniform(
        (-180, -80, 1), (180, 50, 30), (8, 3)
    ):
        here, later = (land(w, w + size, south, south + size) for w in (west, west + 360))
        assert later.area == pytest.approx(here.area)
        assert here.is_empty or shapely.box(west, south, west + size, south + size).covers(
            here.buffer(-1e-9)
        )
