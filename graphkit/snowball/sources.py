"""Finding a source by its name; a study as one; and checking what a user's own answers."""

import numbers
import sys
import traceback
from functools import reduce
from http.client import HTTPException
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from graphkit.errors import GraphkitError, InputError
from graphkit.graph.ids import place_of
from graphkit.options.analyses import CrawlOptions
from graphkit.snowball.bluesky import Bluesky
from graphkit.snowball.listing import FOLLOWEES, FOLLOWERS, Cursor, Listing, Lists
from graphkit.snowball.protocol import Gone, Private, RateLimited, Source, TryAgain
from graphkit.snowball.state import Origin
from graphkit.store.accounts import ids_of
from graphkit.store.arrays import read_array, read_csr
from graphkit.store.records import GraphStore, is_study

_EXPECTED = (RateLimited, TryAgain, OSError, HTTPException, Private, Gone, GraphkitError)


class StudySource:
    """A study's whole follow graph. Lists come shuffled, so that a cap favours no ids."""

    def __init__(self, study: Path):
        built = GraphStore(study, "follows").require("build")
        self.graph_fingerprint = built.record.output
        self._rows = {FOLLOWERS: read_csr(built / "in"), FOLLOWEES: read_csr(built / "out")}
        self._text = built.record.facts["ids"] == "text"
        self._ids = (
            ids_of(built, np.arange(built.record.facts["nodes"]))
            if self._text
            else read_array(built / "ids/integers")
        )

    def page(self, side: int, account: str, cursor: Cursor) -> Listing:
        row = self._row(account)
        indptr, indices, _ = self._rows[side]
        others = indices[indptr[row] : indptr[row + 1]]
        if len(others) > 1:
            others = np.random.default_rng(row).permutation(others)
        return Listing(list(map(str, self._ids.take(others).tolist())), None)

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


class UsersSource:
    def __init__(self, source: Source):
        self._lists = {FOLLOWERS: source.followers, FOLLOWEES: source.followees}

    def page(self, side: int, account: str, cursor: Cursor) -> Listing:
        try:
            page = self._lists[side](account, cursor)
            if not (isinstance(page, tuple) and len(page) == 2) or isinstance(page[0], int):
                raise InputError("A source must return Page(accounts, cursor).")
            if not isinstance(page[1], str | int | None):
                raise InputError("A page's cursor must be text, an integer or None.")
            return Listing(_as_ids(page[0]), None if page[1] == "" else page[1])
        except _EXPECTED:
            raise
        except Exception as error:
            where = traceback.extract_tb(error.__traceback__)[-1]
            raise InputError(
                f"On {account}, the source raised {error!r} at {where.filename}, line "
                f"{where.lineno}. Once it is mended, the same command resumes."
            ) from error


def _as_ids(accounts: Any) -> list[str]:
    if isinstance(accounts, str | bytes):
        raise InputError(f"A page's accounts are a list of ids, not {accounts[:40]!r}.")
    ids = list(accounts)
    for kind in set(map(type, ids)):
        if not issubclass(kind, str | numbers.Integral):
            raise InputError(f"An id must be text or an integer, and not {kind.__name__}.")
    texts = list(map(str.strip, map(str, ids)))
    if not all(texts):
        raise InputError("An id may not be blank.")
    return texts


def load_source(source: Any, options: CrawlOptions) -> tuple[Lists, Origin]:
    """From bluesky, a study or its folder, `module:object`, or the object. A class is called."""
    if isinstance(source, str) and source.lower() == "bluesky":
        return Bluesky(options.url), Origin(name="bluesky")
    if options.url or options.reposts:
        raise InputError("--url and --reposts are for the source bluesky.")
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
    name = name or f"{type(found).__module__}:{type(found).__qualname__}"
    return UsersSource(found), Origin(name=name)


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
