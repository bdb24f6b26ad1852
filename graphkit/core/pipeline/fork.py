"""`fork`: a second study that shares the first one's chunks.

No chunk is ever written again once its stage is finished: a stage is replaced whole.
"""

import os
import shutil
from dataclasses import replace
from pathlib import Path

from graphkit.core.pipeline.chain import Chain
from graphkit.core.pipeline.crawled_accounts import copy_crawled_accounts
from graphkit.core.pipeline.inputs import EdgeFiles
from graphkit.core.store.arrays import StoredArray, fault, stored_checksum
from graphkit.core.store.outputs import drafting
from graphkit.core.store.records import GraphStore, Record, Stage, write_group, write_record
from graphkit.core.store.writing import create_study, reporting_full_disk
from graphkit.errors import InputError


def fork(chains: list[Chain], new: Path) -> None:
    """The new study appears whole or not at all."""
    if new.exists() and (new.is_file() or any(new.iterdir())):
        raise InputError(f"{new} is already there. Give the fork a new folder.")
    new = new.resolve()
    with reporting_full_disk(new), drafting(new) as folder:
        draft = folder / "study"
        create_study(draft)
        for chain in chains:
            write_group(draft / chain.graph, {})
            for name, stage in chain.stored.items():
                home = GraphStore(draft, chain.graph).home(name)
                _share(stage, home)
                write_record(
                    home, _record_of_build(chain, new) if name == "build" else stage.record
                )
            copy_crawled_accounts(chain, draft, new)
        draft.replace(new)


def _share(stage: Stage, home: Path) -> None:
    """Chunks are linked. The small files, which someone might edit, are the fork's own."""
    for name, listed in stage.record.arrays.items():
        for group in Path(name).parents[:-1]:
            write_group(home / group, {})
        array, place = StoredArray(stage / name), home / name
        place.mkdir(parents=True)
        file = array.path / "zarr.json"
        try:
            shutil.copyfile(file, place / file.name)
            for chunk, checksum in enumerate(listed["checksums"]):
                file = array.file(chunk)
                _link_or_copy(file, place / file.name)
                if stored_checksum(place / file.name) != checksum:
                    raise fault(stage / name, file, "is not the file that was written")
        except FileNotFoundError as error:
            raise fault(stage / name, file, "is missing") from error


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # another file system, or one without links
        shutil.copyfile(source, target)


def _record_of_build(chain: Chain, new: Path) -> Record:
    """The fork reads the same edge files, wherever it stands."""
    record, files = chain["build"].record, EdgeFiles.of_build(chain)
    return replace(record, notes=record.notes | files.whereabouts(new)) if files else record
