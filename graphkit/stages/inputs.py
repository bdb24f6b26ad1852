"""What `build` was given: finding the files, and telling whether they have changed."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphkit.compute.machine import allotted_threads
from graphkit.compute.progress import log
from graphkit.compute.threads import in_threads
from graphkit.errors import InputError
from graphkit.store.records import Stage, fingerprint
from graphkit.tables.sources import content_hash, find_files, would_find


@dataclass(frozen=True)
class EdgeFiles:
    patterns: list[str]  # absolute, so that a later run finds them from any folder
    paths: list[Path]

    @classmethod
    def find(cls, patterns: list[str]) -> "EdgeFiles":
        paths, others = find_files(patterns)
        if others:
            names = ", ".join(path.name for path in others[:3])
            log.info(f"Passing over {len(others):,} files that are not tables, such as {names}.")
        return cls([str(Path(pattern).expanduser().absolute()) for pattern in patterns], paths)

    @classmethod
    def recorded(cls, built: Stage) -> "EdgeFiles | None":
        """Those of a build's files that are still here, or None if there are none."""
        patterns, paths = built.record.notes["patterns"], set()
        for pattern in patterns:
            with suppress(InputError):
                paths.update(find_files([pattern])[0])
        return cls(patterns, sorted(paths)) if paths else None

    @property
    def listing(self) -> str:
        """Changes whenever a file is touched, which spares reading those that were not."""
        stats = [(str(path), path.stat()) for path in self.paths]
        return fingerprint([(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats])

    def contents(self, threads: int) -> str:
        return fingerprint(sorted(in_threads(content_hash, self.paths, threads)))

    @property
    def notes(self) -> dict[str, Any]:
        return {"patterns": self.patterns, "listing": self.listing}


def check_before_export(built: Stage, out: Path) -> None:
    """Never write over an edge file, and say so if they are no longer what was built."""
    files = EdgeFiles.recorded(built)
    if files is None:
        return
    if out.resolve() in files.paths:
        raise InputError(f"{out} is one of the study's edge files. Export to another name.")
    if any(would_find(pattern, out.absolute()) for pattern in files.patterns):
        raise InputError(
            f"{out} would be taken for one of the study's edge files. Export elsewhere."
        )
    touched = files.listing != built.record.notes["listing"]
    if touched and files.contents(allotted_threads()) != built.record.input:
        log.warning(
            "The edge files have changed since they were read. These are the labels of the "
            "earlier graph; `graphkit run` reads the files again."
        )


def same_files(edges: Any, built: Stage) -> bool:
    """Whether a run's edges, where None stands for the last ones, are named as the build's were."""
    named = isinstance(edges, EdgeFiles) and edges.patterns == built.record.notes["patterns"]
    return edges is None or named
