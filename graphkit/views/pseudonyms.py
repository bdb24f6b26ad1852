"""Keyed hashes in place of ids."""

import hmac
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.compute as pc

from graphkit.arrays import Array
from graphkit.compute.threads import spans
from graphkit.errors import InputError
from graphkit.graph.ids import place_of

_SHORTEST_KEY = 16
_ROWS_SORTED_AT_ONCE = 1 << 19
_MAKE_ONE = "Make one with `openssl rand -hex 32 > FILE`, and keep it secret."


class Pseudonyms:
    """`p` and the first 32 hex digits of HMAC-SHA-256. The letter keeps it from being a number."""

    def __init__(self, key_file: str):
        path = Path(key_file).expanduser()
        if not path.exists():
            raise InputError(f"There is no key file {path}. {_MAKE_ONE}")
        self._key = path.read_bytes().strip()  # an editor's last line break changes nothing
        if len(self._key) < _SHORTEST_KEY:
            raise InputError(f"The key in {path} is under {_SHORTEST_KEY} bytes. {_MAKE_ONE}")

    def __call__(self, ids: pa.Array) -> pa.Array:
        keyed = hmac.new(self._key, digestmod="sha256")

        def hashed(account: bytes) -> str:
            own = keyed.copy()
            own.update(account)
            return "p" + own.hexdigest()[:32]

        pieces = [
            pa.array(map(hashed, ids[span].cast(pa.large_binary()).to_pylist()), pa.large_string())
            for span in spans(len(ids), 1 << 16)
        ]
        return pa.chunked_array(pieces, pa.large_string()).combine_chunks()

    def disguise(self, table: pa.Table) -> tuple[pa.Table, Array]:
        """With pseudonyms for accounts, and in their order, since that of the ids gives them away.

        Also the row that each had.
        """
        hidden = self(table["account"].combine_chunks()).cast(table["account"].type)
        order = pc.sort_indices(hidden)
        return table.set_column(0, "account", hidden).take(order), order.to_numpy()

    def disguise_all(
        self, tables: Iterable[pa.Table], rows: int, folder: Path | None
    ) -> Iterator[pa.Table]:
        """The rows wait in `folder`, dealt by their pseudonyms into files that fit in memory."""
        count = -(-rows // _ROWS_SORTED_AT_ONCE)
        bounds = [f"p{number * 2**32 // count:08x}" for number in range(1, count)]
        with TemporaryDirectory(prefix=".", dir=folder) as scratch:
            files = [str(Path(scratch, str(number))) for number in range(count)]
            _deal((self.disguise(table)[0] for table in tables), bounds, files)
            for file in files:
                with pa.ipc.open_stream(file) as stream:
                    table = stream.read_all()
                yield table.sort_by("account")


def _deal(tables: Iterator[pa.Table], bounds: list[str], files: list[str]) -> None:
    """Each table is sorted by account, and each file takes those up to the next bound."""
    first, packed = next(tables), pa.ipc.IpcWriteOptions(compression="lz4")
    with ExitStack() as stack:
        streams = [
            stack.enter_context(pa.ipc.new_stream(file, first.schema, options=packed))
            for file in files
        ]
        for table in chain([first], tables):
            cuts = [0, *(place_of(bound, table["account"]) for bound in bounds), len(table)]
            for stream, (start, stop) in zip(streams, pairwise(cuts), strict=True):
                stream.write_table(table[start:stop])
