"""A study's communities against other labels, and one account against the others."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from graphkit.arrays import UNASSIGNED, Array, Labels
from graphkit.communities.agreement import overlaps, scores
from graphkit.errors import InputError
from graphkit.options.analyses import AgreementOptions
from graphkit.stages.table import is_label_column, methods
from graphkit.store.accounts import require_accounts
from graphkit.store.arrays import StoredArray
from graphkit.tables.table import NO_ROW, at_rows
from graphkit.views.accounts import match_table
from graphkit.views.composition import Categories, crosstab
from graphkit.views.graph import GraphView
from graphkit.views.labelling import Labelling
from graphkit.views.labels import LabelTable, as_frame
from graphkit.views.names import communities_at, read_names
from graphkit.views.placing import Links
from graphkit.views.roster import Roster

_USUAL = {"label": "party community cluster class group side"}


@dataclass(frozen=True)
class Agreement:
    scores: pd.DataFrame  # a row for each column of labels and each resolution
    against: str  # the column, and
    level: float  # the resolution, of
    communities: pd.DataFrame  # a row for each community and label that occur together


def compare(view: GraphView, other: Any, options: AgreementOptions) -> Agreement:
    """`other` is a table, or a method's name. Accounts that a table does not label are left out.

    Every level is scored. The communities are those of the chosen level that agrees best.
    """
    chosen = view.choose(options.choice)
    labelling = chosen.labelling
    if is_method := isinstance(other, str) and other in methods():
        second = view.labelling(other)
        theirs = second.in_order(second.levels)
        known = {second.method.column(at): _numbered(second.labels(at)) for at in theirs}
    else:
        known = _table_labels(view, other, options)
    table = _scores(labelling, known, everyone=is_method)
    levels = table[labelling.method.level]
    wanted = chosen.levels if labelling.has_communities else labelling.levels
    names = read_names(options.table(options.names), labelling, wanted)
    candidates = table[levels.isin(list(names) or wanted)]
    best = candidates["ami"].fillna(-1).idxmax()
    against, level = table["against"][best], labelling.level(levels[best])
    ours = communities_at(labelling, level, names)
    cells = crosstab(ours.labels, known[against])
    first = ours.identified(cells.pop("community").fillna(0).to_numpy(int))
    return Agreement(table, against, level, pd.concat([first, cells], axis="columns"))


def _numbered(labels: Labels) -> Categories:
    return Categories(labels, pa.array(np.arange(labels.max() + 1)).cast(pa.large_string()))


def _scores(labelling: Labelling, known: dict[str, Categories], everyone: bool) -> pd.DataFrame:
    """Two methods are compared over `everyone`, so that a pair has one AMI, whichever is first."""
    rows = []
    for name, theirs in known.items():
        labelled = (theirs.codes != UNASSIGNED) | everyone
        for level in labelling.in_order(labelling.levels) if labelled.any() else ():
            ours = labelling.labels(level)[labelled]
            rows.append(
                {
                    "against": name,
                    labelling.method.level: level,
                    "accounts": len(ours),
                    "unassigned": float(np.mean(ours == UNASSIGNED)),
                    **scores(overlaps(ours, theirs.codes[labelled])),
                }
            )
    if not rows:
        raise InputError("That table gives no kept account a label.")
    return pd.DataFrame(rows)


def _table_labels(view: GraphView, source: Any, options: AgreementOptions) -> dict[str, Categories]:
    known = match_table(view, options.table(source), {} if options.column else _USUAL, strict=True)
    table = known.table
    names = [name for name in table.columns if name not in ("account", "handle")]
    exported = [name for name in names if is_label_column(name)]
    names = ["label"] if "label" in table else exported or names
    if not names:
        raise InputError(f"{table.name} has no column of labels beside its accounts.")
    return {
        table.spellings[name]: Categories.of(known.column("labels", name))
        for name in ([table.require(options.column)] if options.column else names)
    }


def neighbourhood(labels: LabelTable, account: Any, count: int) -> pd.DataFrame:
    """The account's row, and those of the nearest by the cosine of their vectors."""
    if not isinstance(count, Integral) or count < 0:
        raise InputError(f"--nearest must be a whole number from 0, not {count!r}.")
    roster = Roster.of_ids(labels, pa.array([str(account).strip()]))
    if not roster.known[0] or isinstance(account, float):
        require_accounts(labels.views[0].built, [account])
    own = roster.table()
    (row,) = labels.find(own["account"].combine_chunks())
    similarity = _cosines(roster, row)
    ranked = np.nan_to_num(-similarity, nan=np.inf)
    if row >= 0:
        ranked[row] = np.inf
    rows = np.argpartition(ranked, min(count, len(ranked) - 1))[:count]
    rows = rows[np.argsort(ranked[rows], kind="stable")]
    rows = rows[ranked[rows] < np.inf]
    nearest = [roster.with_ids(labels.ids().take(rows)).table()] if len(rows) else []
    table = as_frame(pa.concat_tables([own, *nearest]))
    table.insert(1, "similarity", at_rows(similarity, np.append(max(row, NO_ROW), rows)))
    return table


def _cosines(roster: Roster, row: int) -> Array:
    """Of each kept account with one account, which takes its neighbours' mean if it was pruned."""
    labels = roster.labels
    if row >= 0:
        view = next(view for view in labels.views if labels.places(view)[row] >= 0)
        sources = labels.places(view)[[row]]
    else:
        pairs = zip(roster.graphs, roster.numbers, strict=True)
        graph, number = next(pair for pair in pairs if pair[1][0] >= 0)
        view = graph.view
        sources = graph.placer.neighbours(Links.of_build(view, number)).indices
    cosines = np.full(len(view), np.nan, np.float32)
    if "embed" in view.chain and len(sources):
        stored = StoredArray(view.chain["embed"] / "vectors")
        own = stored.take(sources).mean(axis=0)
        own /= np.linalg.norm(own) or 1
        for chunk in stored.chunks:
            cosines[chunk] = stored.read(chunk) @ own
    return at_rows(cosines, labels.places(view))
