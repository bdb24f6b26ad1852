"""What a study says of an audit's authors and participants."""

import pyarrow as pa

from graphkit.arrays import Array
from graphkit.audit.plan import Labels
from graphkit.audit.sample import Sample
from graphkit.views.labels import LabelTable
from graphkit.views.roster import Roster, count_statuses, log_statuses


def labels_of_sample(known: LabelTable, sample: Sample, method: str | None) -> Labels:
    """`method` chooses the labelling by which friends are in a participant's community or not."""
    ids = {"authors": sample.author_ids}
    if sample.has("participants", "account"):
        ids["participants"] = sample.column("participants", "ids", "account")
    everyone = pa.concat_arrays([each.cast(pa.large_string()) for each in ids.values()])
    table, columns, ledger, start = Roster.of_ids(known, everyone).table(), {}, [], 0
    for who, each in ids.items():
        own = table[start : start + len(each)]
        statuses = count_statuses(own)
        log_statuses(f"In the study, of the {who}", statuses)
        ledger += [(f"{who} in the study", status, count) for status, count in statuses.items()]
        columns[who], start = _as_numbers(own), start + len(each)

    first, levels, title = known.views[0], {}, ""
    if method or first.labellings:
        chosen = first.labelling(method)
        levels = {chosen.method.column(level): level for level in chosen.levels}
        title = chosen.method.level_title
    return Labels(
        columns["authors"],
        columns.get("participants", {}),
        circular=known.leaning is not None and known.leaning.leaning_is_circular,
        label_columns=frozenset(
            known.column_name(view, labelling.method.column(level))
            for view in known.views
            for labelling in view.labellings
            for level in labelling.levels
        ),
        levels=levels,
        level_title=title,
        ledger=ledger,
    )


def _as_numbers(table: pa.Table) -> dict[str, Array]:
    numeric = [field.name for field in table.schema if pa.types.is_primitive(field.type)]
    return {name: table[name].to_numpy().astype(float) for name in numeric}
