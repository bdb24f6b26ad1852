"""Naming an option in a message, so that each interface can spell it in its own way.

A message says `mention("min_degree", 5)`. The command line shows that as `--min-degree 5`, and
Python as `min_degree=5`.
"""

import json
import shlex
from collections.abc import Callable
from typing import Any

Spelling = Callable[..., str]  # of an option's name, and perhaps its value

# Unicode reserves these two for a program's own use, so no user's text should hold them.
_START, _END = "\ufdd0", "\ufdd1"
_SINGULAR = {"anchors": "anchor"}  # a flag that is repeated for each


def mention(name: str, value: Any = None) -> str:
    """Stand for an option, and perhaps a value of it, in an error's message or an option's help."""
    return _START + json.dumps([name, value]) + _END


def spelled(message: str, spelling: Spelling) -> str:
    """Return the message as it is shown, with each `mention` written out."""
    text, *others = message.split(_START)
    for other in others:
        mentioned, ended, rest = other.partition(_END)
        text += spelling(*json.loads(mentioned)) + rest if ended else _START + other
    return text


def as_flag(name: str, value: Any = None) -> str:
    """Spell an option as it is typed on the command line."""
    word = _SINGULAR.get(name, name).rstrip("_").replace("_", "-")
    if value is None or isinstance(value, bool):
        return f"--no-{word}" if value is False else f"--{word}"
    text = ",".join(map(_plain, value)) if isinstance(value, list) else _plain(value)
    return f"--{word}{'=' if text.startswith('-') else ' '}{shlex.quote(text)}"


def as_keyword(name: str, value: Any = None) -> str:
    """Spell an option as it is passed in Python."""
    return f"`{name}`" if value is None else f"`{name}={_literal(value)}`"


def _plain(value: Any) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_literal, value))}]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else _plain(value)
