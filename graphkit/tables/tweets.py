"""Retweets from tweets: those of Twitter's API v1.1, and of v2 as twarc2 flattens them."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from graphkit.errors import InputError
from graphkit.tables.batches import Batch
from graphkit.tables.columns import names_both_ends
from graphkit.tables.files import TableFile
from graphkit.tables.json_lines import Object, objects_in

_LOOKED_AT = 20
_REFERENCE = pa.struct({"type": pa.string(), "author_id": pa.string()})
_V2 = pa.schema(
    {"id": pa.string(), "author_id": pa.string(), "referenced_tweets": pa.list_(_REFERENCE)}
)
# What a stream has among its tweets.
_NOTICES = "limit delete warning info disconnect scrub_geo status_withheld user_withheld errors"


def _is_notice(found: Object) -> bool:
    return found.keys() <= {*_NOTICES.split()}


def _first_objects(file: TableFile) -> list[Object]:
    """However many notices come before them."""
    lines = (each for block, _ in file.blocks() for each in block.items())
    objects = (objects_in(file, {number: line})[0] for number, line in lines)
    return list(islice((each for each in objects if not _is_notice(each)), _LOOKED_AT))


def _schema(objects: list[Object]) -> pa.Schema | None:
    """Of the fields that tell who retweets whom. None if these are no tweets."""

    def id_of(example: Object) -> pa.Field:
        if "id_str" in example:
            return pa.field("id_str", pa.string())
        return pa.field("id", pa.string() if isinstance(example.get("id"), str) else pa.uint64())

    keys = {key for each in objects for key in each}
    if {"source", "target"} <= keys:
        return None
    for tweet in objects:
        if tweet.keys() & {"id", "id_str"} and isinstance(tweet.get("user"), dict):
            user = pa.field("user", pa.struct([id_of(tweet["user"])]))
            return pa.schema([id_of(tweet), user, ("retweeted_status", pa.struct([user]))])
    could_be = not keys or {"id", "author_id"} <= keys or "data" in keys  # the last is a page
    if "referenced_tweets" in keys or (could_be and not names_both_ends(list(keys))):
        return _V2
    return None


def tweet_fields(file: TableFile) -> list[str] | None:
    """Those of who retweets and who is retweeted. None if the lines are no tweets."""
    schema = _schema(_first_objects(file))
    if schema is _V2:
        return ["author_id", "referenced_tweets.author_id"]
    return ["user.id", "retweeted_status.user.id"] if schema else None


def read_retweets(files: Sequence[TableFile], counts: Counter[str]) -> Batch:
    """All files at once, since collections overlap and a retweet must count only once."""
    parts = []
    for number, file in enumerate(files):
        with file.reading():
            for retweets in _retweets(file, counts):
                parts.append(retweets.append_column("file", pa.repeat(number, len(retweets))))
    table = pa.concat_tables(parts)
    table = table.take(pc.sort_indices(table["target"].is_null()))  # a whole copy comes first
    firsts = pc.index_in(table["id"].unique(), table["id"].combine_chunks())
    counts["other_posts"] += len(table) - len(firsts)
    table = table.take(firsts)

    def locate(row: int) -> str:
        return f"{files[table['file'][row].as_py()].name}, line {table['line'][row]}"

    return Batch([table[end].combine_chunks() for end in ("source", "target")], locate)


def _retweets(file: TableFile, counts: Counter[str]) -> Iterator[pa.Table]:
    schema = _schema(_first_objects(file))
    for lines, blank in file.blocks():
        tweets, numbers = _parse(file, lines, schema), np.array(list(lines), np.int64)
        without_id = numbers[np.asarray(tweets[0].is_null(), bool)].tolist()
        for number in without_id:
            if not _is_notice(objects_in(file, {number: lines[number]})[0]):
                raise InputError(
                    f"{file.name}, line {number} is not a tweet with an id. If it is a page of "
                    "results, run `twarc2 flatten` first."
                )
        source, target, is_retweet = _of_v2(tweets) if schema is _V2 else _of_v1(tweets)
        ends = [each.cast(pa.large_string()) for each in (tweets[0], source, target)]
        posts = pa.table([*ends, numbers], ["id", "source", "target", "line"])
        retweets = posts.filter(is_retweet)
        counts["other_lines"] += blank + len(without_id)
        counts["other_posts"] += len(tweets) - len(without_id) - len(retweets)
        yield retweets


def _parse(file: TableFile, lines: dict[int, str], schema: pa.Schema) -> pa.Table:
    """By Arrow, which is quick to pass over the many other fields, but names no line."""
    with suppress(pa.ArrowInvalid):
        if len(tweets := _read("\n".join(lines.values()), schema)) == len(lines):
            return tweets
    tables = [schema.empty_table()]
    for number, tweet in zip(lines, objects_in(file, lines), strict=True):
        try:  # written anew, without any half of an emoji that a cut text ends in
            tables.append(_read(json.dumps(tweet, ensure_ascii=False), schema))
        except pa.ArrowInvalid as error:
            raise InputError(f"{file.name}, line {number} is unlike the first: {error}") from None
    return pa.concat_tables(tables)


def _read(text: str, schema: pa.Schema) -> pa.Table:
    return pyarrow.json.read_json(
        pa.BufferReader(encoded := text.encode(errors="replace")),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(encoded) + 1),
        pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
    )


def _of_v1(tweets: pa.Table) -> tuple[pa.Array, ...]:
    _, user, retweeted = tweets.columns
    return pc.struct_field(user, [0]), pc.struct_field(retweeted, [0, 0]), retweeted.is_valid()


def _of_v2(tweets: pa.Table) -> tuple[pa.Array, ...]:
    references = tweets["referenced_tweets"].combine_chunks()
    kinds, authors = references.flatten().flatten()
    retweeted = np.flatnonzero(pc.equal(kinds, "retweeted").fill_null(False))
    chosen = np.full(len(tweets), -1)
    chosen[np.asarray(pc.list_parent_indices(references))[retweeted]] = retweeted
    return tweets["author_id"], authors.take(pa.array(chosen, mask=chosen < 0)), chosen >= 0
