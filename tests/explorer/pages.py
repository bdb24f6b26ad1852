"""Reading an explorer's file, and using its page as a person would."""

import base64
import json
import re
import zlib
from urllib.parse import parse_qs

import numpy as np

from tests.core.report.pages import settle

HOSTILE = '=</script><script>window.hacked=1</script><img src=x onerror=window.hacked=1>"'


def _unpacked(value):
    if "deflated" not in value:
        return value
    raw = zlib.decompress(base64.b64decode(value["deflated"]))
    return np.frombuffer(raw, value["type"].removesuffix("Array").lower())


def page_data(path):
    text = re.search(r'type="application/json">(.*?)</script>', path.read_text("utf-8"))[1]
    return json.loads(text, object_hook=_unpacked)


def resolutions(data):
    return {each["key"]: each for own in data["labellings"] for each in own["resolutions"]}


def fragment(page):
    """From the page itself, since `page.url` hears of a change only later."""
    return page.evaluate("location.hash.slice(1)")


def address(page):
    return {name: value for name, (value,) in parse_qs(fragment(page)).items()}


def choose(page, selector, title):
    """From a drop-down list, by the arrow keys."""
    titles = page.locator(f"{selector} option").all_text_contents()
    wanted = next(at for at, each in enumerate(titles) if each.startswith(title))
    steps = wanted - page.locator(selector).evaluate("list => list.selectedIndex")
    for _ in range(abs(steps)):
        page.press(selector, "ArrowDown" if steps > 0 else "ArrowUp")


def download(page, button, folder):
    with page.expect_download() as pending:
        page.click(button)
    path = folder / pending.value.suggested_filename
    pending.value.save_as(path)
    return path


def painted(page):
    """The map's pixels, once it has been drawn."""
    settle(page)
    return page.locator("#map").evaluate("map => map.toDataURL()")
