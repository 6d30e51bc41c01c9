from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
from matplotlib.image import imread

from pvni.plots import radar
from pvni.types import BIG_FIVE

SERIES = {"Baseline": dict.fromkeys(BIG_FIVE, 40.0), "_Now $\\oops{$": dict.fromkeys(BIG_FIVE, 70.0)}


@pytest.mark.parametrize("series", [SERIES, {}, {"Gaps": dict.fromkeys(BIG_FIVE)}])
def test_a_radar_is_opaque_whatever_its_texts_and_gaps(series):
    pixels = imread(BytesIO(radar(series, title="Costs $5 or $\\frac{", unreliable=["openness"])))
    assert (pixels[..., 3] == 1).all()


def test_threads_draw_the_same_picture():
    with ThreadPoolExecutor(3) as pool:
        pictures = set(pool.map(radar, [SERIES] * 3))
    assert len(pictures) == 1
    assert radar(SERIES, unreliable=["openness"]) not in pictures
