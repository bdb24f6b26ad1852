import shutil

import numpy as np
import pandas as pd
import pytest

from graphkit import Study
from graphkit.core.results.labelling import Labelling
from tests.core.report.pages import browser_page, new_page, settle
from tests.explorer.pages import HOSTILE


@pytest.fixture(scope="session")
def two_methods(demo_study, tmp_path_factory):
    """The demo, with a second opinion. Shared, so not to be changed."""
    path = tmp_path_factory.mktemp("explored") / "study"
    study = Study(shutil.copytree(demo_study.path, path), threads=1)
    study.cluster(graph="follows", method="leiden", resolutions=[1, 8])
    return study


@pytest.fixture(scope="session")
def people(demo_study):
    """The most followed first. The first two have an accented and a hostile handle."""
    table = pd.read_parquet(demo_study.path / "simulated/accounts.parquet")
    followers = pd.read_parquet(demo_study.path / "simulated/follows").drop_duplicates()["target"]
    counts = table["account"].map(followers.astype(str).value_counts()).fillna(0)
    table = table.assign(fans=counts).sort_values("fans", ascending=False, ignore_index=True)
    table.loc[:1, "handle"] = ["jlmélenchon", HOSTILE]
    table.loc[1, "bio"] = HOSTILE
    table["party"] = np.random.default_rng(0).choice(["Reds", "Greens", HOSTILE], len(table))
    table.loc[len(table) - 1, "party"] = "Pirates"
    return table.assign(email=table["account"] + "@example.org")


@pytest.fixture(scope="session")
def explorer(two_methods, people):
    """The page's file. In it, the default method's second community is weak, and no other."""

    def with_one_weak(self, level):
        if self.method.name == "leiden":
            return None
        return np.where(np.arange(self.labels(level).max()) == 1, 0.5, 1)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Labelling, "stability", with_one_weak)
        return two_methods.explore(accounts=people)


@pytest.fixture(scope="module")
def browser():
    with browser_page() as page:
        yield page.context.browser


@pytest.fixture
def visit(browser, explorer):
    """Opens a page, which may raise no error, ask for nothing, and run no user's text."""
    page, problems = new_page(browser), []

    def check_request(request):
        if not request.url.startswith(("file:", "blob:", "data:")):
            problems.append(request.url)

    def check_message(message):
        if message.type == "error":
            problems.append(message.text)

    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", check_request)
    page.on("console", check_message)

    def open_page(view="", path=explorer):
        page.goto("about:blank")
        page.goto(f"{path.as_uri()}#{view}")
        page.wait_for_selector("body[data-ready]")
        settle(page)
        return page

    yield open_page
    assert page.evaluate("window.hacked") is None
    page.close()
    assert not problems
