"""Finding a source by its name, and a study as a source."""

import sys
from contextlib import ExitStack, closing
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from graphkit.core.arrays import Csr
from graphkit.core.graph.ids import place_of
from graphkit.core.store.accounts import ids_of
from graphkit.core.store.arrays import read_array, read_csr
from graphkit.core.store.records import GraphStore, is_study
from graphkit.errors import InputError
from graphkit.snowball.bluesky import Bluesky
from graphkit.snowball.options import CrawlOptions
from graphkit.snowball.protocol import Cursor, Gone, Page, Source
from graphkit.snowball.state import Origin
from graphkit.spelling import mention


class StudySource:
    """A study's whole follow graph. Lists come shuffled, so that a cap favours no ids."""

    def __init__(self, study: Path):
        built = GraphStore(study, "follows").require("build")
        self.graph_fingerprint = built.record.output
        self._inward, self._outward = read_csr(built / "in"), read_csr(built / "out")
        self._text = built.record.facts["ids"] == "text"
        self._ids = (
            ids_of(built, np.arange(built.record.facts["nodes"]))
            if self._text
            else read_array(built / "ids/integers")
        )

    def followers(self, account: str, cursor: Cursor) -> Page:
        return self._neighbours(self._inward, self._row(account))

    def followees(self, account: str, cursor: Cursor) -> Page:
        return self._neighbours(self._outward, self._row(account))

    def _neighbours(self, edges: Csr, row: int) -> Page:
        others = edges.indices[edges.indptr[row] : edges.indptr[row + 1]]
        if len(others) > 1:
            others = np.random.default_rng(row).permutation(others)
        return Page(self._ids.take(others).tolist())

    def _row(self, account: str) -> int:
        if self._text:
            row = place_of(account, self._ids)
        elif account.isdecimal() and int(account) < 2**64:
            row = int(self._ids.searchsorted(np.uint64(int(account))))
        else:
            raise Gone
        if row == len(self._ids) or str(self._ids[row]) != account:
            raise Gone
        return row


def load_source(source: Any, options: CrawlOptions, stack: ExitStack) -> tuple[Source, Origin]:
    """Open a source: bluesky, a study or its folder, `module:object`, or an object or class."""
    if isinstance(source, str) and source.lower() == "bluesky":
        return stack.enter_context(closing(Bluesky(options.url))), Origin(name="bluesky")
    if options.url:
        raise InputError(f"{mention('url')} is for the source bluesky.")
    if hasattr(source, "to_scipy"):
        source = source.path
    name = None
    if isinstance(source, str | Path):
        if is_study(Path(source).expanduser()):
            study = StudySource(Path(source).expanduser())
            return study, Origin(graph=study.graph_fingerprint)
        name = str(source)
        source = _imported(name)
    found = source() if isinstance(source, type) else source
    return found, Origin(name=name or f"{type(found).__module__}:{type(found).__qualname__}")


def _imported(name: str) -> Any:
    module, _, attribute = name.partition(":")
    if not all(part.isidentifier() for part in [*module.split("."), *attribute.split(".")]):
        raise InputError(f"The source {name!r} is not bluesky, a study, or like module:object.")
    sys.path.insert(0, here := str(Path.cwd()))
    try:
        return reduce(getattr, attribute.split("."), import_module(module))
    except (ImportError, AttributeError) as error:
        raise InputError(f"The source {name!r} cannot be loaded: {error}") from error
    finally:
        sys.path.remove(here)
