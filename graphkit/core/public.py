"""What makes a function public: help for each parameter, and errors in Python's words."""

import inspect
import logging
import os
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import Field
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from graphkit.core.options import Options, check_names, flag
from graphkit.core.store.records import GRAPHS
from graphkit.errors import GraphkitError

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

SHARED_HELP = {
    "graph": "follows or retweets",
    "force": "run even if it is up to date, with the same options",
    "defaults": "an option that is not given takes its default, and not its last value",
}
# Flags that are parameters, and no dataclass's options.
_OTHERS = (*SHARED_HELP, *GRAPHS, "config", "nearest", "out", "scale", "seeds", "study")
_TAKE_ANY_WORD = ("graph", "method", "labelling")
_QUOTED = r"""`[^`]*`|(?<!\w)'(?:\\.|[^'\\])*'|(?<!\w)"(?:\\.|[^"\\])*\""""
_WORD_ENDS = r"(?![\w/-]|\.\w)"
_FLAG = (
    rf"(?<![^\s(])(?P<flag>--[a-z-]+){_WORD_ENDS}(?P<rest>[ =](?P<value>-?\w(?:[\w.,:+-]*\w)?))?"
)

notices = logging.getLogger("graphkit.notices")  # the command line has them in its summaries


def notify(message: str) -> None:
    """Tell a caller in Python something about a result that is easily missed."""
    notices.info(with_parameters(message))


def public(
    *kinds: type[Options],
) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    """`kinds` are the dataclasses of the function's options, whose help joins its docstring."""

    def decorate(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
        signature = inspect.signature(function).parameters

        @wraps(function)
        def call(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
            try:
                check_names(keywords, signature, f"a parameter of {function.__qualname__}")
                return function(*arguments, **keywords)
            except GraphkitError as error:
                given = _texts([*arguments, *keywords.values()])
                error.in_python = with_parameters(error.message, given)
                raise

        call.__doc__ = _with_help(inspect.getdoc(function) or "", signature, kinds)
        return call

    return decorate


def with_parameters(message: str, users_texts: Iterable[str] = ()) -> str:
    """The message with `min_degree` for --min-degree, and `ids="exact"` for --ids exact.

    What stands in quotes or backticks is the user's text or a shell command, and stays.
    """
    options = [entry for kind in _subclasses(Options) for entry in kind.offered()]
    names = {flag(name): name for name in _OTHERS}
    names |= {entry.metadata.get("flag", flag(entry.name)): entry.name for entry in options}
    choices = {(e.name, choice) for e in options for choice in e.metadata.get("choices", ())}

    def respell(match: re.Match[str]) -> str:
        name, value = names.get(match["flag"]), match["value"] or ""
        if name is None:
            return match[0]
        if re.fullmatch(r"[\d.,e+-]*\d", value):
            return f"`{name}=[{value}]`" if "," in value else f"`{name}={value}`"
        is_value = (name, value) in choices or name in _TAKE_ANY_WORD or re.search(r"[\d.:]", value)
        if value and is_value:
            return f'`{name}="{value}"`'
        return f"`{name}`{match['rest'] or ''}"

    # A file's name is not quoted, but the caller gave it.
    kept = [re.escape(text) for text in users_texts if " --" in text]
    return re.sub("|".join([*kept, _QUOTED, _FLAG]), respell, message)


def _subclasses(kind: type[Options]) -> Iterator[type[Options]]:
    for each in kind.__subclasses__():
        yield each
        yield from _subclasses(each)


def _texts(values: Iterable[Any]) -> Iterator[str]:
    for value in values:
        if isinstance(value, list | tuple):
            yield from _texts(value)
        elif isinstance(path := getattr(value, "path", value), str | os.PathLike):
            yield from Path(path).parts


def _with_help(docstring: str, parameters: Iterable[str], kinds: Iterable[type[Options]]) -> str:
    entries = [entry for kind in kinds for entry in kind.offered()]
    # Where stages share an option, the first describes it, as on the command line.
    known = SHARED_HELP | {entry.name: _help(entry) for entry in reversed(entries)}
    lines = [
        textwrap.fill(
            f"{name}: {known[name]}.", 88, initial_indent=" " * 4, subsequent_indent=" " * 8
        )
        for name in parameters
        if name in known
    ]
    return "\n".join([docstring, "", "Options:", *lines]) if lines else docstring


def _help(entry: Field[Any]) -> str:
    text = with_parameters(entry.metadata["help"])
    if "choices" in entry.metadata:
        text += f"; {' or '.join(entry.metadata['choices'])}"
    return text if entry.default is None else f"{text} (default: {entry.default!r})"
