import base64
import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest

HOSTILE = "=</script><script>window.hacked=1</script><img src=x onerror=window.hacked=1>"


def page_data(path):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', path.read_text())[1])


@pytest.fixture(scope="module")
def accounts(demo_study):
    table = pd.read_parquet(demo_study.path / "simulated/accounts.parquet")
    followers = pd.read_parquet(demo_study.path / "simulated/follows").drop_duplicates()["target"]
    counts = table["account"].map(followers.astype(str).value_counts()).fillna(0)
    return table.assign(followers=counts).sort_values("followers", ascending=False)


def test_only_prominent_accounts_are_named(demo_study, accounts, tmp_path):
    path = demo_study.explore(tmp_path / "a.html", accounts=accounts)
    data = page_data(path)
    least = int(re.search(r"[\d,]+", data["rule"])[0].replace(",", ""))
    prominent = accounts["followers"] >= least
    assert 0 < prominent.mean() <= 0.0101
    assert set(data["named"]["ids"]) == set(accounts["account"][prominent])
    hidden = {*accounts["account"][~prominent], *accounts["handle"][~prominent]}
    assert not hidden & set(re.findall(r"\w+", path.read_text()))
    across = np.frombuffer(base64.b64decode(data["x"]["bytes"]), "<u2")
    assert (np.diff(across.astype(int)) >= 0).all()  # the order tells nothing more
    everyone = page_data(demo_study.explore(tmp_path / "b.html", name_all=True))["named"]["ids"]
    assert len(everyone) > 0.99 * len(accounts) and everyone != sorted(everyone, key=int)


def test_a_sample_covers_every_community_and_tables_count_everyone(
    demo_study, tmp_path, monkeypatch
):
    monkeypatch.setattr("graphkit.views.disclosure.POINTS", 10)
    labels = demo_study.labels()
    for each in page_data(demo_study.explore(tmp_path / "a.html", min_followers=10**6))[
        "resolutions"
    ]:
        shown = np.frombuffer(base64.b64decode(each["labels"]["bytes"]), "<u4")
        sizes = labels[f"community_{each['size']}"].value_counts().sort_index()
        assert len(shown) < 2000 and set(shown) >= set(sizes.index)
        assert [row["accounts"] for row in each["rows"]] == sizes.tolist()


def test_the_page_in_a_browser(demo_study, finished, accounts, tmp_path):
    browser_api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    hostile = accounts.assign(handle=HOSTILE + accounts["handle"], bio=HOSTILE)
    path, problems = demo_study.explore(tmp_path / "a.html", accounts=hostile), []
    star, resolutions = hostile.iloc[0], demo_study.resolutions()
    with browser_api.sync_playwright() as driver:
        flags = [
            "--disable-background-networking",
            "--use-angle=swiftshader",
            "--enable-unsafe-swiftshader",
        ]
        page = driver.chromium.launch(executable_path=chromium, args=flags).new_page()
        page.on("pageerror", problems.append)
        page.on(
            "request", lambda r: r.url.startswith(("file:", "blob:", "data:")) or problems.append(r)
        )
        page.on(
            "console", lambda message: message.type == "error" and problems.append(message.text)
        )
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        assert page.locator("#map canvas").count() and not page.locator(".no-webgl").is_visible()

        rows = page.locator("#list tbody tr")
        for level in (len(resolutions) - 1, 0):
            page.locator("#slider").fill(str(level))
            assert rows.count() == resolutions["communities"][level]
        page.locator("#list th", has_text="Cond.").click()
        column = page.locator("#list tbody td:nth-child(4)").all_inner_texts()
        assert column == sorted(column, reverse=True)
        rows.first.click()
        assert "closest, by share" in page.inner_text("#detail").lower()

        page.click("[data-by=leaning]")
        page.locator("#search").press_sequentially(star["account"])
        page.press("#search", "Enter")
        assert HOSTILE in page.inner_text("#detail") and page.is_visible("#legend")
        page.mouse.move(
            *page.evaluate("""() => {
            const { xaxis, yaxis } = byId("map")._fullLayout;
            const box = byId("map").getBoundingClientRect();
            return [box.x + xaxis._offset + xaxis.l2p(xs[state.point]),
                    box.y + yaxis._offset + yaxis.l2p(ys[state.point])];
        }"""),
            steps=3,
        )
        page.wait_for_selector("#tip")
        with page.expect_download() as download:
            page.click("#download")
        table = pd.read_csv(download.value.path())
        assert len(table) == resolutions["communities"][0]
        assert table["characteristic"].dropna().str.startswith("'=</script>").all()
        assert page.evaluate("window.hacked") is None

        finished.cluster(sizes=[10], only=True)  # one resolution, no leaning and no handles
        names = pd.DataFrame({"community": [2], "name": [HOSTILE]})
        page.goto(finished.explore(names=names).as_uri())
        page.wait_for_selector("body[data-ready]")
        assert page.locator("#list td.name").nth(1).inner_text() == HOSTILE
    assert not problems
