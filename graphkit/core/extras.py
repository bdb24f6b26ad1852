"""Packages that a plain install lacks, and how to get them."""

import warnings
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from graphkit.errors import InputError


def import_graph_tool(*parts: str) -> Any:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # that it cannot draw
            for part in ("gt_io", *parts):
                import_module(f"graph_tool.{part}")
        return import_module("graph_tool")
    except ImportError as error:
        raise InputError(
            "graph-tool is not installed, and is not on PyPI. Create the environment of graphkit's "
            "environment.yml, or run `conda install -c conda-forge graph-tool-base`."
        ) from error


def import_igraph() -> Any:
    try:
        return import_module("igraph")
    except ImportError as error:
        raise InputError("igraph is not installed. Run `pip install igraph`.") from error


def check_second_opinion(package: str) -> None:
    """Refuse a method whose package is not installed, before any work is done for it."""
    if find_spec(package) is None:
        raise InputError(
            f"This method needs the package {package}, which is not installed. Run `pip install "
            f"{package}`, which may need a compiler, or `conda install -c conda-forge {package}`."
        )
