"""The stages of one graph: each is skipped if it is current, and refused if it cannot fit."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from graphkit.communities.blocks import MOST_EDGES
from graphkit.communities.sizes import default_sizes, sample_size
from graphkit.compute.machine import allotted_threads
from graphkit.compute.progress import log
from graphkit.compute.workers import Workers
from graphkit.embedding.pecan import require_pecanpy
from graphkit.errors import InputError
from graphkit.options.base import format_bytes
from graphkit.options.stages import (
    BuildOptions,
    ClusterOptions,
    EmbedOptions,
    LeaningOptions,
    PruneOptions,
    StabilityOptions,
)
from graphkit.stages import needs
from graphkit.stages.build import build
from graphkit.stages.cluster import cluster
from graphkit.stages.embed import embed
from graphkit.stages.forecast import forecast
from graphkit.stages.inputs import EdgeFiles
from graphkit.stages.job import Job, Order, attempt
from graphkit.stages.leaning import STEPS, blend, find_anchors, place_accounts
from graphkit.stages.needs import Needs, check_fit
from graphkit.stages.prune import prune
from graphkit.stages.second_opinions import fit_blocks, measure_stability
from graphkit.stages.tree import fit_tree
from graphkit.store.records import GraphStore, Stage, command_for, write_record
from graphkit.tables.edges import plan_partitions, save_in_memory

Later = tuple[PruneOptions, EmbedOptions]  # how a run goes on after `build`


class Pipeline:
    def __init__(self, store: GraphStore, workers: Callable[[], Workers], force: bool = False):
        """`workers` is called only when there is work, since it may submit batch jobs."""
        self._store, self._workers, self._force = store, workers, force

    def run(
        self,
        edges: Any,
        reading: BuildOptions,
        pruning: PruneOptions,
        embedding: EmbedOptions,
        clustering: ClusterOptions,
        leaning: LeaningOptions,
    ) -> None:
        """Without `edges`, the files of the last build are read again if they have changed."""
        if edges is None:
            built = self._store.require("build")
            edges = EdgeFiles.recorded(built)
            if edges and len(edges.paths) < built.record.facts["files"]:
                raise InputError(
                    f"Only {len(edges.paths):,} of the {built.record.facts['files']:,} edge files "
                    f"are still there. To build from those, name them with --{self._store.graph}."
                )
            if edges is None and asdict(reading) != built.record.options:
                raise InputError(f"To read the edges anew, name them with --{self._store.graph}.")
        if edges is not None:
            self.build(edges, reading, then=(pruning.for_graph(self._store.graph), embedding))
        self.prune(pruning)
        if leaning.anchors:  # so that a slip in a name is not found only after training
            find_anchors(self._store.current(), leaning)
        self.embed(embedding, then=clustering.sizes or [])
        self.cluster(replace(clustering, method="hdbscan"), self._store.find("cluster"))
        if clustering.method == "sbm":
            self.blocks(clustering.seed)
        if leaning.anchors:
            self.leaning(leaning)

    def build(self, edges: Any, options: BuildOptions, then: Later | None = None) -> None:
        """`edges` are `EdgeFiles`, a data frame or a matrix."""
        if isinstance(edges, EdgeFiles):
            return self._build(edges, {path: str(path) for path in edges.paths}, options, then)
        with tempfile.TemporaryDirectory(dir=self._store.work) as folder:
            path = Path(folder, "edges.parquet").absolute()
            save_in_memory(edges, options, path)
            options = replace(options, source=None, target=None, weight=None)
            return self._build(EdgeFiles([], [path]), {path: "The data"}, options, then)

    def _build(
        self,
        files: EdgeFiles,
        names: dict[Path, str],
        options: BuildOptions,
        then: Later | None,
    ) -> None:
        counts, notes = self._store.graph == "retweets", files.notes
        built = self._store.find("build")
        untouched = built and built.record.notes["listing"] == notes["listing"]
        source = built.record.input if built and untouched else files.contents(allotted_threads())
        order = Order(self._store, "build", asdict(options), source, plan=notes["listing"])
        if built and self._is_current(order):
            if not untouched:
                write_record(built.path, replace(built.record, notes=built.record.notes | notes))
            return

        partitions = plan_partitions(names, options, counts, needs.BLOCK_ROWS)
        sources = [each for partition in partitions for each in partition]
        if then and not order.scratch.exists():
            forecast(sources, options, *then, self._workers(), self._store.root)
        with self._attempt(order, needs.for_build(sum(each.rows for each in sources))) as job:
            build(job, partitions, options, add_repeats=counts)
            if files.listing != notes["listing"]:
                raise InputError("The edge files changed while they were read. Run again.")
            job.facts |= {"files": len(files.paths), "columns": sources[0].columns}
            job.notes |= notes

    def prune(self, options: PruneOptions) -> None:
        built, options = self._store.require("build"), options.for_graph(self._store.graph)
        order = Order(self._store, "prune", asdict(options), built.record.output)
        if not self._is_current(order):
            with self._attempt(order, needs.for_prune(built.record.facts)) as job:
                prune(job, built, options)

    def embed(self, options: EmbedOptions, then: list[int] | None = None) -> None:
        """`then` are the sizes that a run goes on to cut, so that it is refused in time."""
        pruned = self._store.require("prune")
        facts = pruned.record.facts
        order = Order(self._store, "embed", asdict(options), pruned.record.output)
        if self._is_current(order):
            return
        if options.weighted and not facts["weighted"]:
            raise InputError("--weighted needs weights. Name their column with `build --weight`.")
        if options.walker == "pecanpy":
            require_pecanpy(facts["edges"] if options.directed else 2 * facts["undirected_edges"])
        if then is not None:
            sizes = then or default_sizes(facts["nodes"])
            for need in self._cluster_needs(facts, options, sizes):
                check_fit("cluster", need, self._workers(), self._store.root)
        with self._attempt(order, needs.for_embed(facts, options)) as job:
            embed(job, pruned, options)

    def cluster(self, options: ClusterOptions, earlier: Stage | None) -> None:
        """The sizes that `earlier` was asked for are added to those asked for now."""
        asked: dict[str, Any] = earlier.record.options if earlier else {}
        with_defaults = not options.sizes or asked.get("default_sizes", False)
        options = replace(options, sizes=[*(options.sizes or []), *asked.get("sizes", [])])
        embedded, pruned = self._store.require("embed"), self._store.require("prune")
        facts, source = pruned.record.facts, embedded.record.output
        sizes = sorted({*(options.sizes or []), *(default_sizes(facts["nodes"]) * with_defaults)})
        for_tree, for_cuts = self._cluster_needs(
            facts, EmbedOptions.of(embedded.record.options), sizes
        )

        fit = {"sample": sample_size(facts["nodes"], sizes[0]), "seed": options.seed}
        order = Order(self._store, "tree", fit, source)
        if not self._is_current(order):
            if "cluster" in self._store.current():
                log.info("The tree is fitted again, so the labels of every size change.")
            with self._attempt(order, for_tree) as job:
                fit_tree(job, pruned, embedded, **fit)

        chain = self._store.current()
        reused = None if self._force else chain.get("cluster")
        cuts = asdict(options) | {"default_sizes": with_defaults}
        plan = reused and reused.record.output
        order = Order(self._store, "cluster", cuts, chain["tree"].record.output, plan)
        if not self._is_current(order):
            with self._attempt(order, for_cuts) as job:
                cluster(job, chain, sizes, reused)

    def blocks(self, seed: int) -> None:
        pruned = self._store.require("prune")
        order = Order(self._store, "sbm", {"seed": seed}, pruned.record.output)
        if (edges := pruned.record.facts["undirected_edges"]) > MOST_EDGES:
            raise InputError(
                f"The block model is fitted for up to {MOST_EDGES:,} edges, and this graph has "
                f"{edges:,}. Prune it further, or export one community's subgraph and study that."
            )
        if not self._is_current(order):
            with self._attempt(order, needs.for_blocks(edges)) as job:
                fit_blocks(job, pruned, seed)

    def stability(self, options: StabilityOptions) -> None:
        clustered, chain = self._store.require("cluster"), self._store.current()
        order = Order(self._store, "stability", asdict(options), clustered.record.output)
        if not self._is_current(order):
            facts, embedding = (
                chain["prune"].record.facts,
                EmbedOptions.of(chain["embed"].record.options),
            )
            sizes = [row["size"] for row in clustered.record.facts["resolutions"]]
            stages = [
                needs.for_embed(facts, embedding),
                *self._cluster_needs(facts, embedding, sizes),
            ]
            with self._attempt(order, needs.for_whole_runs(stages)) as job:
                job.at_once = 1  # a run takes all of a worker's threads
                measure_stability(job, chain, options.runs, self._workers().memory, Pipeline)

    def leaning(self, options: LeaningOptions) -> None:
        embedded, chain = self._store.require("embed"), self._store.current()
        if not options.anchors:
            raise InputError("Name the anchors, from the left: --anchor NAME=ACCOUNT --anchor ...")
        accounts = find_anchors(chain, options)
        need = needs.for_leaning(chain["prune"].record.facts, embedded.record.facts["dim"])
        order = Order(self._store, "blend", {"steps": STEPS}, embedded.record.output)
        if not self._is_current(order):
            with self._attempt(order, need) as job:
                blend(job, chain["prune"], embedded)
        blended = self._store.require("blend")
        order = Order(self._store, "leaning", asdict(options), blended.record.output)
        if not self._is_current(order):
            with self._attempt(order, replace(need, shared=0)) as job:
                place_accounts(job, blended, accounts, options)

    @staticmethod
    def _cluster_needs(
        pruned: needs.Facts, embedded: EmbedOptions, sizes: list[int]
    ) -> list[Needs]:
        return [
            needs.for_tree(pruned, embedded.dim, sample_size(pruned["nodes"], min(sizes))),
            needs.for_cluster(pruned, embedded.weighted, len(sizes)),
        ]

    def _is_current(self, order: Order) -> bool:
        found = None if self._force else self._store.find(order.stage)
        made_from = found and (found.record.options, found.record.input)
        current = made_from == (order.options, order.source)
        if current and order.stage == command_for(order.stage):
            log.info(f"{self._store.graph}: {order.stage} is up to date.")
        return current

    @contextmanager
    def _attempt(self, order: Order, need: Needs) -> Iterator[Job]:
        workers, stage, unfinished = self._workers(), order.stage, order.scratch.rglob("*")
        written = sum(path.stat().st_size for path in unfinished if path.is_file())
        check_fit(stage, need, workers, self._store.root, -written)
        log.info(
            f"{self._store.graph}: {stage}, on {workers.threads} "
            f"thread{'s' * (workers.threads > 1)}{' a worker' * workers.remote}; needs "
            f"{format_bytes(need.memory)} of memory and {format_bytes(need.disk)} of disk"
        )
        with attempt(order, workers, need) as job:
            yield job
