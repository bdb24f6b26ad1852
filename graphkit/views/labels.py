"""The table of labels: one row for each kept account, over one graph or both."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphkit.arrays import UNASSIGNED, Array, offsets
from graphkit.compute.threads import spans
from graphkit.store.arrays import StoredArray, read_array, read_ids
from graphkit.store.records import STAGES, GraphStore, Stage

_BATCH_ROWS = 1 << 17


class LabelTable:
    """Holds every column but the vectors, which are read a batch at a time."""

    def __init__(self, stores: list[GraphStore], vectors: bool):
        self.chains = {store.graph: _usable_stages(store, vectors) for store in stores}
        self._vectors = vectors

    @property
    def provenance(self) -> dict[str, Any]:
        """How the labels were made. It names no file, since exports are passed around."""

        def describe(stage: Stage) -> dict[str, Any]:
            record = stage.record
            return {
                "options": record.options,
                "output": record.output,
                "versions": record.run["versions"],
            }

        return {
            graph: {name: describe(stage) for name, stage in chain.items()}
            for graph, chain in self.chains.items()
        }

    def batches(self) -> Iterator[pa.Table]:
        own = {graph: account_ids(chain) for graph, chain in self.chains.items()}
        accounts, *others = own.values()
        rows = [pa.array(np.arange(len(accounts), dtype=np.int32))]
        for ids in others:
            accounts = pa.concat_arrays([accounts, ids.filter(pc.invert(pc.is_in(ids, accounts)))])
            rows = [pc.index_in(accounts, each) for each in own.values()]
        columns = [_columns(chain) for chain in self.chains.values()]

        for span in spans(len(accounts), _BATCH_ROWS):
            batch = {"account": accounts[span].cast(pa.string())}
            for number, (graph, chain) in enumerate(self.chains.items()):
                prefix, wanted = f"{graph}_" if number else "", rows[number][span]
                batch |= {
                    prefix + name: each.take(wanted) for name, each in columns[number].items()
                }
                if self._vectors:
                    batch[f"{prefix}vector"] = _vectors(chain["embed"], wanted)
            yield pa.table(batch)


def _usable_stages(store: GraphStore, vectors: bool) -> dict[str, Stage]:
    """A stage that was never run only lacks its columns; a stale one is an error."""
    for stage in STAGES:
        if stage == "prune" or (stage == "embed" and vectors) or store.find(stage):
            store.require(stage)
    return store.current()


def account_ids(chain: dict[str, Stage]) -> pa.Array:
    built, kept = chain["build"], read_array(chain["prune"].path / "accounts")
    return read_ids(built.path / "ids", built.record.facts["ids"] == "text", kept).combine_chunks()


def _columns(chain: dict[str, Stage]) -> dict[str, pa.Array]:
    columns = {"degree": pa.array(read_array(chain["prune"].path / "degree").astype(np.int64))}
    if "cluster" in chain:
        for resolution in chain["cluster"].record.facts["resolutions"]:
            name = f"community_{resolution['size']}"
            labels = read_array(chain["cluster"].path / name)
            columns[name] = pa.array(labels, mask=labels == UNASSIGNED)
        for name, values in zip("xy", read_array(chain["tree"].path / "map").T, strict=True):
            columns[name] = pa.array(values, mask=np.isnan(values))
    return columns


def _vectors(embedded: Stage, rows: pa.Array) -> pa.Array:
    present: Array = np.array(rows.is_valid())
    wanted, order = np.unique(rows.drop_null(), return_inverse=True)
    vectors = StoredArray(embedded.path / "vectors").take(wanted)[order]
    trained = ~np.isnan(vectors[:, 0])
    present[present.copy()] = trained
    starts = pa.array(offsets(present * vectors.shape[1]), pa.int32())
    return pa.ListArray.from_arrays(starts, vectors[trained].ravel(), mask=pa.array(~present))
