import base64
import re
from xml.etree import ElementTree

import pandas as pd

from graphkit.reports.report import Report
from graphkit.reports.style import panels, short, styled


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
    assert "<b>" not in page and page.count("&lt;b&gt;") == 7
    picture = ElementTree.fromstring(base64.b64decode(re.search(r'base64,([^"]+)', page)[1]))
    assert short(text) in picture.itertext()
    assert pd.read_csv(tmp_path / "names.csv")["name"][0] == f"'{text}"
    assert not re.search(r'(src|href)="(?!data:|#)', page)
