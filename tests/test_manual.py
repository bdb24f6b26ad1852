"""The manual's examples. `.ci/run` also runs those of the README and the tutorials."""

import re
import shlex
from pathlib import Path

import pytest

import graphkit
from graphkit.cli.parser import make_parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(language):
    for page in PAGES:
        yield from re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


def test_every_command_is_one_that_graphkit_takes():
    lines = "".join(examples("sh")).replace("\\\n", "")
    commands, parser = re.findall(r"(?m)^graphkit ([^|\n]*)", lines), make_parser()
    assert len(commands) > 50
    for command in commands:
        try:
            parser.parse_args(shlex.split(command, comments=True))
        except SystemExit:
            pytest.fail(f"graphkit {command}")


def test_every_function_and_method_that_the_manual_calls_exists():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    for name, owner in (("graphkit", graphkit), ("study", graphkit.Study)):
        called = set(re.findall(rf"\b{name}\.(\w+)\(", text))
        assert called
        assert called <= set(dir(owner))


def test_the_citation_and_the_changelog_are_of_this_version():
    assert f"\nversion: {graphkit.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
    assert f"\n## {graphkit.__version__}" in (ROOT / "CHANGELOG.md").read_text("utf-8")
