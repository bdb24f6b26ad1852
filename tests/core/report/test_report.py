import base64
import re
import shutil
from datetime import date
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pandas as pd

from graphkit import simulate_crawl
from graphkit.core.io.simulated import any_is_simulated
from graphkit.core.report.labels import short, short_names
from graphkit.core.report.report import Report
from graphkit.core.report.style import look, panels, sheets, styled
from graphkit.core.report.tables import page_table
from graphkit.core.results.origin import Origin
from tests.core.report.pages import assert_readable, browser_page


def test_users_text_stays_text_in_the_page_its_figures_and_its_tables(tmp_path):
    text = "=<b>$\\frac$\x1b東"
    report, table = Report(text), pd.DataFrame({"name": [text], "value": [None]})
    figure, (panel,) = styled(panels)()
    styled(panel.set_xticks)([0], [short(text)])
    report.tables["names"] = table
    report.section(text, text)
    report.draw("figure", figure)
    report.show(table, text)
    page = report.write(tmp_path).page.read_text()
    assert "<b>" not in page and page.count("&lt;b&gt;") == 8
    picture = ElementTree.fromstring(base64.b64decode(re.search(r'base64,([^"]+)', page)[1]))
    assert short(text) in picture.itertext()
    assert pd.read_csv(tmp_path / "names.csv")["name"][0] == f"'{text}"
    assert not re.search(r'(src|href)="(?!data:|#)', page)


@styled
def three_panels(title="A title that is much too long for the width of a phone's screen"):
    figure, axes = panels(3)
    axes[0].set_title(title)
    return figure


def test_a_page_opens_with_its_findings_and_is_readable_on_a_phone_and_on_paper(tmp_path):
    report = Report("Title", origins=[Origin("wave-1", True)], made=date(2026, 3, 4))
    wide = pd.DataFrame({f"estimate_{n}": [-1234.5, 0.25] for n in range(14)})
    report.find("One thing was found.")
    report.warn("Take care.")
    report.draw("figure", three_panels())
    report.show(wide.assign(name="W" * 90, p=1.5e-12), "Estimates")
    report.show(wide.iloc[:, :3])
    report.write(tmp_path)
    assert report.lines() == [
        "One thing was found.",
        "Warning: Take care.",
        "The data is simulated.",
    ]
    with browser_page() as page:
        assert_readable(page, report)
        byline = page.inner_text(".byline")
        assert byline == "Study: wave-1. Made on 2026-03-04. The data is simulated."
        assert page.inner_text(".findings .warning") == "Warning. Take care."
        page.click("summary")  # a table that the reader has folded still prints
        assert not page.get_by_text("1.5e-12").first.is_visible()
        page.emulate_media(media="print")
        assert page.get_by_text("1.5e-12").first.is_visible()


def test_panels_stack_on_a_phone():
    figure = three_panels()
    assert figure.axes[0].get_gridspec().get_geometry() == (2, 2)
    assert figure.narrow.axes[0].get_gridspec().get_geometry() == (3, 1)


def test_counts_print_as_counts_and_measures_as_measures():
    table = pd.DataFrame({"value": [1234.0, 1.0, 0.0, 0.5], "auc": [1.0, 0.0, -0.0001, None]})
    counts, measures = zip(*page_table(table, None, None).rows, strict=True)
    assert counts == ("1,234", "1", "0", "0.500")
    assert measures == ("1.000", "0.000", "0.000", "\N{EN DASH}")


def test_no_series_is_dropped_or_looks_like_another():
    assert len({tuple(look(number).values()) for number in range(64)}) == 64
    for count in range(30):
        lots = sheets(range(count), 8)
        assert [each for lot in lots for each in lot] == list(range(count))
        assert all(0 < len(lot) <= 8 for lot in lots)


def test_long_names_are_not_cut_to_the_same_text():
    stem = "Fédération départementale du parti "
    names = [stem + end for end in ("Ain", "Aisne", "Nord 1", "Nord 2", "\x1b", "\x07")]
    labels = short_names([*names, names[0], "東京" * 20], 20)
    assert len(set(labels)) == 7 and labels[0] == labels[6]
    assert labels[1].endswith("Aisne") and labels[7] == "東京東京東京東京東…"


def test_a_script_that_the_usual_font_lacks_gets_another_font_or_a_warning(monkeypatch, caplog):
    bundled = Path(matplotlib.get_data_path(), "fonts/ttf/STIXGeneral.ttf")
    monkeypatch.setattr("graphkit.core.report.fonts._installed", lambda: [str(bundled)])
    figure = three_panels("\N{HIRAGANA LETTER NO}")  # which STIX has, and DejaVu lacks
    assert b"STIXGeneral" in figure.as_bytes("pdf") and not caplog.records
    three_panels("Москва 東京").in_every_format()
    (warning,) = caplog.messages
    assert "No installed font has 京東," in warning


def test_a_study_knows_whether_its_data_is_simulated(study, edges_file, tmp_path):
    crawl = simulate_crawl(tmp_path / "world", 0.0005)
    assert study.build(edges_file, threads=1)["simulated"] is False
    moved = shutil.move(crawl.folder / "retweets", tmp_path / "elsewhere")
    assert study.build(moved, threads=1)["simulated"] is True
    assert any_is_simulated([crawl.folder / "audit/impressions.parquet"])
    assert any_is_simulated(crawl.follows.iterdir())
