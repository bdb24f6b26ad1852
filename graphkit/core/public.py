"""What makes a function public: help for each parameter, and a hint at a misspelt keyword."""

import inspect
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import Field
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from graphkit.core.options import Options, check_names
from graphkit.spelling import as_keyword, spelled

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

SHARED_HELP = {
    "graph": "follows or retweets",
    "force": "run even if it is up to date, with the same options",
    "defaults": "give unnamed options their defaults, and not the values that they last had",
}


def public(
    *kinds: type[Options],
) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    """Add the help of the options in the dataclasses `kinds` to a function's docstring."""

    def decorate(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
        signature = inspect.signature(function).parameters

        @wraps(function)
        def call(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
            check_names(keywords, signature, f"a parameter of {function.__qualname__}")
            return function(*arguments, **keywords)

        call.__doc__ = _with_help(inspect.getdoc(function) or "", signature, kinds)
        return call

    return decorate


def _with_help(docstring: str, parameters: Iterable[str], kinds: Iterable[type[Options]]) -> str:
    entries = [entry for kind in kinds for entry in kind.offered()]
    # Where stages share an option, the first describes it, as on the command line.
    known = SHARED_HELP | {entry.name: _help(entry) for entry in reversed(entries)}
    lines = [
        textwrap.fill(
            f"{name}: {known[name]}.", 88, initial_indent=" " * 4, subsequent_indent=" " * 8
        )
        for name in parameters
        if name in known and f"\n    {name}: " not in docstring
    ]
    return "\n".join([docstring, "", "Options:", *lines]) if lines else docstring


def _help(entry: Field[Any]) -> str:
    text = spelled(entry.metadata["help"], as_keyword)
    if "choices" in entry.metadata:
        text += f"; {' or '.join(entry.metadata['choices'])}"
    return text if entry.default is None else f"{text} (default: {entry.default!r})"
