"""One graph of a study, as the tables, figures and exports read it."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from graphkit.arrays import Array, Csr, Labels
from graphkit.communities.tree import Tree
from graphkit.errors import InputError, StudyError
from graphkit.store.accounts import find_accounts, ids_of, kept_places
from graphkit.store.arrays import StoredArray, read_array, read_csr
from graphkit.store.records import GraphStore


class GraphView:
    """Accounts are numbered by their place among those kept."""

    def __init__(self, store: GraphStore):
        self.store, self.name = store, store.graph
        self.built, self.pruned = store.require("build"), store.require("prune")
        self.current = store.current()

    def __len__(self) -> int:
        return int(self.pruned.record.facts["nodes"])

    def facts(self, stage: str) -> dict[str, Any]:
        return (self.current.get(stage) or self.store.require(stage)).record.facts

    def array(self, stage: str, name: str) -> Array:
        return read_array((self.current.get(stage) or self.store.require(stage)).path / name)

    @cached_property
    def _numbers(self) -> Array:
        return self.array("prune", "accounts")

    def ids(self, places: Any = slice(None)) -> pa.Array:
        return ids_of(self.built, self._numbers[places])

    def find(self, ids: pa.Array) -> Array:
        """Negative for those that are unknown or pruned."""
        return kept_places(self.pruned, find_accounts(self.built, ids))

    @cached_property
    def graph(self) -> Csr:
        return read_csr(self.pruned.path / "both")

    @cached_property
    def followers(self) -> Array:
        """Or retweeters; before pruning."""
        starts, numbers = StoredArray(self.built.path / "in/indptr"), self._numbers.astype(np.int64)
        return starts.take(numbers + 1) - starts.take(numbers)

    @cached_property
    def tree(self) -> Tree:
        return Tree(*(self.array("tree", name) for name in Tree._fields))

    @property
    def sizes(self) -> list[int]:
        return [row["size"] for row in self.facts("cluster")["resolutions"]]

    @property
    def filled_sizes(self) -> list[int]:
        """Those with communities."""
        sizes = [row["size"] for row in self.facts("cluster")["resolutions"] if row["communities"]]
        if not sizes:
            raise StudyError(
                f"The {self.name} graph has no communities. Try `graphkit cluster --sizes` with "
                "smaller sizes."
            )
        return sizes

    def size(self, chosen: int | None) -> int:
        """By default, the size that has been cut nearest to the best suggestion."""
        if chosen is None:
            best = (self.facts("tree")["suggested"] or self.filled_sizes)[0]
            return min(self.filled_sizes, key=lambda size: abs(np.log(size / best)))
        if chosen not in self.sizes:
            raise InputError(
                f"There is no resolution {chosen!r}, only {', '.join(map(str, self.sizes))}. Add "
                f"it with `{self.store.command('cluster', '--sizes', str(chosen))}`."
            )
        return int(chosen)

    def labels(self, size: int) -> Labels:
        return self.array("cluster", f"community_{self.size(size)}")

    def label_columns(self) -> dict[str, str]:
        """The stage of each array of labels."""
        return {
            name: stage
            for stage in ("cluster", "sbm")
            if stage in self.current
            for name in sorted(
                self.current[stage].record.arrays, key=lambda name: int(name.split("_")[1])
            )
        }
