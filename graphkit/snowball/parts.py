"""A crawl's files of follows. Its state holds every edge, so each file can be written again."""

from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from graphkit.compute.progress import log
from graphkit.snowball.state import State
from graphkit.store.files import atomically
from graphkit.tables.sources import content_hash
from graphkit.tables.writing import write_parquet


class Part(NamedTuple):
    """The edges of the accounts whose numbers are above `after`, up to `last`."""

    after: int
    last: int
    edges: int
    content: str  # the file's hash


class Parts:
    def __init__(self, folder: Path, state: State):
        self.folder, self._state = folder, state
        self._parts = [Part(*each) for each in state.note("parts", [])]

    @property
    def edges(self) -> int:
        return sum(part.edges for part in self._parts)

    def restore(self) -> None:
        """Write again each file that is missing or changed, and remove those without a record."""
        for number, part in enumerate(self._parts):
            path = self._path(number)
            if not path.exists() or content_hash(path) != part.content:
                log.info(f"{path} is missing or damaged, and is written again.")
                self._parts[number] = self._write(number, part.after, part.last)
                self._state.keep("parts", self._parts)
        recorded = {self._path(number) for number in range(len(self._parts))}
        for path in set(self.folder.glob(f"part-{'[0-9]' * 5}.parquet")) - recorded:
            path.unlink()  # its edges go into the next files

    def extend(self, most_rows: int) -> None:
        """Write the edges of the visited accounts that no file holds yet."""
        after = self._parts[-1].last if self._parts else 0
        for last in self._state.ends_of_runs(after, most_rows):
            part = self._write(len(self._parts), after, last)
            if part.edges:
                self._parts.append(part)
                self._state.keep("parts", self._parts)
            after = last

    def _path(self, number: int) -> Path:
        return self.folder / f"part-{number:05d}.parquet"

    def _write(self, number: int, after: int, last: int) -> Part:
        rows = list(self._state.edges(after, last))
        if not rows:
            return Part(after, last, 0, "")
        path = self._path(number)
        path.parent.mkdir(exist_ok=True)
        with atomically(path) as draft:
            table = pa.table(list(map(list, zip(*rows, strict=True))), ["source", "target"])
            write_parquet([table], draft, {})
        return Part(after, last, len(rows), content_hash(path))
