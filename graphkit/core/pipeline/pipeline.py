"""Making the stages of one graph: each is skipped if up to date, and refused if it cannot fit."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from graphkit.compute.machine import allotted_threads
from graphkit.compute.progress import log
from graphkit.compute.workers import Workers
from graphkit.errors import InputError, StudyError
from graphkit.options.base import Options, format_bytes
from graphkit.options.stages import BuildOptions
from graphkit.simulate.mark import any_is_simulated
from graphkit.stages import needs
from graphkit.stages.chain import Chain
from graphkit.stages.crawls import keep_crawled_accounts, require_private_list
from graphkit.stages.forecast import forecast
from graphkit.stages.inputs import EdgeFiles
from graphkit.stages.job import Job, WorkOrder, attempt
from graphkit.stages.needs import Needs, check_fit
from graphkit.stages.table import STAGES, StageKind, lineage
from graphkit.store.records import GraphStore, write_record
from graphkit.tables.edges import bytes_held_whole, plan_partitions, save_in_memory
from graphkit.wording import counted


class Pipeline:
    """`planned` has the options of each stage that is wanted.

    `workers` is called only when there is work, since it may submit batch jobs.
    """

    def __init__(
        self,
        store: GraphStore,
        planned: Mapping[str, Options],
        workers: Callable[[], Workers],
        force: bool = False,
    ):
        self._store, self._planned, self._workers, self._force = store, planned, workers, force

    def make(self, name: str, edges: Any = None) -> None:
        """Bring a stage up to date. `edges`, for `build`, are `EdgeFiles`, a frame or a matrix."""
        kind, chain = STAGES[name], self._chain()
        if kind.reads is None:
            self._build(chain, edges)
        elif self._stands(name, chain):
            self._say_up_to_date(name)
        else:
            self._refuse_early(kind, chain)
            first_half = STAGES[kind.reads]
            if first_half.serves == name and not self._can_build_on(first_half.name, chain):
                if name in chain:
                    log.info(f"The {first_half.name} is made again, so all of {name} may change.")
                self._run(first_half)
            self._run(kind)

    def _chain(self) -> Chain:
        return Chain(self._store, self._planned)

    def _stands(self, name: str, chain: Chain) -> bool:
        return chain.is_up_to_date(name) and not self._force

    def _can_build_on(self, name: str, chain: Chain) -> bool:
        return self._stands(name, chain) and not chain.by_earlier_method(name)

    def _refuse_early(self, kind: StageKind, chain: Chain) -> None:
        """So that a slip in an anchor's name, or a lack of memory, is not found after training."""
        *_, before, _ = (name for name in lineage(kind.name) if not STAGES[name].serves)
        chain.require(before)
        wanted = [kind.name]
        if kind.name != "prune":  # whose counts tell what the others need
            wanted += [name for name in self._planned if kind.name in lineage(name)[:-1]]
        extending = kind.extends and kind.name in chain and not self._force
        if extending and chain.by_earlier_method(kind.name):
            raise StudyError(
                f"An earlier method made the {kind.name} stage of the {chain.graph} graph, so it "
                f"cannot be added to. `{chain.command(kind.name, '--force')}` makes it anew."
            )
        for each in STAGES.values():
            stage = each.serves or each.name
            if stage in wanted and each.check:
                each.check(chain, chain.options(each.name))
            if stage in wanted[1:]:
                need = each.needs(chain, chain.options(each.name))
                check_fit(stage, need, self._workers(), self._store.root)

    def _run(self, kind: StageKind) -> None:
        chain = self._chain()
        if self._force or not kind.extends or chain.by_earlier_method(kind.name):
            chain.current.pop(kind.name, None)
        earlier = chain.current.get(kind.name)
        options = chain.options(kind.name)
        order = WorkOrder(
            self._store,
            kind,
            options.as_record(),
            source=chain[str(kind.reads)].record.output,
            plan=earlier.record.output if earlier else None,
        )
        with self._attempt(order, kind.needs(chain, options)) as job:
            kind.function(job, chain, options)

    def _build(self, chain: Chain, edges: Any) -> None:
        options = chain.options("build")
        if not self._force:  # a new record would forget that the list is lost
            require_private_list(chain)
        if edges is None:
            edges = _last_files(chain)
        if isinstance(edges, EdgeFiles):
            self._read(chain, edges, {path: str(path) for path in edges.paths}, options)
        elif edges is not None:
            with tempfile.TemporaryDirectory(dir=self._store.work) as folder:
                path = Path(folder, "edges.parquet").absolute()
                as_saved = save_in_memory(edges, options, chain.graph == "retweets", path)
                self._read(chain, EdgeFiles([], [path]), {path: "The data"}, as_saved)
        keep_crawled_accounts(self._chain())

    def _read(
        self, chain: Chain, files: EdgeFiles, names: dict[Path, str], options: BuildOptions
    ) -> None:
        kind, built = STAGES["build"], chain.stored.get("build")
        add_repeats, notes = chain.graph == "retweets", files.notes(self._store.root)
        untouched = built and built.record.notes["listing"] == notes["listing"]
        source = built.record.input if built and untouched else files.contents(allotted_threads())
        if built and built.record.input == source and self._stands("build", chain):
            if not notes.items() <= built.record.notes.items():
                write_record(built.path, replace(built.record, notes=built.record.notes | notes))
            self._say_up_to_date("build")
            return

        recorded = chain.options("build").as_record()
        order = WorkOrder(self._store, kind, recorded, source, plan=notes["listing"])
        if held := max(map(bytes_held_whole, files.paths)):  # planning already reads a workbook
            check_fit("build", kind.needs(0, held), self._workers(), self._store.root)
        partitions = plan_partitions(names, options, add_repeats, needs.BLOCK_ROWS)
        sources = [each for partition in partitions for each in partition]
        if "embed" in self._planned and not order.scratch.exists():
            later = chain.options("prune"), chain.options("embed")
            forecast(sources, options, *later, self._workers(), self._store.root)
        with self._attempt(order, kind.needs(sum(each.rows for each in sources), held)) as job:
            kind.function(job, partitions, options, add_repeats)
            if files.listing != notes["listing"]:
                raise InputError("The edge files changed while they were read. Run again.")
            job.facts |= {"files": len(files.paths), "columns": sources[0].columns}
            job.facts["simulated"] = any_is_simulated(files.paths)
            job.notes |= notes

    def _say_up_to_date(self, name: str) -> None:
        log.info(f"{self._store.graph}: {name} is up to date.")

    @contextmanager
    def _attempt(self, order: WorkOrder, need: Needs) -> Iterator[Job]:
        workers, stage, unfinished = self._workers(), order.kind.name, order.scratch.rglob("*")
        written = sum(path.stat().st_size for path in unfinished if path.is_file())
        check_fit(stage, need, workers, self._store.root, -written)
        threads = counted(workers.threads, "thread") + (" a worker" if workers.remote else "")
        log.info(
            f"{self._store.graph}: {stage}, on {threads}; needs "
            f"{format_bytes(need.memory)} of memory and {format_bytes(need.disk)} of disk"
        )
        with attempt(order, workers, need) as job:
            yield job


def _last_files(chain: Chain) -> EdgeFiles | None:
    """The files of the last build, or None if they are gone and the build stands."""
    files, expected = EdgeFiles.of_build(chain), chain.facts("build")["files"]
    if files and len(files.paths) < expected:
        raise InputError(
            f"Only {len(files.paths):,} of the {expected:,} edge files are still there. To build "
            f"from those, name them with --{chain.graph}."
        )
    if files is None and not chain.is_up_to_date("build"):
        raise InputError(f"To read the edges anew, name them with --{chain.graph}.")
    if files and files.patterns != chain["build"].record.notes["patterns"]:
        log.info(f"The study has moved. Its edges are now {', '.join(files.patterns[:3])}.")
    return files
