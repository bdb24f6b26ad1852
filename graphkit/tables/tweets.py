"""Retweets from tweets: those of Twitter's API v1.1, and of v2 as twarc2 flattens them."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphkit.errors import InputError
from graphkit.tables.batches import Batch
from graphkit.tables.columns import names_both_ends
from graphkit.tables.files import TableFile
from graphkit.tables.json_lines import Object, first_objects, json_tables

_LOOKED_AT = 20
_REFERENCE = pa.struct({"type": pa.string(), "author_id": pa.string()})
_V2 = pa.schema(
    {"id": pa.string(), "author_id": pa.string(), "referenced_tweets": pa.list_(_REFERENCE)}
)
# What a stream of v1.1 has among its tweets.
_NOTICES = ("limit", "delete", "warning", "info", "disconnect", "scrub_geo", "status_withheld")


def tweet_fields(file: TableFile) -> list[str] | None:
    """Those of who retweets and who is retweeted. None if the lines are no tweets."""
    objects = first_objects(file, _LOOKED_AT)[0]
    keys = {key for each in objects for key in each}
    if {"source", "target"} <= keys:
        return None
    if _first_of_v1(objects):
        return ["user.id", "retweeted_status.user.id"]
    is_original_or_page = {"id", "author_id"} <= keys or "data" in keys
    if "referenced_tweets" in keys or (is_original_or_page and not names_both_ends(list(keys))):
        return ["author_id", "referenced_tweets.author_id"]
    return None


def _first_of_v1(objects: list[Object]) -> Object | None:
    tweets = (each for each in objects if each.keys() & {"id", "id_str"})
    return next((each for each in tweets if isinstance(each.get("user"), dict)), None)


def read_retweets(files: Sequence[TableFile], counts: Counter[str]) -> Batch:
    """All files at once, since collections overlap and a retweet must count only once."""
    parts = []
    for number, file in enumerate(files):
        with file.reading():
            for tweets in _tweets(file, counts):
                retweets = tweets.filter(tweets["is_retweet"])
                counts["other_posts"] += len(tweets) - len(retweets)
                parts.append(retweets.append_column("file", pa.repeat(number, len(retweets))))
    table = pa.concat_tables(parts)
    table = table.take(pc.sort_indices(table["target"].is_null()))  # a whole copy comes first
    numbered = table.append_column("row", pa.array(np.arange(len(table))))
    firsts = numbered.group_by("id").aggregate([("row", "min")])["row_min"]
    counts["other_posts"] += len(table) - len(firsts)
    table = table.take(firsts.sort())

    def locate(row: int) -> str:
        return f"{files[table['file'][row].as_py()].name}, line {table['line'][row]}"

    return Batch([table[end].combine_chunks() for end in ("source", "target")], locate)


def _tweets(file: TableFile, counts: Counter[str]) -> Iterator[pa.Table]:
    v1 = _first_of_v1(first_objects(file, _LOOKED_AT)[0])
    for table, lines, blank in json_tables(file, _v1_schema(v1) if v1 else _V2):
        ids, source, target, is_retweet, is_notice = _of_v1(table) if v1 else _of_v2(table)
        if len(unknown := lines[np.asarray(ids.is_null()) & ~is_notice]):
            raise InputError(
                f"{file.name}, line {unknown[0]} is not a tweet with an id. If it is a page of "
                "results, run `twarc2 flatten` first."
            )
        counts["other_lines"] += blank + int(is_notice.sum())
        texts = [each.cast(pa.large_string()) for each in (ids, source, target)]
        columns = [*texts, is_retweet, lines.astype(np.int64)]
        yield pa.table(columns, ["id", "source", "target", "is_retweet", "line"]).filter(~is_notice)


def _v1_schema(tweet: Object) -> pa.Schema:
    def id_of(example: Object) -> pa.Field:
        if "id_str" in example:
            return pa.field("id_str", pa.string())
        return pa.field("id", pa.string() if isinstance(example.get("id"), str) else pa.uint64())

    user = pa.field("user", pa.struct([id_of(tweet["user"])]))
    notices = [pa.field(name, pa.struct([])) for name in _NOTICES]
    return pa.schema([id_of(tweet), user, ("retweeted_status", pa.struct([user])), *notices])


def _of_v1(tweets: pa.Table) -> tuple[pa.Array, ...]:
    retweeted = tweets["retweeted_status"]
    ends = pc.struct_field(tweets["user"], [0]), pc.struct_field(retweeted, [0, 0])
    is_notice = np.any([np.asarray(tweets[name].is_valid()) for name in _NOTICES], axis=0)
    return tweets[0], *ends, retweeted.is_valid(), is_notice


def _of_v2(tweets: pa.Table) -> tuple[pa.Array, ...]:
    references = tweets["referenced_tweets"].combine_chunks()
    kinds, authors = references.flatten().flatten()
    retweeted = np.flatnonzero(pc.equal(kinds, "retweeted").fill_null(False))
    chosen = np.full(len(tweets), -1)
    chosen[np.asarray(pc.list_parent_indices(references))[retweeted]] = retweeted
    targets = authors.take(pa.array(chosen, mask=chosen < 0))
    return tweets["id"], tweets["author_id"], targets, chosen >= 0, np.zeros(len(tweets), bool)
