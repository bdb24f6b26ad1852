from itertools import combinations

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg

from graphkit.core.report.maps import write_captions
from graphkit.core.report.style import panels, styled
from graphkit.core.results.names import Communities


@styled
def maps(centres):
    """Two of the same communities, as a comparison has."""
    labels = np.repeat(np.arange(len(centres)), 200) + 1
    places = centres[labels - 1] + np.random.default_rng(0).normal(0, 0.1, (len(labels), 2))
    communities = Communities(None, 10, labels, ["Left and green party"] * len(centres), None, None)
    figure, axes = panels(2, height=4.6, sharex=True, sharey=True)
    for panel in axes:
        panel.set(xlim=(-1, 1), ylim=(-1, 1), aspect="equal")
        write_captions(panel, places, labels, communities)
    return figure


def test_crowded_captions_step_aside_and_each_keeps_its_number():
    wide = maps(np.random.default_rng(0).uniform(-0.9, 0.9, (40, 2)) ** 3)
    for figure in (wide, wide.narrow):
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        texts = [text for panel in figure.axes for text in panel.texts]
        assert [int(text.get_text().split()[0]) for text in texts] == 2 * [*range(1, 41)]
        assert all("Left" in text.get_text() for text in texts[:10])
        boxes = [text.get_window_extent(canvas.get_renderer()) for text in texts]
        assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
        assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_only_a_caption_that_has_moved_gets_a_line_to_its_community():
    figure = maps(np.array([[0, 0], [0, 0], [0.5, 0.7]]))
    FigureCanvasAgg(figure).draw()
    panel = figure.axes[0]
    assert [text.xyann == (0, 0) for text in panel.texts] == [True, False, True]
    ((start, _),) = panel.collections[0].get_segments()
    np.testing.assert_allclose(panel.transData.inverted().transform(start), panel.texts[1].xy)
    assert np.hypot(*panel.texts[1].xy) < 0.1  # a standard deviation of its dots
