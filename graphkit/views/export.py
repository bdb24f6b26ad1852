"""Writing labels as Parquet or CSV."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from graphkit.compute.progress import log
from graphkit.errors import InputError
from graphkit.store.files import atomically
from graphkit.views.labels import LabelTable

_SUFFIXES = (".parquet", ".csv", ".csv.gz", ".tsv", ".tsv.gz")
_FORMULA = r"^[=+\-@]"
_HARMLESS = r"^(@\w+|-\d+)$"  # a handle or a negative number calls nothing, and must still join


def check_suffix(out: Path) -> None:
    if not out.name.lower().endswith(_SUFFIXES):
        raise InputError(f"{out}: the name must end in one of {', '.join(_SUFFIXES)}.")
    if out.is_dir():
        raise InputError(f"{out} is a folder.")


def write_labels(labels: LabelTable, out: Path) -> None:
    check_suffix(out)
    name = out.name.lower()
    out.parent.mkdir(parents=True, exist_ok=True)
    with atomically(out) as draft:
        if name.endswith(".parquet"):
            _write_parquet(labels, draft)
        else:
            with pa.output_stream(str(draft), "gzip" if name.endswith(".gz") else None) as file:
                _write_text(labels.batches(), file, "\t" if ".tsv" in name[-7:] else ",")


def holds(out: Path, labels: LabelTable) -> bool:
    """Whether `out` is a Parquet export of exactly these stages."""
    with suppress(OSError, pa.ArrowException, KeyError, TypeError):
        return bool(json.loads(pq.read_schema(out).metadata[b"graphkit"]) == labels.provenance)
    return False


def _write_parquet(labels: LabelTable, path: Path) -> None:
    batches = labels.batches()
    first = next(batches)
    schema = first.schema.with_metadata({"graphkit": json.dumps(labels.provenance)})
    repetitive = [name for name in schema.names if "community_" in name or name.endswith("degree")]
    with pq.ParquetWriter(path, schema, compression="zstd", use_dictionary=repetitive) as writer:
        for batch in chain([first], batches):
            writer.write_table(batch)


def _write_text(batches: Iterator[pa.Table], file: pa.NativeFile, separator: str) -> None:
    escaped = 0
    for number, batch in enumerate(batches):
        ids = batch["account"]
        formulas = pc.and_not(
            *(pc.match_substring_regex(ids, each) for each in (_FORMULA, _HARMLESS))
        )
        escaped += pc.sum(formulas).as_py()
        columns = dict(zip(batch.column_names, batch.columns, strict=True))
        columns["account"] = pc.if_else(formulas, pc.binary_join_element_wise("'", ids, ""), ids)
        for name in (name for name in batch.column_names if name.endswith("vector")):
            numbers = pc.binary_join(batch[name].cast(pa.list_(pa.string())), ", ")
            columns[name] = pc.binary_join_element_wise("[", numbers, "]", "")
        options = pyarrow.csv.WriteOptions(include_header=number == 0, delimiter=separator)
        pyarrow.csv.write_csv(pa.table(columns), file, options)
    if escaped:
        log.info(
            f"{escaped:,} ids that a spreadsheet would run as formulas are written with a ' in "
            "front. A Parquet export has them unchanged."
        )
