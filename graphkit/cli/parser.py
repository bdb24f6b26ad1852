"""The commands and their arguments."""

import argparse
from dataclasses import fields
from typing import Any

from graphkit import __version__
from graphkit.options import GRAPHS, STAGE_OPTIONS, ComputeOptions, Options, flag


def _whole_numbers(text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not like 100,200,600") from None


def _add_options(parser: Any, kind: type[Options], title: str, skip: tuple[str, ...] = ()) -> None:
    """An option that is not given is None, so that study.toml or an earlier run can fill it."""
    group = parser.add_argument_group(title)
    for entry in fields(kind):
        rules = entry.metadata
        if entry.name in skip:
            continue
        if rules["kind"] is bool:
            group.add_argument(
                flag(entry.name),
                action=argparse.BooleanOptionalAction,
                help=rules["help"] + (" (default: on)" if entry.default else ""),
            )
            continue
        group.add_argument(
            flag(entry.name),
            type=_whole_numbers if rules.get("many") else rules["kind"],
            choices=rules.get("choices"),
            metavar=None if "choices" in rules else rules.get("metavar", "N"),
            help=rules["help"] + ("" if entry.default is None else f" (default: {entry.default})"),
        )


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="graphkit",
        description="Communities in large follow networks.",
        epilog="example: graphkit run my-study --follows edges.csv",
    )
    parser.add_argument("--version", action="version", version=f"graphkit {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, summary: str, example: str, study: bool = True) -> Any:
        each = commands.add_parser(
            name, help=summary, description=summary[0].upper() + summary[1:] + ".",
            epilog=f"example: graphkit {name} {example}", allow_abbrev=False,
        )  # fmt: skip
        if study:
            each.add_argument("study", metavar="STUDY", help="the study's folder")
        return each

    def heavy(each: Any) -> None:
        each.add_argument("--config", metavar="FILE", help="a study.toml with inputs and options")
        _add_options(each, ComputeOptions, "resources")

    def stage(name: str, summary: str, example: str) -> Any:
        each = command(name, summary, example)
        each.add_argument("--graph", choices=GRAPHS, default="follows", help="(default: follows)")
        each.add_argument("--force", action="store_true", help="run even if it is up to date")
        _add_options(each, STAGE_OPTIONS[name], name)
        heavy(each)
        return each

    edges = {"nargs": "+", "metavar": "EDGES"}
    demo = command("demo", "simulate a small crawl and run every stage on it", "demo-study")
    _add_options(demo, ComputeOptions, "resources")

    run = command(
        "run", "run every stage that is not up to date, and export the labels",
        "my-study --follows edges.csv",
    )  # fmt: skip
    for graph in GRAPHS:
        run.add_argument(
            f"--{graph}", action="extend", help=f"files, folders or globs of {graph}", **edges
        )
    run.add_argument("--out", metavar="FILE", help="the labels (default: STUDY/labels.parquet)")
    for name, kind in STAGE_OPTIONS.items():
        _add_options(run, kind, name, skip=("seed",) if name == "cluster" else ())
    heavy(run)

    build = stage("build", "read edge files into a study", "my-study 'crawl/*.csv.gz'")
    build.add_argument("edges", help="files, folders or globs", **edges)
    stage("prune", "remove light edges and accounts of low degree", "my-study --min-degree 10")
    stage("embed", "give each kept account a node2vec vector", "my-study --p 0.5 --q 2")
    cluster = stage("cluster", "find communities at several sizes", "my-study --sizes 100,200,600")
    cluster.add_argument("--only", action="store_true", help="drop the sizes that were cut before")

    export = command(
        "export", "write one row of labels for each kept account", "my-study labels.csv"
    )
    export.add_argument(
        "out", metavar="OUT", help="a .parquet, .csv or .tsv file; text may end in .gz"
    )
    export.add_argument("--graph", choices=GRAPHS, help="only this graph (default: all there are)")
    export.add_argument("--vectors", action="store_true", help="add each account's vector")

    info = command("info", "show what a study holds", "my-study --json")
    info.add_argument("--json", action="store_true", help="every record, for programs")
    command("verify", "read every file of a study, and name any that is damaged", "my-study")

    simulate = command(
        "simulate", "write a crawl with planted communities", "crawl --scale 0.01", False
    )
    simulate.add_argument("out", metavar="OUT", help="a folder for follows/ and truth.parquet")
    simulate.add_argument(
        "--scale", type=float, metavar="S", help="1 is 41M accounts (default: 0.01)"
    )
    simulate.add_argument("--seed", type=int, metavar="N", help="(default: 0)")
    return parser
