"""Retweets from twarc2's flattened tweets: one JSON object a line."""

import io
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from graphkit.errors import InputError
from graphkit.tables.batches import LONGEST_ROW, Batch
from graphkit.tables.sources import open_bytes, reading

_LINES = 500  # at a time
_REFERENCE = pa.struct({"type": pa.string(), "author_id": pa.string()})
_TWEET = pa.schema(
    {"id": pa.string(), "author_id": pa.string(), "referenced_tweets": pa.list_(_REFERENCE)}
)
_NOT_A_TWEET = "is not a tweet with an id. If it is a page of results, run `twarc2 flatten` first."


def read_retweets(paths: Sequence[Path], encoding: str, counts: Counter[str]) -> Batch:
    """All files at once, since collections overlap and a retweet must count only once."""
    parts = []
    for number, path in enumerate(paths):
        with reading(path, encoding):
            for tweets, lines in _tweets(path, encoding, counts):
                references = tweets["referenced_tweets"].combine_chunks()
                retweeted = pc.equal(references.flatten().field("type"), "retweeted")
                rows = pc.list_parent_indices(references).filter(retweeted)
                counts["other_posts"] += len(tweets) - len(rows)
                parts.append(
                    pa.table(
                        {
                            "id": tweets["id"].take(rows),
                            "source": tweets["author_id"].take(rows),
                            "target": references.flatten().field("author_id").filter(retweeted),
                            "file": np.full(len(rows), number),
                            "line": lines[rows.to_numpy()],
                        }
                    )
                )
    table = pa.concat_tables(parts)
    table = table.take(pc.sort_indices(table["target"].is_null()))  # a whole copy comes first
    numbered = table.append_column("row", pa.array(np.arange(len(table))))
    firsts = numbered.group_by("id").aggregate([("row", "min")])["row_min"]
    counts["other_posts"] += len(table) - len(firsts)
    table = table.take(firsts.sort())

    def locate(row: int) -> str:
        return f"{paths[table['file'][row].as_py()]}, line {table['line'][row]}"

    ends = [table[end].cast(pa.large_string()).combine_chunks() for end in ("source", "target")]
    return Batch(ends, locate)


def _tweets(
    path: Path, encoding: str, counts: Counter[str]
) -> Iterator[tuple[pa.Table, np.ndarray]]:
    """Tables of tweets, each with the line of every row."""
    found = False
    with io.TextIOWrapper(open_bytes(path), encoding) as file:
        numbered = _numbered_lines(path, file)
        while block := list(islice(numbered, _LINES)):
            lines = {number: line for number, line in block if line.strip()}
            counts["other_lines"] += len(block) - len(lines)
            if lines:
                found = True
                yield _parse(path, lines), np.array(list(lines))
    if not found:
        raise InputError(f"{path} is empty.")


def _numbered_lines(path: Path, file: io.TextIOWrapper) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(partial(file.readline, LONGEST_ROW), ""), 1):
        if len(line) == LONGEST_ROW:
            raise InputError(f"{path}, line {number} is longer than {LONGEST_ROW:,} characters.")
        yield number, line.lstrip("\ufeff")


def _parse(path: Path, lines: dict[int, str]) -> pa.Table:
    text = "".join(lines.values()).encode()
    try:
        tweets = pyarrow.json.read_json(
            pa.BufferReader(text),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(text) + 1),
            pyarrow.json.ParseOptions(explicit_schema=_TWEET, unexpected_field_behavior="ignore"),
        )
        if len(tweets) == len(lines) and not tweets["id"].null_count:
            return tweets
        problem = _NOT_A_TWEET
    except pa.ArrowInvalid as error:
        problem = f"is not a tweet as twarc2 writes it: {error}"
    for number, line in lines.items():  # Arrow does not say which line
        try:
            tweet = json.loads(line)
        except (ValueError, RecursionError):
            problem = "is not one whole JSON object."
            tweet = None
        if not isinstance(tweet, dict) or not isinstance(tweet.get("id"), str):
            raise InputError(f"{path}, line {number} {problem}")
    raise InputError(f"{path}: one of the lines {min(lines)} to {max(lines)} {problem}")
