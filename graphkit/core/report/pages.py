"""HTML from templates. Whatever is put into one is escaped."""

from functools import cache, partial
from importlib.resources import files
from typing import Any

import jinja2

import graphkit


def asset(package: str, name: str) -> str:
    """Return the text of a file in a package's folder `assets`."""
    return (files(package) / "assets" / name).read_text("utf-8")


@cache
def _environment(package: str) -> jinja2.Environment:
    loaders = [jinja2.PackageLoader(each, "assets") for each in (package, "graphkit.core.report")]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cell"] = "{:,}".format
    environment.globals |= {"version": graphkit.__version__, "asset": partial(asset, package)}
    return environment


def render(package: str, template: str, **values: Any) -> str:
    """Fill in a template of a package's `assets`, which may include those of the core."""
    return _environment(package).get_template(template).render(values)
