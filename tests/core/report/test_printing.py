import shutil
import subprocess

import pandas as pd
import pytest

from graphkit.core.report.report import Report
from tests.core.report.pages import browser_page


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler to read the PDF")
def test_a_table_has_its_caption_once_on_each_printed_page(tmp_path):
    report = Report("Long tables")
    report.section("Heading")
    report.show(pd.DataFrame({"row": ["plain"] * 90}), "Narrow table")
    report.show(pd.DataFrame({f"column_{n}": ["block"] * 90 for n in range(25)}), "Wide table")
    report.section("Untitled")
    report.show(pd.DataFrame({"row": ["bare"] * 120}))
    with browser_page() as page:
        page.goto(report.write(tmp_path / "report").page.as_uri())
        page.pdf(path=tmp_path / "report.pdf", prefer_css_page_size=True)
    pages = subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"], text=True).split(
        "\f"
    )
    for cell, caption in (("plain", "Narrow table"), ("block", "Wide table")):
        counts = [each.count(caption) for each in pages if cell in each]
        assert len(counts) > 1 and set(counts) == {1}
    assert {"Untitled" in each for each in pages if "bare" in each} == {True}
