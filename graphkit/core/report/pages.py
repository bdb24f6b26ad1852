"""HTML from the templates in `assets`. Whatever is put into one is escaped."""

from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

import graphkit


def asset(name: str) -> str:
    return (files("graphkit.reports") / "assets" / name).read_text("utf-8")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cell"] = "{:,}".format
    environment.globals |= {"version": graphkit.__version__, "asset": asset}
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)
