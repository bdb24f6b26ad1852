from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.path import Path

from graphkit.cofollow.report.audience_map import audience_map


def crowded(count):
    random = np.random.default_rng(0)
    places = random.normal(size=(count, 2)) * 0.04 + random.integers(3, size=(count, 1))
    places[: count // 10] = places[0]  # audiences that are alike to the last digit
    names = [f"Fédération départementale du parti, section {number}" for number in range(count)]
    return pd.DataFrame(places, columns=["x", "y"]).assign(
        name=names, followers=1, group=random.integers(10, size=count).astype(str)
    )


def assert_each_is_named_once_and_clearly(figures, count):
    """By the boxes of the text as it is drawn, and not as it was planned."""
    labels = []
    for figure in figures:
        renderer = FigureCanvasAgg(figure).get_renderer()
        for panel in (each for each in figure.axes if each.texts):
            labels += [text.get_text() for text in panel.texts]
            boxes = [text.get_window_extent(renderer).padded(-1) for text in panel.texts]
            leaders = [panel.transData.transform(s) for s in panel.collections[-1].get_segments()]
            assert len(leaders) == len(boxes)
            assert all(panel.bbox.contains(*corner) for box in boxes for corner in box.corners())
            assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
            for line, box in product(leaders, boxes):
                assert not Path(line).intersects_bbox(box, filled=False)
    assert len(labels) == len(set(labels)) == count


@pytest.mark.parametrize("count", [2, 100])
def test_every_point_is_named_and_no_line_crosses_a_name(count):
    figures = audience_map(crowded(count))
    assert_each_is_named_once_and_clearly(figures, count)
    assert_each_is_named_once_and_clearly([each.narrow for each in figures], count)
