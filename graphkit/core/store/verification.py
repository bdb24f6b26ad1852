"""Listing a stage's chunks when it is written, and checking them later."""

from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

from graphkit.core.store.arrays import Damaged, StoredArray, fault, stored_checksum
from graphkit.core.store.files import UNFINISHED, load_json
from graphkit.core.store.records import Stage, write_group
from graphkit.errors import StudyError


def seal(draft: Path) -> dict[str, Any]:
    """Make a finished draft a clean zarr hierarchy, and return what its record lists."""
    for leftover in draft.rglob(f"*{UNFINISHED}"):
        leftover.unlink(missing_ok=True)
    arrays = {}
    for folder in sorted(path for path in draft.rglob("*") if path.is_dir()):
        metadata = folder / "zarr.json"
        if metadata.exists() and load_json(metadata)["node_type"] == "array":
            arrays[folder.relative_to(draft).as_posix()] = _listing(StoredArray(folder))
        else:
            write_group(folder, {})
    return arrays


def _listing(array: StoredArray) -> dict[str, Any]:
    checksums = [stored_checksum(array.file(chunk)) for chunk in range(len(array.chunks))]
    return {"shape": list(array.shape), "checksums": checksums}


def is_group(path: Path) -> bool:
    try:
        return bool(load_json(path / "zarr.json")["node_type"] == "group")
    except (OSError, ValueError, KeyError, TypeError):
        return False


def find_damage(stage: Stage) -> Iterator[str]:
    """Read every chunk, and name each file that is not as the stage wrote it."""
    groups = {group for name in stage.record.arrays for group in PurePath(name).parents[:-1]}
    for group in (stage / each.as_posix() for each in sorted(groups)):
        if not is_group(group.path):
            yield _finding(fault(group, group.path / "zarr.json", "is missing or unreadable"))
    for name in stage.record.arrays:
        try:
            array = StoredArray(stage / name)
        except Damaged as damage:
            yield damage.finding
            continue
        for rows in array.chunks:
            try:
                array.read(rows)
            except Damaged as damage:
                yield damage.finding


def _finding(error: StudyError) -> str:
    if not isinstance(error, Damaged):
        raise error
    return error.finding
