"""The explorer's levels, and what keeps its figures, labels and names from misleading."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from tests.core.report.pages import resize
from tests.explorer.pages import address, download, page_data, resolutions
from tests.support import QUICK, plant_levels, planted

LABELS = """async () => {
  const { communityLabels } = await import("explorer/map-labels.js");
  const { projection } = await import("explorer/camera.js");
  const { data } = await import("explorer/data.js");
  const { mapSize } = await import("explorer/map.js");
  const context = document.querySelector("#map").getContext("2d");
  const { left, top } = projection(mapSize());
  const labels = communityLabels(context, mapSize(), []);
  return {
    ...mapSize(),
    x: Array.from(data.x, left),
    y: Array.from(data.y, top),
    labels: labels.map(({ x, y, width, anchor, row }) => [row.community, x, y, width, anchor]),
  };
}"""


def test_it_opens_on_community_and_moves_through_levels_and_sizes(visit, study, monkeypatch):
    plant_levels(monkeypatch, [2, 4, 8], suggested=1)
    study.run(planted(), sizes=[10], **QUICK)
    page = visit("community=4&labels=level_2", study.explore())
    assert page_data(study.default_explorer)["start"] == "level_2"
    assert page.inner_text("#level").split() == ["4", "communities", "Suggested"]
    page.keyboard.press("]")
    assert address(page) == {"labels": "level_1", "community": "2"}
    page.press("#slider", "Home")
    assert address(page)["labels"] == "level_3"
    page.press("#method", "ArrowDown")
    assert address(page)["labels"] == "community_10"
    names = pd.DataFrame({"community": [1], "name": ["First"]})
    data = page_data(study.explore(communities=9, names=names))
    assert data["start"] == "level_3" and resolutions(data)["level_3"]["rows"]["name"][0] == "First"


def test_the_demo_opens_on_its_planted_communities(demo_study):
    start = page_data(demo_study.default_explorer)["start"]
    truth = pd.read_parquet(demo_study.path / "simulated/truth.parquet")
    level = int(start.removeprefix("level_"))
    assert demo_study.compare(truth, column="fine", level=level)["ami"].item() > 0.7


def test_a_picked_community_shows_its_row_of_the_mixing_matrix(visit, finished):
    community = finished.labels().set_index("account")["community"]
    ends = planted().astype(str).apply(lambda column: column.map(community))
    matrix = pd.crosstab(ends["source"], ends["target"])
    own = community["0"]
    page = visit(path=finished.explore())
    page.click(f"#list tr[data-key='{own}']")
    shown = {
        cells[0].strip(): cells[1:]
        for cells in (
            row.locator("td").all_inner_texts() for row in page.locator("#mixing tbody tr").all()
        )
    }
    chance = matrix.sum() / len(ends)
    assert shown == {
        "Itself" if other == own else f"Community {other}": [
            str(edges),
            f"{edges / matrix.loc[own].sum():.0%}",
            f"{chance[other]:.0%}",
        ]
        for other, edges in matrix.loc[own].items()
    }
    page.locator("#mixing .chip").first.click()
    assert address(page)["community"] != str(own)


def test_blurred_shares_are_marked_and_withheld_ones_are_missing(visit, finished, tmp_path):
    sides = ["a"] * 37 + ["b"] * 3 + ["b"] * 120  # three are too few to be shown
    people = pd.DataFrame({"account": range(160), "side": sides})
    own = finished.labels()["community"][0]
    page = visit("colour=column.side", finished.explore(accounts=people))
    page.click(f"#list tr[data-key='{own}']")
    assert "a ≈" in page.inner_text("#detail .shares")
    assert "≈" in page.inner_text(f"#list tr[data-key='{own}'] .composition")
    saved = pd.read_csv(download(page, "#save-table", tmp_path)).set_index("community")
    assert saved["side_is_approximate"].all() and np.isnan(saved["side=b"][own])
    assert not (saved.filter(like="side=") == 0).any(axis=None)
    page = visit(path=finished.explore(accounts=people, name_all=True))
    saved = pd.read_csv(download(page, "#save-table", tmp_path)).set_index("community")
    assert not saved["side_is_approximate"].any() and saved["side=b"][own] == 3 / 40


def test_names_in_the_table_are_whole_at_1100_pixels(visit):
    page = visit("colour=column.party&community=1&labels=leiden_1")
    resize(page, 1100)
    page.fill("#name", "The Greens of Brittany and their friends")
    cut = "parts => parts.filter((part) => part.scrollWidth > part.clientWidth).length"
    assert page.locator("#list, #list td.name, #list td.name > *").evaluate_all(cut) == 0
    assert page.locator("#list td.name").first.bounding_box()["width"] > 100


@pytest.mark.parametrize("zoomed", [False, True])
def test_every_community_in_view_has_a_label_on_its_own_dots(visit, explorer, zoomed):
    data = page_data(explorer)
    communities = resolutions(data)["community_100"]["labels"]
    corner = f"&map={data['x'][100]}_{data['y'][100]}_6" if zoomed else ""
    found = visit(f"labels=community_100{corner}").evaluate(LABELS)
    x, y = np.array(found["x"]), np.array(found["y"])
    in_view = (x >= 0) & (x < found["width"]) & (y >= 0) & (y < found["height"])
    assert {label[0] for label in found["labels"]} == set(communities[in_view]) - {0}
    for community, left, top, width, anchor in found["labels"]:
        under = communities[(abs(x - left) < width / 2) & (abs(y - top) < 8)]
        assert (
            np.mean(communities[[anchor["point"]]] == community if anchor else under == community)
            > 0.5
        )
    for first, second in combinations(found["labels"], 2):
        assert (
            abs(first[1] - second[1]) >= (first[3] + second[3]) / 2
            or abs(first[2] - second[2]) >= 16
        )


def test_the_same_community_has_one_name_at_every_size(visit, finished, tmp_path):
    given = pd.DataFrame({"size": [10], "community": [1], "name": ["Given"]})
    path = finished.explore(names=given)
    page = visit("labels=community_20&community=1", path)
    assert page.input_value("#name") == "Given"
    page.fill("#name", "Typed")
    page.keyboard.press("Enter")
    page.keyboard.press("[")
    assert address(page)["labels"] == "community_10" and page.input_value("#name") == "Typed"
    page = visit("labels=community_10&community=1", path)
    assert page.input_value("#name") == "Typed" and page.inner_text("#save-names") == "Names (1)"
    saved = download(page, "#save-names", tmp_path)
    for choice in ({}, {"size": 10}, {"size": 20}):
        assert finished.communities(names=saved, **choice)["name"].dropna().tolist() == ["Typed"]


def test_a_picture_of_a_filtered_map_says_so(visit, tmp_path):
    page = visit("colour=column.party")
    page.evaluate("""() => {
        const { fillText } = CanvasRenderingContext2D.prototype;
        CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
            window.written += text;
            fillText.call(this, text, ...place);
        };
    }""")

    def written():
        page.evaluate("window.written = ''")
        download(page, "#save-image", tmp_path)
        return page.evaluate("window.written")

    assert "Filtered" not in written()
    page.click("#legend button:has-text('Greens')")
    page.click("#zoom-in")
    text = written()
    assert "Filtered: only “Greens” is in colour" in text and "Zoomed in" in text


def test_a_full_name_finds_a_handle_that_holds_part_of_it(visit, finished):
    handles = ["francoisfillon", "hollandetourisme", "fhollande", "someone"]
    people = pd.DataFrame({"account": range(4), "handle": handles})
    page = visit(path=finished.explore(accounts=people, name_all=True))
    page.keyboard.press("/")
    page.keyboard.type("François Hollande")
    found = page.locator("#matches [role=option] span + span").all_inner_texts()
    assert found[0] == "fhollande" and set(found) == set(handles[:3])


def test_no_colour_is_drawn_over_the_others(visit):
    """A pile of dots on one pixel shows the last of them, so a fair order shows each as often."""
    on_top = visit().evaluate("""async () => {
        const { paintDots } = await import("explorer/dots.js");
        const { currentColouring } = await import("explorer/colourings.js");
        const { update } = await import("explorer/state.js");
        update({ colour: "disagreement" });
        const [same, other] = currentColouring().classes;
        const classes = [{ ...same, colour: "#ff0000" }, { ...other, colour: "#0000ff" }];
        const context = new OffscreenCanvas(300, 300).getContext("2d");
        // Neighbours on the map take turns, so neither colour has a side of its own.
        paintDots(context, 1, { classes, classOf: (point) => point % 2 });
        const bytes = context.getImageData(0, 0, 300, 300).data;
        const counts = [0, 0];
        for (let at = 0; at < bytes.length; at += 4) {
            if (bytes[at] !== bytes[at + 2]) counts[Number(bytes[at + 2] > bytes[at])] += 1;
        }
        return counts;
    }""")
    assert on_top[0] / sum(on_top) == pytest.approx(0.5, abs=0.1)


def test_a_pair_of_labellings_has_one_ami(two_methods, explorer):
    shown, labels = resolutions(page_data(explorer)), two_methods.labels()
    assert labels["community_100"].isna().any()  # which is where the two used to differ
    metrics = pytest.importorskip("sklearn.metrics")
    both = labels[["community_100", "leiden_1"]].fillna(0).to_numpy(int).T
    expected = pytest.approx(metrics.adjusted_mutual_info_score(*both), abs=1e-4)
    assert shown["community_100"]["comparisons"]["leiden_1"]["ami"] == expected
    assert shown["leiden_1"]["comparisons"]["community_100"]["ami"] == expected
    scores = two_methods.compare("hdbscan", method="leiden", level=1).set_index("against")
    assert scores["ami"]["community_100"] == expected


def test_a_button_copies_the_link_to_the_view(visit):
    page = visit("colour=leaning")
    page.click("#zoom-in")
    page.click("#copy-link")
    page.wait_for_selector("#copy-link:text('Copied')")
    page.click("#search")
    page.keyboard.press("ControlOrMeta+v")
    copied = page.input_value("#search")
    assert copied == page.evaluate("location.href") and "colour=leaning&map=" in copied
