"""HTML from the templates in `assets`. Whatever is put into one is escaped."""

from functools import cache
from importlib.resources import files
from numbers import Integral, Real
from typing import Any

import jinja2
import pandas as pd

import graphkit


def asset(name: str) -> str:
    return (files("graphkit.reports") / "assets" / name).read_text("utf-8")


def cell(value: Any, column: str = "") -> str:
    if pd.isna(value):
        return "\N{EN DASH}"
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if not isinstance(value, Real):
        return str(value)
    size = abs(float(value))
    if isinstance(value, Integral) or (2 <= size < 1e9 and (size >= 1000 or size.is_integer())):
        return f"{value:,.0f}"
    if column in ("p", "p adjusted") or size >= 1e9:
        return f"{value:.2g}"
    return f"{value:.1f}" if size >= 10 else f"{value:.3f}"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cell"] = cell
    environment.globals |= {"version": graphkit.__version__, "asset": asset}
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)
