"""Plots on a user's axes and in a user's colours, and where the map's captions go."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from graphkit.core.report.maps import write_captions
from graphkit.core.results.names import communities_at

RED, BLUE = "#ff0000", "#0000ff"


def colours_on(panel):
    panel.figure.draw_without_rendering()  # which turns numbers into colours
    faces = [colour for each in panel.collections for colour in each.get_facecolors()]
    return {to_hex(each) for each in [*faces, *(line.get_color() for line in panel.lines)]}


def test_every_plot_takes_axes_and_a_palette(finished):
    finished.leaning({"a": [0, 1], "b": [40, 41], "c": [80, 81]})
    finished.axes(count=1)
    for kind in ("map", "resolutions", "flow", "leaning", "scores"):
        left, right = Figure().subplots(1, 2)
        assert finished.plot(kind, ax=right, palette=[RED, RED]) is right
        assert RED in colours_on(right) and not left.has_data(), kind
    panels = Figure().subplots(1, 3)
    finished.plot("resolutions", ax=panels)
    assert [each.get_title("left") for each in panels][1:] == ["Unassigned", "Modularity"]
    with pytest.raises(ValueError, match="`palette` must be a colour map"):
        finished.plot("leaning", palette={"a": RED})


def test_a_note_below_a_map_leaves_a_users_layout_its_room(finished, monkeypatch):
    weak = np.full(4, 0.5)
    monkeypatch.setattr("graphkit.core.results.labelling.Labelling.stability", lambda *_: weak)
    figure = Figure((8, 8), layout="constrained")
    top, bottom = figure.subplots(2)
    finished.plot("map", ax=top)
    figure.draw_without_rendering()
    assert top.get_xlabel().startswith("* Weak") and bottom.get_position().height > 0.35


def test_a_palette_may_be_a_list_a_mapping_or_a_colour_map(finished):
    assert colours_on(finished.plot(palette=["red", "blue"])) == {RED, BLUE}
    assert colours_on(finished.plot(palette="Set1")) == {"#e41a1c", "#377eb8", "#4daf4a", "#984ea3"}
    parties = pd.DataFrame({"account": range(160), "party": ["D"] * 100 + ["R"] * 60})
    panel = finished.plot(accounts=parties, palette={"R": "red", "D": "blue"}, ax=Figure().gca())
    assert [line.get_color() for line in panel.get_legend().legend_handles] == [BLUE, RED]
    assert [to_hex(each) for each in panel.collections[0].get_facecolors()].count(RED) == 60
    for name, value in (("palette", "nonesuch"), ("palette", ["nonesuch"]), ("ax", Figure())):
        with pytest.raises(ValueError, match=f"`{name}` must be"):
            finished.plot(**{name: value})


def test_the_axes_of_a_new_figure_show_and_save_it(finished, tmp_path):
    panel = finished.plot("flow")
    panel.savefig(tmp_path / "flow.svg")
    assert isinstance(panel, Axes) and panel._repr_png_().startswith(b"\x89PNG")
    assert "How communities split" in (tmp_path / "flow.svg").read_text()


@pytest.mark.parametrize("size", [30, 3000])
def test_a_caption_lies_on_its_own_community_and_not_at_its_median(finished, size):
    """Community 1 is a ring around community 2."""
    random = np.random.default_rng(0)
    angles = random.uniform(0, 2 * np.pi, size)
    places = random.normal(0, 0.5, (2 * size, 2))
    places[:size] += 10 * np.c_[np.cos(angles), np.sin(angles)]
    labelling, level = finished.label_table().views[0].community
    panel = Figure().gca()
    write_captions(panel, places, np.repeat([1, 2], size), communities_at(labelling, level, {}))
    ring, centre = (np.hypot(*text.xy) for text in panel.texts)
    assert ring > 8 and centre < 2
