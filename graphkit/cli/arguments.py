"""Adding commands, and the arguments that their options declare."""

import argparse
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from graphkit.options.base import Options, flag
from graphkit.options.stages import GRAPHS, ComputeOptions


def _list_of(kind: type) -> Callable[[str], list[Any]]:
    def parse(text: str) -> list[Any]:
        try:
            return [kind(part) for part in text.split(",")]
        except ValueError:
            raise argparse.ArgumentTypeError(f"{text!r} is not numbers between commas") from None

    return parse


class Command:
    """An option that is not given is None, so that study.toml or an earlier run can fill it."""

    def __init__(self, commands: Any, name: str, summary: str, example: str, study: bool = True):
        self.parser = commands.add_parser(
            name,
            help=summary,
            description=summary[0].upper() + summary[1:] + ".",
            formatter_class=_Help,
            allow_abbrev=False,
        )
        self.parser.epilog = f"example: {self.parser.prog} {example}"
        if study:
            self.add("study", "the study's folder", metavar="STUDY")

    def add(self, name: str, help: str, **more: Any) -> "Command":
        self.parser.add_argument(name, help=help, **more)
        return self

    def graph(self, default: str | None = "follows", otherwise: str = "the first") -> "Command":
        return self.add(
            "--graph", f"(default: {default or otherwise})", choices=GRAPHS, default=default
        )

    def options(
        self, kind: type[Options], title: str = "", skip: tuple[str, ...] = ()
    ) -> "Command":
        group = self.parser.add_argument_group(title) if title else self.parser
        for entry in (entry for entry in fields(kind) if entry.name not in skip):
            rules, more = entry.metadata, dict[str, Any]()
            if rules["kind"] is bool:
                undoable = entry.default or title  # a stage may remember it from an earlier run
                more["action"] = argparse.BooleanOptionalAction if undoable else "store_true"
            else:
                more["action"] = "append" if "parse" in rules else "store"
                more["type"] = _list_of(rules["kind"]) if rules.get("many") else rules["kind"]
                more["choices"] = rules.get("choices")
                more["metavar"] = None if "choices" in rules else rules.get("metavar", "N")
            help = rules["help"].replace("%", "%%")
            if entry.default is not None and entry.default is not False:
                help += f" (default: {'on' if entry.default is True else entry.default})"
            group.add_argument(
                rules.get("flag", flag(entry.name)),
                dest=entry.name,
                default=None,
                help=help,
                **more,
            )
        return self

    def heavy(self) -> "Command":
        self.add("--config", "a study.toml with inputs and options", metavar="FILE")
        return self.options(ComputeOptions, "resources")

    def stage(self, kind: type[Options], title: str, graph: str = "follows") -> "Command":
        self.graph(graph).add("--force", "run even if it is up to date", action="store_true")
        return self.options(kind, title).heavy()


class _Help(argparse.HelpFormatter):
    def _fill_text(self, text: str, width: int, indent: str) -> str:
        """An example stays on one line, to be copied."""
        return text if text.startswith("example:") else super()._fill_text(text, width, indent)
