"""The public face of the audit: from tables, and a study's labels, to a report."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from graphkit.arrays import Array
from graphkit.audit.analyses import run_analyses
from graphkit.audit.inputs import read_tables
from graphkit.audit.plan import Labels
from graphkit.audit.sample import Sample
from graphkit.compute.progress import log
from graphkit.options.analyses import AuditOptions
from graphkit.reports.audit import audit_report
from graphkit.reports.report import Report, check_folder
from graphkit.study import Study
from graphkit.views.labels import LabelTable


def audit_feed(
    tables: Any,
    out: str | Path | None = None,
    study: Study | str | Path | None = None,
    **options: Any,
) -> Report:
    """`tables` is a folder, or a mapping from the tables' names to data frames or files."""
    chosen, known = AuditOptions.of(options), None
    if out is not None:
        check_folder(Path(out).expanduser(), ["report.html"])
    if study is not None:
        known = (study if isinstance(study, Study) else Study(study)).label_table()
    sample = Sample(read_tables(tables, chosen), chosen)
    found = run_analyses(sample, Labels() if known is None else _labels(known, sample), chosen)
    periods = "period 1" in set(found["amplification"]["segment"])
    facts = {
        "split": str(sample.split.astype("datetime64[s]")) if periods else None,
        "study": None if known is None else known.provenance,
    }
    return audit_report(found, chosen, facts).write(out)


def _labels(known: LabelTable, sample: Sample) -> Labels:
    ids = {"authors": sample.author_ids.cast(pa.large_string())}
    if sample.has("participants", "account"):
        ids["participants"] = sample.column("participants", "ids", "account").cast(
            pa.large_string()
        )
    rows = known.find(pa.concat_arrays(list(ids.values())))
    table, columns, start = known.table(rows).drop_columns("account"), {}, 0
    for who, each in ids.items():
        own = slice(start, start + len(each))
        log.info(
            f"{np.sum(rows[own] >= 0):,} of {len(each):,} {who} are kept accounts of the study."
        )
        columns[who], start = _as_numbers(table[own]), own.stop
    circular = known.leaning is not None and len(known.leaning.facts("leaning")["anchors"]) > 2
    return Labels(columns["authors"], columns.get("participants", {}), circular)


def _as_numbers(table: pa.Table) -> dict[str, Array]:
    return {name: table[name].to_numpy().astype(float) for name in table.column_names}
