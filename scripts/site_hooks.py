"""What MkDocs adds to docs/: the pages outside it, and the reference made from the code."""

import argparse
import inspect
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from mkdocs.structure.files import File, Files

import graphkit
from graphkit.cli.parser import make_parser
from graphkit.scoring import score_posts

ROOT = Path(__file__).parents[1]
OUTSIDE = {"README.md": "index.md", "CHANGELOG.md": "changelog.md", "data/README.md": "data.md"}


def on_files(files: Files, config: Any) -> Files:
    for source, name in OUTSIDE.items():
        text = (ROOT / source).read_text("utf-8").replace("](docs/", "](")
        files.append(File.generated(config, name, content=text))
    return files


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    up = "../" * page.file.src_uri.count("/")
    for source, name in OUTSIDE.items():
        markdown = re.sub(rf"\]\((\.\./)*{re.escape(source)}", f"]({up}{name}", markdown)
    if "<!-- commands -->" in markdown:
        with mock.patch.dict(os.environ, COLUMNS="88", NO_COLOR="1"):
            return markdown + "".join(help_of_commands(make_parser()))
    if "<!-- python -->" in markdown:
        return markdown + "".join(docstrings())
    return markdown


def help_of_commands(parser: argparse.ArgumentParser) -> Iterator[str]:
    yield f"\n## {parser.prog}\n\n```text\n{parser.format_help()}```\n"
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from help_of_commands(command)


def docstrings() -> Iterator[str]:
    for name in graphkit.__all__:
        public = getattr(graphkit, name)
        yield entry("##", f"graphkit.{name}", public)
        if public is graphkit.Study:
            yield entry("###", "Study", public.__init__)
        if inspect.isclass(public):
            for method, function in inspect.getmembers(public, inspect.isfunction):
                if not method.startswith("_"):
                    yield entry("###", f"{name}.{method}", function)
    yield entry("##", "graphkit.scoring.score_posts", score_posts)


def entry(heading: str, name: str, public: Any) -> str:
    """Return a heading, the call, and the docstring with each of its sections formatted."""
    parts = [f"{heading} {name}"]
    if inspect.isfunction(public):
        parts.append(f"```python\n{call_of(name, public)}\n```")
    summary, *sections = re.split(r"(?m)^(\w[\w ]*):\n(?=    )", inspect.getdoc(public) or "")
    parts.append(as_markdown(summary))
    for title, indented in zip(sections[::2], sections[1::2], strict=True):
        parts += [f"**{title}**", as_markdown(inspect.cleandoc("\n" + indented))]
    return "\n" + "\n\n".join(parts) + "\n"


def call_of(name: str, function: Any) -> str:
    """Return the call without its keyword-only parameters, which the docstring lists."""
    parameters = inspect.signature(function).parameters.values()
    shown = [
        str(each.replace(annotation=each.empty))
        for each in parameters
        if each.name != "self" and each.kind != each.KEYWORD_ONLY
    ]
    more = ["..."] if any(each.kind == each.KEYWORD_ONLY for each in parameters) else []
    return f"{name}({', '.join(shown + more)})"


def as_markdown(text: str) -> str:
    prose, prompt, example = text.partition(">>>")
    prose = re.sub(r"(?m)^(\w+): ", r"- `\1`: ", prose).strip()
    return f"{prose}\n\n```pycon\n{prompt}{example.rstrip()}\n```" if prompt else prose
