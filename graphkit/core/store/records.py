"""Where a study keeps its stages, and the record of each. Needs only JSON, so it is quick."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from graphkit.core.store.files import load_json, save_json
from graphkit.errors import StudyError

FORMAT = 3
WORK = ".work"

GRAPHS = ("follows", "retweets")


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

    @property
    def revision(self) -> int:
        """The revision of the method that made the stage."""
        return int(self.notes.get("revision", 1))


@dataclass(frozen=True)
class Stage:
    path: Path  # absolute, since workers may run in another folder
    record: Record

    def __truediv__(self, name: str) -> "Recorded":
        return Recorded(self, name)

    def was_replaced(self) -> bool:
        """Whether another run has taken its place since the record was read."""
        try:
            now = _read_record(self.path)
        except (OSError, ValueError, KeyError, TypeError):
            return not self.path.exists()
        return (now.output, now.run) != (self.record.output, self.record.run)


@dataclass(frozen=True)
class Recorded:
    """An array or a group of a finished stage. What is read from it is held to the record."""

    stage: Stage
    name: str

    def __truediv__(self, name: str) -> "Recorded":
        return Recorded(self.stage, f"{self.name}/{name}")

    @property
    def path(self) -> Path:
        return self.stage.path / self.name


def _read_record(path: Path) -> Record:
    return Record(**load_json(path / "zarr.json")["attributes"])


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
        """Return the folder in which a stage stands between the two renames that replace it."""
        return self.work / f"replaced-{stage}"

    def find(self, stage: str) -> Stage | None:
        """The stage as stored, current or not."""
        home = self.home(stage)
        # A writer may finish between the first two looks.
        for path in (home, self.replaced(stage), home):
            try:
                return Stage(path.absolute(), _read_record(path))
            except (FileNotFoundError, NotADirectoryError):
                continue
            except (ValueError, KeyError, TypeError):
                break
        if not path.exists():
            return None
        raise StudyError(
            f"The record {path / 'zarr.json'} is missing or damaged. Restore it, or remove {path} "
            "and make that stage again."
        )

    def require(self, stage: str) -> Stage:
        """A stage that cannot be stale, since it reads no other."""
        require_study(self.root)
        if found := self.find(stage):
            return found
        raise StudyError(f"{self.root} has no {self.graph} graph.")
