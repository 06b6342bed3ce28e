import numpy as np
import pytest
from scipy import ndimage

from clinecast.core.track import time_from_days
from clinecast.eddies.catalogue.core_finder import (
    core_log_odds,
    find_cores,
    rectified_convolution,
    shipped_finder,
)
from clinecast.eddies.catalogue.density_section import make_sections
from clinecast.eddies.catalogue.layer_changes import measure_layers
from clinecast.eddies.catalogue.marked_cores import ANTICYCLONE, CYCLONE, mark_cores
from clinecast.eddies.catalogue.section_image import section_image
from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.drift_lenses import Lens


def upper_layers(**settings):
    return measure_layers(make_sections(synthetic_drift(seed=3, **settings)[0])[0])


@pytest.mark.parametrize("dilation", [(1, 1), (2, 1), (4, 4), (8, 2)])
def test_the_convolution_is_scipys(dilation):
    rng = np.random.default_rng(0)
    values, kernel = rng.normal(size=(11, 7, 3)), rng.normal(size=(3, 3, 3, 2))
    bias = np.array([0.5, -0.5])
    spread = np.zeros((2 * dilation[0] + 1, 2 * dilation[1] + 1, 3, 2))
    spread[:: dilation[0], :: dilation[1]] = kernel
    expected = np.tile(bias, (11, 7, 1))
    for source, target in np.ndindex(3, 2):
        expected[..., target] += ndimage.correlate(
            values[..., source], spread[..., source, target], mode="constant"
        )
    found = rectified_convolution(values, kernel, bias, dilation)
    np.testing.assert_allclose(found, expected.clip(0), atol=1e-12)


def test_a_long_picture_has_no_seams():
    channels = section_image(upper_layers(days=220, hours_apart=6)).channels
    whole = core_log_odds(shipped_finder(), channels, rectified_convolution)
    assert len(channels) > 800
    np.testing.assert_allclose(find_cores(shipped_finder(), channels), whole, atol=1e-3)


def test_hourly_casts_share_columns():
    layers = upper_layers(days=20, hours_apart=1, lenses=[])
    image = section_image(layers)
    assert len(image.casts) < len(layers.section.days) / 2
    assert np.isfinite(image.channels).all()


@pytest.mark.parametrize(("thickening_m", "sign"), [(40, ANTICYCLONE), (-40, CYCLONE)])
def test_the_likeliest_mark_is_on_the_core(thickening_m, sign):
    lenses = [Lens(30, 130, 80, thickening_m)]
    track, truth = synthetic_drift(seed=3, days=60, hours_apart=6, lenses=lenses)
    layers = measure_layers(make_sections(track)[0])
    core, days = mark_cores(layers, shipped_finder())[0], layers.section.days
    assert core.sign == sign
    assert core.depth_m == pytest.approx(130, abs=15)
    assert truth.start[0] <= time_from_days(days[core.cast]) <= truth.end[0]
    assert core.within_days[0] < days[0] + 30 < core.within_days[1]
