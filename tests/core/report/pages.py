"""Looking at a report's page as a reader does."""

import base64
import shutil
from contextlib import contextmanager
from xml.etree import ElementTree

import pytest

from tests.support import PATIENCE

PHONE, DESK, A4_TEXT = 390, 1200, 703  # px; the last is A4 less its margins

_OUT_OF_VIEW = """() => [...document.querySelectorAll("td, p, h1")].filter((each) => {
  const range = document.createRange();
  range.selectNodeContents(each);
  const box = range.getBoundingClientRect();
  return !each.checkVisibility() || box.left < 0 || box.right > innerWidth;
}).map((each) => each.textContent)"""


@contextmanager
def browser_page():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with api.sync_playwright() as driver:
        flags = ["--disable-background-networking", "--disable-gpu"]
        yield new_page(driver.chromium.launch(executable_path=chromium, args=flags))


def new_page(browser):
    page = browser.new_page(viewport={"width": DESK, "height": 800})
    page.set_default_timeout(1000 * PATIENCE)
    return page


def settle(page):
    """One frame lays the page out, and the next draws what that has resized."""
    for _ in range(2):
        page.evaluate("new Promise(requestAnimationFrame)")


def resize(page, width, height=800):
    page.set_viewport_size({"width": width, "height": height})
    while page.evaluate("[innerWidth, innerHeight]") != [width, height]:
        settle(page)
    settle(page)


def smallest_figure_text(page):
    """In px, over the figures that are shown."""
    sizes = []
    for image in page.locator("img:visible").all():
        svg = ElementTree.fromstring(base64.b64decode(image.get_attribute("src").split(",")[1]))
        scale = image.bounding_box()["width"] / float(svg.get("viewBox").split()[2])
        for text in svg.iterfind(".//{*}text"):
            before_unit = text.get("style").partition("px")[0]
            sizes.append(scale * float(before_unit.split()[-1]))
    return min(sizes)


def assert_readable(page, report):
    """On a phone, on a desk and on paper: all text is in view, and figures can be read."""
    page.goto(report.page.as_uri())
    for media, width in (("screen", PHONE), ("screen", DESK), ("print", A4_TEXT)):
        page.emulate_media(media=media)
        resize(page, width)
        assert page.evaluate(_OUT_OF_VIEW) == [], (media, width)
        assert page.locator("img:visible").count() == len(report.figures)
        assert smallest_figure_text(page) >= 8.5, (media, width)
    page.emulate_media(media="screen")
    shown = page.locator(".findings p:not(.warning)").all_inner_texts()
    assert shown and set(shown) <= set(report.lines())
