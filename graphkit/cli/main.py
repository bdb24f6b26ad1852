"""Running a command."""

import json
import shlex
import signal
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import graphkit
from graphkit.cli.parser import make_parser
from graphkit.cli.reports import stage_report, study_report
from graphkit.errors import GraphkitError, Interrupted, StudyError
from graphkit.store.records import command_for

if TYPE_CHECKING:
    from graphkit.study import Study

_NEXT = {"build": "prune", "prune": "embed", "embed": "cluster", "cluster": "export"}


def main(argv: Sequence[str] | None = None) -> int:
    parsed = vars(make_parser().parse_args(argv))
    arguments = {name: value for name, value in parsed.items() if value is not None}
    try:
        _execute(arguments.pop("command"), arguments)
    except (GraphkitError, OSError) as error:
        print(f"graphkit: {error}", file=sys.stderr)
        return 128 + signal.SIGTERM if isinstance(error, Interrupted) else 1
    except KeyboardInterrupt:
        print("graphkit: interrupted. The same command resumes.", file=sys.stderr)
        return 128 + signal.SIGINT
    return 0


def _execute(command: str, arguments: dict[str, Any]) -> None:
    if command == "simulate":
        _simulate(arguments)
    elif command == "demo":
        study = graphkit.demo(arguments.pop("study"), **arguments)
        _report_run(study, study.default_labels)
        print(f"The data is simulated. Its truth is in {study.path / 'simulated'}.")
    else:
        study = graphkit.Study(arguments.pop("study"), arguments.pop("config", None))
        _execute_on(study, command, arguments)


def _execute_on(study: "Study", command: str, arguments: dict[str, Any]) -> None:
    if command == "run":
        _report_run(study, study.run(**arguments))
    elif command == "export":
        print(f"Wrote {study.export(**arguments)}.")
    elif command == "info":
        info = study.info()
        print(json.dumps(info, indent=2) if arguments["json"] else study_report(info))
    elif command == "verify":
        _verify(study)
    else:
        print(stage_report(command, getattr(study, command)(**arguments)))
        out = ["labels.csv"] * (command == "cluster")
        graph = ["--graph", arguments["graph"]] * (arguments["graph"] != "follows")
        print("Next:", _line(_NEXT[command], study.path, *out, *graph), file=sys.stderr)


def _line(*words: object) -> str:
    return shlex.join(["graphkit", *map(str, words)])


def _simulate(arguments: dict[str, Any]) -> None:
    crawl = graphkit.simulate_crawl(**arguments)
    print(f"Wrote {crawl.rows:,} follows of {crawl.accounts:,} accounts to {crawl.follows},")
    print(
        f"and their {crawl.communities:,} planted communities to {crawl.truth}. All is simulated."
    )
    print("Next:", _line("run", "my-study", "--follows", crawl.follows), file=sys.stderr)


def _report_run(study: "Study", labels: object) -> None:
    print(study_report(study.info()))
    print(f"The labels are in {labels}. For CSV: {_line('export', study.path, 'labels.csv')}")


def _verify(study: "Study") -> None:
    damage = study.verify()
    for (graph, stage), findings in damage.items():
        edges = ["EDGES"] * (stage == "build")
        redo = _line(command_for(stage), study.path, *edges, "--graph", graph, "--force")
        print(*findings, f"Copy these again, or add the stage's options to: {redo}", sep="\n")
    if damage:
        raise StudyError(f"Damaged files in {study.path}: {sum(map(len, damage.values()))}.")
    print(f"Every file of {study.path} is as it was written.")
