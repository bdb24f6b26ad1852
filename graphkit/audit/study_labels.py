"""What a study says of an audit's authors and participants."""

import numpy as np
import pyarrow as pa

from graphkit.audit.options import AuditOptions
from graphkit.audit.plan import Labels
from graphkit.audit.sample import Sample
from graphkit.core.arrays import Array
from graphkit.core.io.table import NO_ROW
from graphkit.core.pipeline.crawled_accounts import recorded_as_private
from graphkit.core.results.disclosure import nameable_ids
from graphkit.core.results.label_table import LabelTable
from graphkit.core.results.labelling import Labelling, Level
from graphkit.core.results.names import read_names
from graphkit.errors import InputError
from graphkit.placing.account_rows import AccountRows, count_statuses, log_statuses
from graphkit.spelling import mention

Columns = dict[str, tuple[Labelling, Level]]


def labels_of_sample(known: LabelTable, sample: Sample, options: AuditOptions) -> Labels:
    """Look up the study's labels for the audit's authors and participants.

    `options.choice` says by which communities a friend is in a participant's own or not.
    """
    ids = {"authors": sample.author_ids}
    if sample.has("participants", "account"):
        ids["participants"] = sample.column("participants", "ids", "account")
    everyone = pa.concat_arrays([each.cast(pa.large_string()) for each in ids.values()])
    account_rows = AccountRows.of_ids(known, everyone)
    table, columns, ledger, start = account_rows.table(), {}, [], 0
    for who, each in ids.items():
        own = table[start : start + len(each)]
        statuses = count_statuses(own)
        log_statuses(f"In the study, of the {who}", statuses)
        ledger += [(f"{who} in the study", status, count) for status, count in statuses.items()]
        columns[who], start = _as_numbers(own), start + len(each)

    communities: Columns = {}
    made_by = {}
    for view in known.views:
        own = {"community": view.community} if view.community else {}
        own |= {
            each.method.column(at): (each, at) for each in view.labellings for at in each.levels
        }
        for name, (labelling, level) in own.items():
            column = known.column_name(view, name)
            communities[column] = labelling, level
            made_by[column] = view.name, labelling.method.name
    for name, score in known.scores.items():
        related = (column for column in columns["authors"] if column.startswith(name))
        made_by |= dict.fromkeys(related, (score.view.name, score.stage))
    leaning = known.scores.get("leaning")

    first, levels, title = known.views[0], {}, ""
    if options.labelling or first.labellings:
        chosen = first.choose(options.choice)
        labelling, title = chosen.labelling, chosen.labelling.method.level_title
        wanted = [chosen.level] if chosen.asked else labelling.in_order(labelling.levels)
        levels = {labelling.method.column(level): level for level in wanted}
        if chosen.by_default:
            levels = {"community": communities["community"][1]}
    shown = [options.by] if options.by else list(levels)
    return Labels(
        columns["authors"],
        columns.get("participants", {}),
        circular=leaning is not None and leaning.circular,
        label_columns=frozenset(communities),
        levels=levels,
        level_title=title,
        names=_names({name: communities[name] for name in shown if name in communities}, options),
        made_by=made_by,
        anchors=leaning.anchors if leaning else {},
        scores=[name for name, score in known.scores.items() if score.stage != "leaning"],
        ledger=ledger,
        nameable=nameable_ids(known.views, sample.author_ids, options.naming),
        private=[row for row in _private_rows(account_rows) if row < len(sample.author_ids)],
    )


def _private_rows(account_rows: AccountRows) -> list[int]:
    private = recorded_as_private(account_rows.labels.views[0].chain.store.root)
    if not len(private):
        return []
    return list(np.flatnonzero(account_rows.rows_in(account_rows.with_ids(private)) != NO_ROW))


def _names(shown: Columns, options: AuditOptions) -> dict[str, dict[str, str]]:
    """Return the names by the communities' numbers, for each named column of one labelling."""
    if options.names is None:
        return {}
    if not shown:
        raise InputError(
            f"{mention('names')} is for communities, and this audit groups by none. Cluster the "
            f"study, and leave {mention('by')} out or give it a column of communities."
        )
    labelling, _ = next(iter(shown.values()))
    levels = [level for _, level in shown.values()]
    names = read_names(options.table(options.names), labelling, levels)
    return {
        column: {str(number): name for number, name in enumerate(names[level].to_pylist(), 1)}
        for column, (_, level) in shown.items()
        if level in names
    }


def _as_numbers(table: pa.Table) -> dict[str, Array]:
    numeric = [field.name for field in table.schema if pa.types.is_primitive(field.type)]
    return {name: table[name].to_numpy().astype(float) for name in numeric}
