"""The stages of one graph: each is skipped if it is current, and refused if it cannot fit."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from graphkit.communities.sizes import default_sizes, sample_size
from graphkit.compute.machine import allotted_threads
from graphkit.compute.progress import log
from graphkit.compute.workers import Workers
from graphkit.embedding.pecan import require_pecanpy
from graphkit.errors import InputError
from graphkit.options import BuildOptions, ClusterOptions, EmbedOptions, PruneOptions, format_bytes
from graphkit.stages import needs
from graphkit.stages.build import build
from graphkit.stages.cluster import cluster
from graphkit.stages.embed import embed
from graphkit.stages.inputs import EdgeFiles
from graphkit.stages.job import Job, attempt, scratch_for
from graphkit.stages.needs import Needs, check_fit
from graphkit.stages.prune import prune
from graphkit.stages.tree import fit_tree
from graphkit.store.records import GraphStore, Stage, write_record
from graphkit.tables.edges import plan_partitions, save_in_memory

_CRAWL_EDGES_PER_KEPT_ACCOUNT = 60


class Pipeline:
    def __init__(self, store: GraphStore, workers: Callable[[], Workers], force: bool = False):
        """`workers` is called only when there is work, since it may submit batch jobs."""
        self._store, self._workers, self._force = store, workers, force

    def run(
        self, edges: Any, reading: BuildOptions, pruning: PruneOptions, embedding: EmbedOptions,
        clustering: ClusterOptions,
    ) -> None:  # fmt: skip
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
            self.build(edges, reading, then=embedding)
        self.prune(pruning)
        self.embed(embedding, then=clustering.sizes or [])
        self.cluster(clustering, self._store.find("cluster"))

    def build(self, edges: Any, options: BuildOptions, then: EmbedOptions | None = None) -> None:
        """`edges` are `EdgeFiles`, a data frame or a matrix. `then` is how a run goes on."""
        if isinstance(edges, EdgeFiles):
            return self._build(edges, {path: str(path) for path in edges.paths}, options, then)
        with tempfile.TemporaryDirectory(dir=self._store.work) as folder:
            path = Path(folder, "edges.parquet").absolute()
            save_in_memory(edges, options, path)
            options = replace(options, source=None, target=None, weight=None)
            return self._build(EdgeFiles([], [path]), {path: "The data"}, options, then)

    def _build(
        self, files: EdgeFiles, names: dict[Path, str], options: BuildOptions,
        then: EmbedOptions | None,
    ) -> None:  # fmt: skip
        counts, notes = self._store.graph == "retweets", files.notes
        built = self._store.find("build")
        if built and built.record.notes["listing"] == notes["listing"]:
            source = built.record.input
            if self._is_current("build", asdict(options), source):
                return
        partitions = plan_partitions(names, options, counts, needs.BLOCK_ROWS)
        source = files.contents(allotted_threads())
        if built and self._is_current("build", asdict(options), source):
            return write_record(built.path, replace(built.record, notes=built.record.notes | notes))

        rows = sum(each.rows for partition in partitions for each in partition)
        if then:
            self._forecast(rows, then)
        with self._attempt("build", asdict(options), source, needs.for_build(rows)) as job:
            build(job, partitions, options, add_repeats=counts)
            if files.listing != notes["listing"]:
                raise InputError("The edge files changed while they were read. Run again.")
            job.facts["files"] = len(files.paths)
            job.notes |= notes

    def prune(self, options: PruneOptions) -> None:
        built, options = self._store.require("build"), options.for_graph(self._store.graph)
        if not self._is_current("prune", asdict(options), built.record.output):
            need = needs.for_prune(built.record.facts)
            with self._attempt("prune", asdict(options), built.record.output, need) as job:
                prune(job, built, options)

    def embed(self, options: EmbedOptions, then: list[int] | None = None) -> None:
        """`then` are the sizes that a run goes on to cut, so that it is refused before it trains."""
        pruned = self._store.require("prune")
        facts, source = pruned.record.facts, pruned.record.output
        if self._is_current("embed", asdict(options), source):
            return
        if options.weighted and not facts["weighted"]:
            raise InputError("--weighted needs weights. Name their column with `build --weight`.")
        if options.walker == "pecanpy":
            require_pecanpy(facts["edges"] if options.directed else 2 * facts["undirected_edges"])
        if then is not None:
            sizes = then or default_sizes(facts["nodes"])
            for need in self._cluster_needs(facts, options, sizes):
                check_fit("cluster", need, self._workers(), self._store.root)
        with self._attempt(
            "embed", asdict(options), source, needs.for_embed(facts, options)
        ) as job:
            embed(job, pruned, options)

    def cluster(self, options: ClusterOptions, earlier: Stage | None) -> None:
        """The sizes that `earlier` was asked for are added to those asked for now."""
        asked = earlier.record.options if earlier else {"sizes": [], "default_sizes": False}
        with_defaults = not options.sizes or asked["default_sizes"]
        options = replace(options, sizes=[*(options.sizes or []), *asked["sizes"]])
        embedded, pruned = self._store.require("embed"), self._store.require("prune")
        facts, source = pruned.record.facts, embedded.record.output
        sizes = sorted({*(options.sizes or []), *(default_sizes(facts["nodes"]) * with_defaults)})
        for_tree, for_cuts = self._cluster_needs(
            facts, EmbedOptions.of(embedded.record.options), sizes
        )

        fit = {"sample": sample_size(facts["nodes"], sizes[0]), "seed": options.seed}
        if not self._is_current("tree", fit, source):
            if "cluster" in self._store.current():
                log.info("The tree is fitted again, so the labels of every size change.")
            with self._attempt("tree", fit, source, for_tree) as job:
                fit_tree(job, pruned, embedded, **fit)

        chain = self._store.current()
        cuts = asdict(options) | {"default_sizes": with_defaults}
        if not self._is_current("cluster", cuts, chain["tree"].record.output):
            with self._attempt("cluster", cuts, chain["tree"].record.output, for_cuts) as job:
                cluster(job, chain, sizes, None if self._force else chain.get("cluster"))

    @staticmethod
    def _cluster_needs(
        pruned: needs.Facts, embedded: EmbedOptions, sizes: list[int]
    ) -> list[Needs]:
        return [
            needs.for_tree(pruned, embedded.dim, sample_size(pruned["nodes"], min(sizes))),
            needs.for_cluster(pruned, embedded.weighted, len(sizes)),
        ]

    def _forecast(self, rows: int, options: EmbedOptions) -> None:
        """How many accounts pruning keeps is not known yet, so this informs and cannot refuse."""
        kept = max(1, rows // _CRAWL_EDGES_PER_KEPT_ACCOUNT)
        pruned = {"nodes": kept, "undirected_edges": rows, "weighted": options.weighted}
        need = needs.for_embed(pruned, options)
        log.info(
            f"About {rows:,} rows. If they prune as a snowball crawl does, the run needs about "
            f"{format_bytes(max(need.memory, needs.for_build(rows).memory))} of memory and "
            f"{format_bytes(need.disk + 24 * rows)} of disk."
        )

    def _is_current(self, stage: str, options: dict[str, Any], source: str) -> bool:
        found = None if self._force else self._store.find(stage)
        current = bool(found and (found.record.options, found.record.input) == (options, source))
        if current and stage != "tree":
            log.info(f"{self._store.graph}: {stage} is up to date.")
        return current

    @contextmanager
    def _attempt(
        self, stage: str, options: dict[str, Any], source: str, need: Needs
    ) -> Iterator[Job]:
        workers = self._workers()
        unfinished = scratch_for(self._store, stage, options, source).rglob("*")
        written = sum(path.stat().st_size for path in unfinished if path.is_file())
        check_fit(stage, need, workers, self._store.root, -written)
        log.info(
            f"{self._store.graph}: {stage}, on {workers.threads} "
            f"thread{'s' * (workers.threads > 1)}{' a worker' * workers.remote}; needs "
            f"{format_bytes(need.memory)} of memory and {format_bytes(need.disk)} of disk"
        )
        with attempt(self._store, stage, options, source, workers, need) as job:
            yield job
