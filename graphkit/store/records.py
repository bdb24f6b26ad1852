"""Which stages a study holds, and whether each is current. Needs only JSON, so it is quick."""

import hashlib
import json
import shlex
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from graphkit.errors import StudyError
from graphkit.options.stages import GRAPHS
from graphkit.store.files import load_json, save_json

FORMAT = 1
# Each stage, after the one that it reads.
PARENTS = {
    "build": None,
    "prune": "build",
    "embed": "prune",
    "tree": "embed",
    "cluster": "tree",
    "stability": "cluster",
    "sbm": "prune",
    "blend": "embed",
    "leaning": "blend",
}
STAGES = tuple(PARENTS)
WORK = ".work"
_ANCHORS = ["--anchor", "NAME=ACCOUNT", "--anchor", "..."]


def command_for(stage: str) -> str:
    return {"tree": "cluster", "sbm": "cluster", "blend": "leaning"}.get(stage, stage)


def lineage(stage: str | None) -> list[str]:
    """The stages from `build` to this one."""
    return [*lineage(PARENTS[stage]), stage] if stage else []


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Record:
    options: dict[str, Any]
    input: str  # fingerprint of what the stage read
    output: str  # fingerprint of its input's arrays and its own
    facts: dict[str, Any]  # counts for the user
    notes: dict[str, Any]  # for later stages
    arrays: dict[str, Any]  # the shape of each, and the checksum of each chunk
    run: dict[str, Any]  # time, memory, threads and versions


@dataclass(frozen=True)
class Stage:
    path: Path  # absolute, since workers may run in another folder
    record: Record


def write_group(path: Path, attributes: dict[str, Any]) -> None:
    path.mkdir(parents=True, exist_ok=True)
    save_json(
        path / "zarr.json", {"zarr_format": 3, "node_type": "group", "attributes": attributes}
    )


def write_record(path: Path, record: Record) -> None:
    write_group(path, asdict(record))


def _attributes(path: Path) -> dict[str, Any]:
    try:
        return dict(load_json(path / "zarr.json")["attributes"])
    except (ValueError, KeyError, TypeError, FileNotFoundError) as error:
        raise StudyError(f"{path / 'zarr.json'} is missing or damaged.") from error


def is_study(root: Path) -> bool:
    """False where there is none yet. A study that this release cannot read is an error."""
    if not (root / "zarr.json").exists():
        return False
    found = _attributes(root).get("graphkit_format")
    if not isinstance(found, int):
        raise StudyError(f"{root} is a zarr store, but not a graphkit study.")
    if found > FORMAT:
        raise StudyError(
            f"{root} is a study of format {found}, and this graphkit reads up to format {FORMAT}. "
            "Upgrade graphkit to open it."
        )
    return True


def require_study(root: Path) -> None:
    if not is_study(root):
        raise StudyError(f"There is no study at {root}. Start one with `graphkit run` or `build`.")


@dataclass(frozen=True)
class GraphStore:
    root: Path
    graph: str

    @property
    def work(self) -> Path:
        return self.root / WORK / self.graph

    def home(self, stage: str) -> Path:
        return self.root / self.graph / stage

    def replaced(self, stage: str) -> Path:
        """Where a stage stands between the two renames that replace it."""
        return self.work / f"replaced-{stage}"

    def find(self, stage: str) -> Stage | None:
        """The stage as stored, current or not."""
        if not is_study(self.root):
            return None
        for path in (self.home(stage), self.replaced(stage)):
            if path.exists():
                try:
                    return Stage(path.absolute(), Record(**_attributes(path)))
                except (TypeError, StudyError) as error:
                    raise StudyError(
                        f"The record {path / 'zarr.json'} is missing or damaged. Restore it, or "
                        f"remove {path} and run `graphkit {command_for(stage)}` again."
                    ) from error
        return None

    def command(self, stage: str, *words: str) -> str:
        """The command line that makes a stage."""
        needed = {"build": ["EDGES"], "sbm": ["--method", "sbm"], "blend": _ANCHORS}
        more = _ANCHORS if stage == "leaning" else needed.get(stage, [])
        usual = "retweets" if command_for(stage) == "leaning" else "follows"
        graph = ["--graph", self.graph] * (self.graph != usual)
        return shlex.join(["graphkit", command_for(stage), str(self.root), *more, *graph, *words])

    def current(self) -> dict[str, Stage]:
        """The stages that were made from what is now before them, all the way back to `build`."""
        chain: dict[str, Stage] = {}
        for name, parent in PARENTS.items():
            stage = self.find(name) if parent is None or parent in chain else None
            if stage and (parent is None or stage.record.input == chain[parent].record.output):
                chain[name] = stage
        return chain

    def describe(self) -> dict[str, dict[str, Any]]:
        current = self.current()
        return {
            name: {
                **stage.record.facts,
                "stale": name not in current,
                "options": stage.record.options,
                **stage.record.run,
            }
            for name in STAGES
            if (stage := self.find(name))
        }

    def require(self, stage: str) -> Stage:
        require_study(self.root)
        chain = self.current()
        if stage in chain:
            return chain[stage]
        lacking = next(name for name in lineage(stage) if name not in chain)
        if lacking == "blend":
            lacking = "leaning"
        other = next(graph for graph in GRAPHS if graph != self.graph)
        if lacking == "build" and GraphStore(self.root, other).find("build"):
            raise StudyError(
                f"{self.root} has no {self.graph} graph. Add --graph {other} to use the one that "
                f"it has, or run `{self.command('build')}`."
            )
        stale = self.find(lacking) is not None
        by_run = lacking in lineage("cluster")[1:] or (stale and lacking == "leaning")
        raise StudyError(
            f"The {command_for(lacking) if lacking == 'tree' else lacking} stage of the "
            f"{self.graph} graph "
            + ("is stale: what it was made from has changed" if stale else "is missing")
            + f". Run `{self.command(lacking)}`"
            + (f", or `graphkit run {self.root}` for all that is left." if by_run else ".")
        )
