"""`export`: what is chosen, in the format that the file's name asks for."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from graphkit.arrays import Array, has_vector
from graphkit.communities.profiles import count_ties
from graphkit.compute.machine import allotted_threads
from graphkit.compute.progress import log
from graphkit.errors import InputError
from graphkit.options.analyses import ExportOptions
from graphkit.options.reading import AccountReadingOptions
from graphkit.store.arrays import read_csr
from graphkit.store.crawled import with_profiles
from graphkit.store.files import atomically, refuse_to_replace, save_json
from graphkit.tables.lists import read_id_list
from graphkit.tables.named import ACCOUNT, read_table
from graphkit.tables.table import NO_ROW, Table, at_rows
from graphkit.tables.writing import TEXT_FORMATS, write_parquet, write_text, write_workbook
from graphkit.views.accounts import PROFILE, match_list, match_table
from graphkit.views.colours import community_colours
from graphkit.views.communities import Profiler
from graphkit.views.interchange import (
    Look,
    adjacency,
    look_of_accounts,
    look_of_communities,
    write_graph,
)
from graphkit.views.labelling import Labelling, Level, listed
from graphkit.views.labels import LabelTable
from graphkit.views.names import Names, communities_at, read_names, with_names
from graphkit.views.placing import confidence_column
from graphkit.views.pseudonyms import Pseudonyms
from graphkit.views.roster import Roster, count_statuses, log_statuses
from graphkit.views.vector_files import write_lines, write_npy, write_word2vec

_TABLES = (".parquet", *TEXT_FORMATS, ".xlsx")
_GRAPHS = (".gexf", ".graphml", ".gt")
_VECTORS = (".npy", ".vec", ".w2v", ".emb", ".txt")
# A place on the map would match a named account in the explorer, and the counts a public profile.
_TELLING = ("x", "y", "followers", "followees")
_SHEET_ROWS = 1_048_575  # below the header


def format_for(out: Path) -> str:
    known = _TABLES + _GRAPHS + _VECTORS
    suffix = next((each for each in known if out.name.lower().endswith(each)), None)
    if suffix is None:
        raise InputError(f"{out}: the name must end in one of {', '.join(known)}.")
    if out.is_dir():
        raise InputError(f"{out} is a folder.")
    return suffix


def is_export_of(out: Path, labels: LabelTable) -> bool:
    """Whether `out` is a plain Parquet export of exactly these stages."""
    with suppress(OSError, pa.ArrowException, KeyError, TypeError):
        schema = pq.read_schema(out)
        same = json.loads(schema.metadata[b"graphkit"]) == labels.provenance
        return same and "followers" in schema.names  # which an export by 0.1 lacks
    return False


def companions(out: Path) -> list[Path]:
    """The files beside an export that has no room for its provenance, or its ids."""
    suffix = format_for(out)
    endings = []
    if suffix in TEXT_FORMATS + _VECTORS:
        endings.append(".provenance.json")
    if suffix == ".npy":
        endings.append(".accounts.txt")
    return [out.with_name(out.name + ending) for ending in endings]


def without_accounts(provenance: dict[str, Any]) -> dict[str, Any]:
    """Anchors are the only options that name accounts."""
    copy = json.loads(json.dumps(provenance))
    for stages in copy.values():
        for anchor in stages.get("leaning", {}).get("options", {}).get("anchors", []):
            anchor[1] = len(anchor[1])
    return dict(copy)


def require_table(out: Path) -> None:
    if format_for(out) not in _TABLES:
        raise InputError(f"{out}: the name must end in one of {', '.join(_TABLES)}.")


def _saved(table: Table) -> dict[str, pa.Array]:
    return {name: table.saved(name) for name in table.columns if name != "account"}


def _beside(table: pa.Table, columns: dict[str, pa.Array], rows: Array) -> pa.Table:
    """With these rows of the columns of --accounts."""
    for name, column in columns.items():
        own = f"accounts_{name}" if name in table.column_names else name
        table = table.append_column(own, at_rows(column, rows))
    return table


class Export:
    def __init__(self, labels: LabelTable, options: ExportOptions):
        self._labels, self._options, self._view = labels, options, labels.views[0]
        if options.pseudonymise and options.accounts is not None:
            raise InputError("The columns of --accounts would undo --pseudonymise. Give only one.")
        self._hide = Pseudonyms(options.pseudonymise) if options.pseudonymise else None
        self._provenance = without_accounts(labels.provenance) if self._hide else labels.provenance
        choices = {  # without the names of files
            name: value if name in ("method", "sizes", "levels", "communities") else True
            for name, value in vars(options).items()
            if value is not None
            and value is not False
            and name not in AccountReadingOptions.parameters()
        }
        self._provenance |= {"export": choices} if choices else {}

    def write(self, out: Path) -> None:
        suffix, options = format_for(out), self._options
        of_communities = options.summary or (
            suffix in _GRAPHS and not options.communities and options.only is None
        )
        if options.all and options.only is not None:
            raise InputError("Give --all or --only, and not both.")
        if options.all and (options.summary or suffix not in _TABLES):
            raise InputError(
                "--all is for a table of accounts: only the kept are in anything else."
            )
        if options.vectors and (of_communities or suffix in _GRAPHS):
            raise InputError("--vectors are written only in a table of accounts.")
        if options.summary and (suffix in _VECTORS or options.only is not None):
            raise InputError("--summary has a row for each community, not for accounts or vectors.")
        if options.names is not None and suffix in _VECTORS:
            raise InputError("A file of vectors has no room for --names.")
        with self._drafting(out) as draft:
            if suffix in _GRAPHS:
                graph = self._between_communities() if of_communities else self._subgraph()
                write_graph(*graph, draft, suffix, json.dumps(self._provenance))
            elif suffix in _VECTORS:
                self._write_vectors(draft, out)
            elif of_communities:
                levels = [self._one_level()] if options.communities else options.chosen_levels
                levels = levels or self._labelling.filled_levels
                table = self._summary(levels, self._names(levels))
                self._write_table([table], len(table), draft, out)
            elif (roster := self._roster()) is not None:
                rows = self._choose(roster)
                self._write_table(self._listed(roster, rows, out.parent), len(rows), draft, out)
            else:
                table, rows = self._accounts()
                batches = self._labels.batches(table, rows, options.vectors)
                self._write_table(batches, len(rows), draft, out)

    def write_new(self, roster: Roster, out: Path | None) -> pa.Table:
        """The table of accounts that the study has never seen, and any file of it."""
        table = pa.concat_tables(self._listed(roster, self._choose(roster), None))
        if out is not None:
            with self._drafting(out) as draft:
                self._write_table([table], len(table), draft, out)
        return table

    @contextmanager
    def _drafting(self, out: Path) -> Iterator[Path]:
        inputs = [*self._options.files, *filter(None, [self._options.pseudonymise])]
        refuse_to_replace(inputs, [out, *companions(out)])
        out.parent.mkdir(parents=True, exist_ok=True)
        with atomically(out) as draft:
            yield draft
            if companions(out):
                save_json(companions(out)[0], self._provenance)

    def _write_table(self, batches: Iterable[pa.Table], rows: int, draft: Path, out: Path) -> None:
        if format_for(out) == ".parquet":
            write_parquet(batches, draft, {"graphkit": json.dumps(self._provenance)})
        elif format_for(out) in TEXT_FORMATS:
            write_text(batches, draft, out.name)
        elif rows > _SHEET_ROWS:
            raise InputError(
                f"A spreadsheet holds {_SHEET_ROWS:,} rows, and there are {rows:,}. Export CSV or "
                "Parquet, or choose --communities or --summary."
            )
        else:
            write_workbook(batches, draft, json.dumps(self._provenance, indent=2))

    @cached_property
    def _labelling(self) -> Labelling:
        return self._view.labelling(self._options.method)

    def _one_level(self) -> Level:
        labelling, levels = self._labelling, self._options.chosen_levels
        choose = "--sizes" if labelling.method.level == "size" else "--levels"
        if len(levels or (labelling.levels if self._options.communities else [])) > 1:
            raise InputError(
                f"Communities are numbered anew at each resolution. Choose one with {choose}, from "
                f"{listed(labelling.filled_levels)}."
            )
        level = labelling.level(levels[0] if levels else None)
        if not levels:
            log.info(f"Using the resolution {level}. {choose} chooses another.")
        count = max(0, labelling.labels(level).max())
        if (last := max(self._options.communities or [0])) > count:
            raise InputError(f"There is no community {last}: the resolution {level} has {count}.")
        return level

    def _names(self, levels: list[Level]) -> Names:
        return read_names(self._options.table(self._options.names), self._labelling, levels)

    def _unwanted_columns(self) -> Iterator[str]:
        """Those of other methods and levels than were asked for, in either graph."""
        options, levels = self._options, self._options.chosen_levels
        if not options.method and not levels:
            return
        every = [(view, each) for view in self._labels.views for each in view.labellings]
        method = options.method or self._labelling.method.name
        asked = [each for _, each in every if each.method.name == method] or [self._labelling]
        for level in levels:
            if not any(level in each.levels for each in asked):
                asked[0].level(level)  # which says how to add it
        for view, labelling in every:
            dropped = labelling.levels if options.method else []
            if labelling in asked:
                dropped = [each for each in labelling.levels if levels and each not in levels]
                if lacking := [each for each in levels if each not in labelling.levels]:
                    log.warning(
                        f"The {view.name} graph has no resolution {listed(lacking)}, and so no "
                        f"column for it. It has {listed(labelling.levels)}."
                    )
            for level in dropped:
                names = [*labelling.columns(level), confidence_column(labelling, level)]
                yield from (self._labels.column_name(view, name) for name in names)

    @cached_property
    def _dropped(self) -> set[str]:
        views = self._labels.views if self._hide else []
        telling = {self._labels.column_name(view, name) for view in views for name in _TELLING}
        return telling | set(self._unwanted_columns())

    @cached_property
    def _names_of_columns(self) -> Names:
        method = self._labelling.method
        return self._names(
            [at for at in self._labelling.levels if method.column(at) not in self._dropped]
        )

    def _as_asked(self, table: pa.Table) -> pa.Table:
        """With the chosen columns, and with any names and crawled profiles."""
        table = table.select([name for name in table.column_names if name not in self._dropped])
        if self._options.names is not None:
            table = with_names(table, self._labelling, self._names_of_columns)
        if self._hide is None and self._options.accounts is None:
            table = with_profiles(table, self._view.built)
        return table

    def _accounts(self) -> tuple[pa.Table, Array]:
        labels, options = self._labels, self._options
        chosen = np.ones(len(labels), bool)
        if options.communities:
            inside = np.isin(self._labelling.labels(self._one_level()), options.communities)
            chosen = np.append(inside, np.zeros(len(labels) - len(inside), bool))
        if options.only is not None:
            chosen &= match_list(labels, options.table(options.only))
        rows = np.flatnonzero(chosen)
        if not len(rows):
            raise InputError("No account of --only is in those --communities.")
        table = self._as_asked(labels.table(rows))
        if self._hide:
            table, order = self._hide.disguise(table)
            rows = rows[order]
        if options.accounts is not None:
            known = match_table(labels, options.table(options.accounts), PROFILE)
            table = _beside(table, _saved(known.table), known.rows[rows])
        return table, rows

    def _roster(self) -> Roster | None:
        """The accounts of a table that is not of the kept alone."""
        options = self._options
        if options.only is not None:
            return Roster.of_list(self._labels, read_id_list(options.table(options.only)))
        return Roster.of_everyone(self._labels) if options.all else None

    def _choose(self, roster: Roster) -> Array:
        """The rows to write."""
        rows = np.arange(len(roster), dtype=np.uint32)
        if self._options.communities:
            name = self._labelling.method.column(self._one_level())
            wanted = pa.array(self._options.communities)
            inside = [np.asarray(pc.is_in(each[name], wanted)) for _, each in roster.tables(rows)]
            rows = rows[np.concatenate(inside)]
            if not len(rows):
                raise InputError("No account of --only is in those --communities.")
        return rows

    def _listed(self, roster: Roster, rows: Array, folder: Path | None) -> Iterator[pa.Table]:
        """Placed in the study's order, since any other would read the graph for each batch."""
        batches = self._batches(roster, rows)
        return self._hide.disguise_all(batches, len(rows), folder) if self._hide else batches

    def _batches(self, roster: Roster, rows: Array) -> Iterator[pa.Table]:
        options, statuses = self._options, Counter[str]()
        if options.accounts is not None:
            known = read_table(options.table(options.accounts), ACCOUNT, PROFILE, lambda _: True)
            saved, matches = _saved(known), roster.rows_in(roster.with_table(known))[rows]
            log.info(f"{np.sum(matches != NO_ROW):,} accounts have a row in {known.name}.")
        for span, found in roster.tables(rows):
            statuses += count_statuses(found)
            table = self._as_asked(found)
            if options.accounts is not None:
                table = _beside(table, saved, matches[span])
            kept = np.full(len(table), NO_ROW)
            if options.vectors:
                kept = self._labels.find(found["account"].combine_chunks())
            yield from self._labels.batches(table, kept, options.vectors)
        log_statuses("Accounts", statuses)

    def _summary(self, levels: list[Level], names: Names) -> pa.Table:
        options, wanted = self._options, self._options.communities
        levels = [self._labelling.level(each) for each in levels]
        profiler = Profiler(
            self._labels, self._labelling, options.table(options.accounts), composed=True
        )
        frames = [profiler.summary(level, names, self._hide) for level in levels]
        tables = [
            pa.Table.from_pandas(frame, preserve_index=False) for frame in frames if len(frame)
        ]
        if not tables:
            raise InputError("There are no communities at that resolution.")
        table = pa.concat_tables(tables, promote_options="permissive")
        return table.filter(pc.is_in(table["community"], pa.array(wanted))) if wanted else table

    def _between_communities(self) -> tuple[pa.Table, Any, Look]:
        level = self._one_level()
        names = self._names([level])
        nodes = self._summary([level], names).drop_columns(self._labelling.method.level)
        labels = self._labelling.labels(level)
        if self._view.has_map:
            for name, values in zip("xy", self._view.map.T, strict=True):
                sums = np.bincount(labels.clip(0), np.nan_to_num(values))[1:]
                nodes = nodes.append_column(name, pa.array(sums / nodes["accounts"].to_numpy()))
        directed = read_csr(self._view.pruned / "out")
        ties = count_ties(directed, labels, allotted_threads()).between
        matrix = ties[1:, 1:][np.array(nodes["community"]) - 1][:, np.array(nodes["community"]) - 1]
        if left_out := ties.sum() - matrix.sum():
            log.info(f"{left_out:,} edges touch other accounts, and are not in the file.")
        shown = communities_at(self._labelling, level, names)
        return nodes, matrix, look_of_communities(nodes, shown, self._view.has_map)

    def _subgraph(self) -> tuple[pa.Table, Any, Look]:
        table, rows = self._accounts()
        inside = rows < len(self._view)
        if not inside.all():
            log.info(f"{np.sum(~inside):,} accounts are not in the {self._view.name} graph.")
        matrix = adjacency(self._view.pruned)[rows[inside]][:, rows[inside]]
        nodes, mapped = table.filter(inside), self._view.has_map and not self._hide
        look = look_of_accounts(nodes, self._colours(rows[inside]), mapped)
        return nodes, matrix.sorted_indices(), look

    def _colours(self, rows: Array) -> Array | None:
        """By community, at the first of the chosen resolutions or else at the suggested one."""
        if not self._view.labellings:
            return None
        labelling = self._labelling
        chosen = [at for at in self._options.chosen_levels if at in labelling.levels]
        if not chosen and not labelling.table()["communities"].any():
            return None
        level = labelling.level(chosen[0] if chosen else None)
        return community_colours(labelling, level)[labelling.labels(level)[rows].clip(0)]

    def _write_vectors(self, draft: Path, out: Path) -> None:
        labels, view = self._labels, self._view
        table, rows = self._accounts()
        present = np.concatenate([has_vector(each) for each in labels.vectors(view, rows)])
        if not present.all():
            log.info(f"{np.sum(~present):,} accounts have no vector in the {view.name} graph.")
        ids, batches = table.select([0]).filter(present), labels.vectors(view, rows[present])
        shape = len(ids), view.facts("embed")["dim"]
        if format_for(out) != ".npy":
            write_word2vec(ids.column(0).combine_chunks(), batches, shape, draft)
            return
        write_npy(batches, shape, draft)
        with atomically(companions(out)[1]) as accounts:
            write_lines(ids.column(0).combine_chunks(), accounts)
