"""Behind a `Study`: settling each stage's options, and holding the locks and workers of a run."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphkit.config import Config
from graphkit.errors import InputError
from graphkit.options.base import check_names
from graphkit.options.stages import GRAPHS, STAGE_OPTIONS, ComputeOptions
from graphkit.store.records import WORK, GraphStore, require_study

if TYPE_CHECKING:
    from graphkit.stages.pipeline import Pipeline

_COMPUTE = [entry.name for entry in fields(ComputeOptions)]


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def as_edges(edges: Any) -> Any:
    from graphkit.stages.inputs import EdgeFiles

    if hasattr(edges, "iloc") or hasattr(edges, "tocoo"):
        return edges
    many = isinstance(edges, Iterable) and not isinstance(edges, str)
    patterns = list(edges) if many else [edges]
    if not all(isinstance(each, str | os.PathLike) for each in patterns):
        raise InputError("Edges must be paths, a pandas data frame or a SciPy sparse matrix.")
    return EdgeFiles.find([os.fspath(each) for each in patterns])


class Runner:
    def __init__(self, path: Path, config: Config, compute: dict[str, Any]):
        self._path, self._config, self._compute = path, config, config.compute | _given(compute)
        ComputeOptions.of(self._compute)

    def store(self, graph: str) -> GraphStore:
        check_names([graph], GRAPHS, "a graph")
        return GraphStore(self._path, graph)

    def options(self, graph: str, stage: str, given: dict[str, Any]) -> dict[str, Any]:
        """As configured, and then as given."""
        own = {name: value for name, value in _given(given).items() if name not in _COMPUTE}
        return self._config.options.get((graph, stage), {}) | own

    def remembered(self, graph: str, stage: str, given: dict[str, Any]) -> Any:
        """As last run, then as configured, and then as given."""
        kind, earlier = STAGE_OPTIONS[stage], self.store(graph).find(stage)
        recorded = earlier.record.options if earlier else {}
        own = {entry.name: recorded.get(entry.name) for entry in fields(kind)}
        return kind.of(own | self.options(graph, stage, given))

    def run(self, edges: dict[str, Any], options: dict[str, Any]) -> None:
        known = [entry.name for kind in STAGE_OPTIONS.values() for entry in fields(kind)]
        check_names(options, known + _COMPUTE, "an option of run")
        found = {g: as_edges(each) for g, each in (self._config.edges | _given(edges)).items()}
        graphs = [graph for graph in GRAPHS if graph in found or self.store(graph).find("build")]
        if not graphs:
            raise InputError(f"{self._path} has no graph yet. Give --follows or --retweets.")
        plans = [  # anchors are for the retweets, if there are any
            self._plan(g, found.get(g), options if g == graphs[-1] else options | {"anchors": None})
            for g in graphs
        ]
        with self.pipelines(graphs, options, create=True) as pipelines:
            for graph, pipeline, plan in zip(graphs, pipelines, plans, strict=True):
                pipeline.run(found.get(graph), *plan)

    def _plan(self, graph: str, edges: Any, given: dict[str, Any]) -> list[Any]:
        from graphkit.stages.inputs import same_files

        plan, built = [], self.store(graph).find("build")
        for stage, kind in STAGE_OPTIONS.items():
            own = {entry.name: given.get(entry.name) for entry in fields(kind)}
            if built and stage == "build" and not same_files(edges, built):
                plan.append(kind.of(self.options(graph, stage, own)))  # they may have other columns
            else:
                plan.append(self.remembered(graph, stage, own))
        return plan

    @contextmanager
    def pipelines(
        self, graphs: list[str], given: dict[str, Any], force: bool = False, create: bool = False
    ) -> Iterator[list["Pipeline"]]:
        from graphkit.compute.connect import connect
        from graphkit.stages.pipeline import Pipeline
        from graphkit.store.writing import create_study, sole_writer

        stores = [self.store(graph) for graph in graphs]
        own = _given({name: given.get(name) for name in _COMPUTE})
        compute = ComputeOptions.of(self._compute | own)
        (create_study if create else require_study)(self._path)
        with ExitStack() as stack:
            for store in stores:
                stack.enter_context(sole_writer(store))
            connection = connect(compute, self._config.cluster, self._path.absolute() / WORK)
            workers = cache(lambda: stack.enter_context(connection))
            yield [Pipeline(store, workers, force) for store in stores]
