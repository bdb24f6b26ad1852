"""One graph of a study, as the tables, figures and exports read it."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from graphkit.arrays import Array, Csr
from graphkit.errors import StudyError
from graphkit.leaning.scale import is_circular
from graphkit.stages.chain import Chain
from graphkit.stages.table import DEFAULT_LABELLING, STAGES, labellings, stage_of_method
from graphkit.store.accounts import find_accounts, ids_of, kept_places
from graphkit.store.arrays import StoredArray, read_array, read_csr
from graphkit.views.labelling import Labelling


class GraphView:
    """Accounts are numbered by their place among those kept."""

    def __init__(self, chain: Chain):
        self.chain, self.name = chain, chain.graph
        self.built, self.pruned = chain["build"], chain["prune"]

    def __len__(self) -> int:
        return int(self.facts("prune")["nodes"])

    def facts(self, stage: str) -> dict[str, Any]:
        return self.chain.facts(stage)

    def array(self, stage: str, name: str) -> Array:
        return read_array(self.chain[stage] / name)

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
        return read_csr(self.pruned / "both")

    @cached_property
    def followers(self) -> Array:
        """Or retweeters; before pruning."""
        return self._edges("in")

    @cached_property
    def followees(self) -> Array:
        """Or accounts retweeted; before pruning."""
        return self._edges("out")

    def _edges(self, direction: str) -> Array:
        starts = StoredArray(self.built / f"{direction}/indptr")
        numbers = self._numbers.astype(np.int64)
        return starts.take(numbers + 1) - starts.take(numbers)

    @property
    def has_map(self) -> bool:
        return "tree" in self.chain

    @cached_property
    def map(self) -> Array:
        """The x and y of each account. The default method draws it, for every labelling."""
        if "tree" not in self.chain.stored:
            run = self.chain.command(
                DEFAULT_LABELLING, "--method", labellings()[DEFAULT_LABELLING].name
            )
            raise StudyError(
                f"The {self.name} graph has no map, which is drawn from its vectors. Run "
                f"`{self.chain.command('embed')}`, and then `{run}`."
            )
        return self.array("tree", "map")

    @property
    def leaning_is_circular(self) -> bool:
        return is_circular(len(self.facts("leaning")["anchors"]))

    @cached_property
    def labellings(self) -> list[Labelling]:
        """Those that are current, the default first."""
        return [Labelling(self.chain, stage) for stage in labellings() if stage in self.chain]

    def labelling(self, method: str | None = None) -> Labelling:
        """By default the first that the graph has. A stale one is refused, or else left out."""
        if method is not None:
            return Labelling(self.chain, stage_of_method(method))
        for stage in labellings():
            if stage in (self.chain.current if STAGES[stage].on_request else self.chain.stored):
                return Labelling(self.chain, stage)
        return Labelling(self.chain, DEFAULT_LABELLING)
