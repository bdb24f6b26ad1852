"""What a study says of an audit's authors and participants."""

import numpy as np
import pyarrow as pa

from graphkit.arrays import Array
from graphkit.audit.plan import Labels
from graphkit.audit.sample import Sample
from graphkit.compute.progress import log
from graphkit.views.labels import LabelTable


def labels_of_sample(known: LabelTable, sample: Sample, method: str | None) -> Labels:
    """`method` chooses the labelling by which friends are in a participant's community or not."""
    ids = {"authors": sample.author_ids}
    if sample.has("participants", "account"):
        ids["participants"] = sample.column("participants", "ids", "account")
    rows = known.find(pa.concat_arrays([each.cast(pa.large_string()) for each in ids.values()]))
    table, columns, start = known.table(rows).drop_columns("account"), {}, 0
    for who, each in ids.items():
        own = slice(start, start + len(each))
        kept = np.sum(rows[own] >= 0)
        log.info(f"{kept:,} of {len(each):,} {who} are kept accounts of the study.")
        columns[who], start = _as_numbers(table[own]), own.stop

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
    )


def _as_numbers(table: pa.Table) -> dict[str, Array]:
    return {name: table[name].to_numpy().astype(float) for name in table.column_names}
