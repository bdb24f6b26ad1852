"""Listing a stage's chunks when it is written, and checking them later."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graphkit.store.arrays import Damaged, StoredArray
from graphkit.store.files import UNFINISHED, load_json
from graphkit.store.records import STAGES, GraphStore, lineage, write_group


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
    checksums = [array.checksum(chunk) for chunk in range(len(array.chunks))]
    return {"shape": list(array.shape), "checksums": checksums}


def find_damage(store: GraphStore, stage_name: str) -> Iterator[str]:
    """Read every chunk, and name each file that is not as the stage wrote it."""
    stage = store.find(stage_name)
    if stage is None:
        if any(store.find(later) for later in STAGES if stage_name in lineage(later)):
            yield f"{store.home(stage_name)} is missing"
        return
    for name, listed in stage.record.arrays.items():
        try:
            array = StoredArray(stage.path / name)
        except Damaged as damage:
            yield damage.finding
            continue
        if list(array.shape) != listed["shape"]:
            yield f"{array.path / 'zarr.json'} has another shape than was written"
            continue
        for chunk, (rows, checksum) in enumerate(
            zip(array.chunks, listed["checksums"], strict=False)
        ):
            try:
                array.read(rows)
                if array.checksum(chunk) != checksum:
                    yield f"{array.file(chunk)} is not the file that was written"
            except Damaged as damage:
                yield damage.finding
