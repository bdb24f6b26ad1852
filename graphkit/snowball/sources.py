"""Finding a source by its name; and a study as one."""

import sys
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from graphkit.errors import InputError
from graphkit.graph.ids import place_of
from graphkit.snowball.protocol import Gone, Page, Source
from graphkit.snowball.state import Origin
from graphkit.store.accounts import ids_of
from graphkit.store.arrays import read_array, read_csr
from graphkit.store.records import GraphStore, is_study


class StudySource:
    """A study's whole follow graph. Lists come shuffled, so that a cap favours no ids."""

    def __init__(self, study: Path):
        built = GraphStore(study, "follows").require("build")
        self.graph_fingerprint = built.record.output
        self._rows = {side: read_csr(built / side) for side in ("in", "out")}
        self._text = built.record.facts["ids"] == "text"
        self._ids = (
            ids_of(built, np.arange(built.record.facts["nodes"]))
            if self._text
            else pa.array(read_array(built / "ids/integers"))
        )

    def followers(self, account: str, cursor: str | int | None) -> Page:
        return self._list("in", account)

    def followees(self, account: str, cursor: str | int | None) -> Page:
        return self._list("out", account)

    def _list(self, side: str, account: str) -> Page:
        if not self._text and not account.isdecimal():
            raise Gone
        row = place_of(account if self._text else int(account), self._ids)
        if row == len(self._ids) or str(self._ids[row].as_py()) != account:
            raise Gone
        indptr, indices, _ = self._rows[side]
        others = np.random.default_rng(row).permutation(indices[indptr[row] : indptr[row + 1]])
        return Page(self._ids.take(others).to_pylist())


def load_source(source: Any) -> tuple[Source, Origin]:
    """From a study or its folder, `module:object`, or the object itself. A class is called."""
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
    if not all(callable(getattr(found, name, None)) for name in ("followers", "followees")):
        raise InputError(
            "A source needs followers(account, cursor) and followees(account, cursor)."
        )
    return found, Origin(name=name or f"{type(found).__module__}:{type(found).__qualname__}")


def _imported(name: str) -> Any:
    module, _, attribute = name.partition(":")
    if not all(part.isidentifier() for part in [*module.split("."), *attribute.split(".")]):
        raise InputError(f"The source {name!r} is neither a study nor like module:object.")
    sys.path.insert(0, here := str(Path.cwd()))
    try:
        return reduce(getattr, attribute.split("."), import_module(module))
    except (ImportError, AttributeError) as error:
        raise InputError(f"The source {name!r} cannot be loaded: {error}") from error
    finally:
        sys.path.remove(here)
