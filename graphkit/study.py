"""The public face of graphkit: a study, and its stages in order.

Methods import what they need when called, so that opening a study and `info` stay instant.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphkit.config import Config, read_config
from graphkit.errors import InputError
from graphkit.options import (
    GRAPHS,
    STAGE_OPTIONS,
    BuildOptions,
    ClusterOptions,
    ComputeOptions,
    EmbedOptions,
    PruneOptions,
    check_names,
)
from graphkit.store.records import STAGES, GraphStore, is_study, require_study

if TYPE_CHECKING:
    import pandas
    import scipy.sparse

    from graphkit.stages.pipeline import Pipeline
    from graphkit.views.labels import LabelTable

Info = dict[str, Any]
_COMPUTE = [entry.name for entry in fields(ComputeOptions)]


class Study:
    """A folder that holds up to two graphs, `follows` and `retweets`, and their stages.

    Each stage takes the options of its command, with underscores for dashes, and returns its
    entry of `info`. It does nothing if it is up to date, unless `force` is set. `threads`,
    `memory` and `scheduler` may be given here, or to one stage; `config` is a study.toml.
    """

    def __init__(self, path: str | Path, config: str | Path | None = None, **compute: Any):
        self.path = Path(path).expanduser()
        self._config = Config() if config is None else read_config(Path(config))
        self._compute = self._config.compute | _given(compute)
        ComputeOptions.of(self._compute)
        is_study(self.path)  # refuses a newer format

    def __repr__(self) -> str:
        return f"Study({str(self.path)!r})"

    @property
    def default_labels(self) -> Path:
        """Where `run` exports, unless told otherwise."""
        return self.path / "labels.parquet"

    def build(
        self, edges: Any, graph: str = "follows", force: bool = False, **options: Any
    ) -> Info:
        """Read edges from files, folders or globs, a pandas data frame, or a SciPy matrix."""
        chosen, edges = BuildOptions.of(self._options(graph, "build", options)), _edges(edges)
        with self._pipelines([graph], options, force, create=True) as (pipeline,):
            pipeline.build(edges, chosen)
        return self._stage_info(graph, "build")

    def prune(self, graph: str = "follows", force: bool = False, **options: Any) -> Info:
        """Remove light edges, and accounts with few neighbours."""
        chosen = PruneOptions.of(self._options(graph, "prune", options))
        with self._pipelines([graph], options, force) as (pipeline,):
            pipeline.prune(chosen)
        return self._stage_info(graph, "prune")

    def embed(self, graph: str = "follows", force: bool = False, **options: Any) -> Info:
        """Give each kept account a node2vec vector, and smooth it."""
        chosen = EmbedOptions.of(self._options(graph, "embed", options))
        with self._pipelines([graph], options, force) as (pipeline,):
            pipeline.embed(chosen)
        return self._stage_info(graph, "embed")

    def cluster(
        self, graph: str = "follows", only: bool = False, force: bool = False, **options: Any
    ) -> Info:
        """Find communities at each minimum size. Sizes already there stay, unless `only` is set."""
        given = self._options(graph, "cluster", options)
        with self._pipelines([graph], options, force) as (pipeline,):
            current = self._store(graph).current()
            if "tree" in current:  # another seed would change every label
                given.setdefault("seed", current["tree"].record.options["seed"])
            chosen, earlier = ClusterOptions.of(given), None if only else current.get("cluster")
            pipeline.cluster(chosen, earlier)
        return self._stage_info(graph, "cluster")

    def run(
        self,
        follows: Any = None,
        retweets: Any = None,
        out: str | Path | None = None,
        **options: Any,
    ) -> Path:
        """Run every stage that is not up to date, export the labels, and return their path.

        An option that is not given keeps the value that its stage last ran with.
        """
        from graphkit.views.export import check_suffix, holds

        out = self.default_labels if out is None else Path(out)
        check_suffix(out)
        known = [
            entry.name
            for kind in (*STAGE_OPTIONS.values(), ComputeOptions)
            for entry in fields(kind)
        ]
        check_names(options, known, "an option of run")
        given = self._config.edges | _given({"follows": follows, "retweets": retweets})
        edges = {graph: _edges(each) for graph, each in given.items()}
        graphs = [graph for graph in GRAPHS if graph in edges or self._store(graph).find("build")]
        if not graphs:
            raise InputError(f"{self.path} has no graph yet. Give --follows or --retweets.")
        plans = [self._plan(graph, edges.get(graph), options) for graph in graphs]
        with self._pipelines(graphs, options, create=True) as pipelines:
            for graph, pipeline, plan in zip(graphs, pipelines, plans, strict=True):
                pipeline.run(edges.get(graph), *plan)
        return out if holds(out, self._labels(None, False)) else self.export(out)

    def labels(self, graph: str | None = None, vectors: bool = False) -> "pandas.DataFrame":
        """One row for each kept account, with the columns of `export`."""
        import pandas
        import pyarrow as pa

        table = pa.concat_tables(self._labels(graph, vectors).batches())
        nullable = {pa.int32(): pandas.Int32Dtype(), pa.int64(): pandas.Int64Dtype()}
        return table.to_pandas(types_mapper=nullable.get)

    def export(self, out: str | Path, graph: str | None = None, vectors: bool = False) -> Path:
        """Write the labels as Parquet, CSV or TSV, by the suffix of `out`."""
        from graphkit.stages.inputs import check_before_export
        from graphkit.views.export import write_labels

        out = Path(out).expanduser()
        labels = self._labels(graph, vectors)
        for each in self._graphs():
            check_before_export(self._store(each).require("build"), out)
        write_labels(labels, out)
        return out

    def to_scipy(self, graph: str = "follows") -> "scipy.sparse.csr_array":
        """The pruned, directed graph. Rows and columns are in the order of `labels(graph)`."""
        from graphkit.views.interchange import adjacency

        return adjacency(self._store(graph).require("prune"))

    def to_graph_tool(self, graph: str = "follows") -> Any:
        """The pruned, directed graph, with the ids in the vertex property `account`."""
        from graphkit.views.interchange import graph_tool_graph
        from graphkit.views.labels import account_ids

        store = self._store(graph)
        return graph_tool_graph(store.require("prune"), account_ids(store.current()).to_pylist())

    def info(self) -> dict[str, dict[str, Info]]:
        """For each graph and stage: its counts, options, time, memory, and whether it is stale."""
        require_study(self.path)
        return {graph: self._store(graph).describe() for graph in self._graphs()}

    def verify(self) -> dict[tuple[str, str], list[str]]:
        """Read every chunk. Returns what is damaged, if anything, by graph and stage."""
        from graphkit.store.verification import find_damage

        require_study(self.path)
        damage = {
            (graph, stage): list(find_damage(self._store(graph), stage))
            for graph in GRAPHS
            for stage in STAGES
        }
        return {key: findings for key, findings in damage.items() if findings}

    def _store(self, graph: str) -> GraphStore:
        check_names([graph], GRAPHS, "a graph")
        return GraphStore(self.path, graph)

    def _graphs(self) -> list[str]:
        return [g for g in GRAPHS if any(self._store(g).find(stage) for stage in STAGES)]

    def _stage_info(self, graph: str, stage: str) -> Info:
        return self._store(graph).describe()[stage]

    def _labels(self, graph: str | None, vectors: bool) -> "LabelTable":
        from graphkit.views.labels import LabelTable

        graphs = [graph] if graph else self._graphs() or ["follows"]
        return LabelTable([self._store(each) for each in graphs], vectors)

    def _options(self, graph: str, stage: str, given: dict[str, Any]) -> dict[str, Any]:
        own = {name: value for name, value in _given(given).items() if name not in _COMPUTE}
        return self._config.options.get((graph, stage), {}) | own

    def _plan(self, graph: str, edges: Any, given: dict[str, Any]) -> list[Any]:
        """Each stage's options for a run: as last run, then as configured, then as given."""
        from graphkit.stages.inputs import same_files

        plan = []
        for stage, kind in STAGE_OPTIONS.items():
            names = {entry.name for entry in fields(kind)}
            earlier = self._store(graph).find(stage)
            if earlier and stage == "build" and not same_files(edges, earlier):
                earlier = None  # other files may have other columns
            recorded = earlier.record.options if earlier else {}
            own = self._options(graph, stage, {name: given.get(name) for name in names})
            plan.append(kind.of({name: recorded.get(name) for name in names} | own))
        return plan

    @contextmanager
    def _pipelines(
        self, graphs: list[str], given: dict[str, Any], force: bool = False, create: bool = False
    ) -> Iterator[list["Pipeline"]]:
        from graphkit.compute.connect import connect
        from graphkit.stages.pipeline import Pipeline
        from graphkit.store.records import WORK
        from graphkit.store.writing import create_study, sole_writer

        stores = [self._store(graph) for graph in graphs]
        compute = ComputeOptions.of(
            self._compute | _given({name: given.get(name) for name in _COMPUTE})
        )
        (create_study if create else require_study)(self.path)
        with ExitStack() as stack:
            for store in stores:
                stack.enter_context(sole_writer(store))
            connection = connect(compute, self._config.cluster, self.path.absolute() / WORK)
            workers = cache(lambda: stack.enter_context(connection))
            yield [Pipeline(store, workers, force) for store in stores]


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _edges(edges: Any) -> Any:
    from graphkit.stages.inputs import EdgeFiles

    if hasattr(edges, "iloc") or hasattr(edges, "tocoo"):
        return edges
    patterns = (
        list(edges) if isinstance(edges, Iterable) and not isinstance(edges, str) else [edges]
    )
    if not all(isinstance(each, str | os.PathLike) for each in patterns):
        raise InputError("Edges must be paths, a pandas data frame or a SciPy sparse matrix.")
    return EdgeFiles.find([os.fspath(each) for each in patterns])
