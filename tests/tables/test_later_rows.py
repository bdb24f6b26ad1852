"""What the first rows suggest, a later row may contradict. It is then read right, or refused."""

import json

import pytest

from graphkit.errors import InputError
from graphkit.options.reading import TableSource
from graphkit.tables.named import ACCOUNT, read_table

MANY = 300  # more rows than a layout is worked out from
NUMBERS, HANDLES = ("source,target\n" + row * MANY for row in ("1,2\n", "ann,bo\n"))
RETWEET = {"id_str": "9", "user": {"id_str": "1"}, "retweeted_status": {"user": {"id_str": "2"}}}


def short(value):
    return repr(value)[-40:]


def distinct(edges):
    return " ".join(dict.fromkeys(edges.split()))


def json_lines(*objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


@pytest.mark.parametrize("before", ["source,target\nann,bo\n", HANDLES], ids=["early", "late"])
@pytest.mark.parametrize(
    "cell",
    [
        *("{2}", "[bo]", "['bo']", "{}", "(2)", "set()", "character(0)", "list('bo')"),
        *("bo|cy", "bo;", '"xi,yo"', "bo ann", "x12 x34"),
    ],
)
def test_a_list_of_any_length_in_any_row_is_refused(edges_of, before, cell):
    line = before.count("\n") + 1
    with pytest.raises(InputError, match=f"line {line}: .* is a list in a cell"):
        edges_of(f"{before}cy,{cell}\n")


def test_a_character_that_both_ends_have_held_joins_no_list(edges_of, monkeypatch):
    monkeypatch.setattr("graphkit.tables.batches.LONGEST_ROW", 100)
    content = "source,target\nA|B,C|D\n" + "ann,bo\n" * 50 + "bo,A|B\n"
    assert distinct(edges_of(content)) == "A|B>C|D ann>bo bo>A|B"
    assert edges_of("source,target\nBo Kim,Ann | News\n") == "Bo Kim>Ann | News"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (NUMBERS + "ann,bo\nbo,ann\n#tag,ann\nsum,bo\n", "1>2 ann>bo bo>ann #tag>ann sum>bo"),
        (HANDLES + "5,6\n7,8\ntotal,5\n", "ann>bo 5>6 7>8 total>5"),
        ("source,target\n8,3\n#1,2\n2,6\n", "8>3 2>6"),
        ("#tag,ann\nann,bo\nbo,ann\n", "#tag>ann ann>bo bo>ann"),
        ("1,2,{}\n" * 1000 + "2,3,{'weight': 3}\n", "1>2 2>3:3"),
        ("source,target,type\n" + "1,2,Directed\n" * MANY + "1,3,block\n", "1>2"),
        ("source,target,label\n" + "1,2,\n" * MANY + "1,3,met in May\n", "1>2 1>3"),
    ],
    ids=short,
)
def test_a_later_row_is_read_as_what_it_is(edges_of, content, expected):
    assert distinct(edges_of(content)) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (NUMBERS + "followee,follower\n3,4\n", "line 302 repeats the header with other columns"),
        (HANDLES + "user_id,follower_id\ncy,di\n", "line 302 repeats the header"),
        ("source,target,label\n" + "1,2,\n" * MANY + "1,3,mention\n", "several kinds"),
        ("source,target,category\n" + "1,2,friend\n" * MANY + "1,3,block\n", "several kinds"),
        ("user_id,retweeted_id\n" + "1,\n" * MANY + f"1,{2**60}\n", "in 'retweeted_id'"),
        ("user_id,following\n" + "1,\n" * MANY + "2,True\n", "in 'following'"),
        ("".join(f"{n},name{n}\n" for n in range(MANY)) + "1,2\n", "nodes above its edges"),
    ],
    ids=short,
)
def test_a_later_row_stops_the_reading(edges_of, content, cause):
    with pytest.raises(InputError, match=cause):
        edges_of(content)


def test_a_key_of_any_line_is_a_column(edges_of, tmp_path):
    first = [{"user_id": 1}] * MANY
    content = json_lines(*first, {"user_id": 2, "retweeted_user_id": "bo", "party": "left"})
    assert edges_of(content, "e.jsonl", retweets=True) == "2>bo"
    labels = read_table(TableSource(tmp_path / "e.jsonl"), ACCOUNT).labels("party")
    assert labels.to_pylist() == [None] * MANY + ["left"]
    first = [{"source": 1, "target": 2}] * MANY
    for later, cause in (({"weight": 4}, "line 1: the weight"), ({"type": "block"}, "kinds")):
        with pytest.raises(InputError, match=cause):
            edges_of(json_lines(*first, first[0] | later), "e.jsonl")
    with pytest.raises(InputError, match="adjacency list"):
        edges_of(json_lines(*({f"user{n}": ["bo"]} for n in range(1001))), "e.jsonl")


def test_a_keys_values_may_change_their_type(edges_of):
    rows = [(1, 2.0, 2)] * MANY + [("ann", 2**64 - 1, 1.234), ("bo", float("nan"), 1)]
    content = json_lines(*({"source": a, "target": b, "weight": w} for a, b, w in rows))
    assert distinct(edges_of(content, "e.jsonl", decimal="comma")) == f"1>2:2 ann>{2**64 - 1}:1.234"
    with pytest.raises(InputError, match=r"line 1: .* float"):
        edges_of(json_lines({"source": 1, "target": 2.0**60}), "e.jsonl")


def test_a_stream_may_open_with_notices_or_hold_nothing_else(edges_of):
    notices = json_lines({"delete": {"status": {"id": 1}}}, {"limit": {"track": 3}}) * MANY
    cut_emoji = json_lines(RETWEET | {"text": "\ud83d"})
    assert edges_of({"a.jsonl": notices, "b.jsonl": notices + cut_emoji}, retweets=True) == "1>2"
    assert edges_of.counts["other_lines"] == 4 * MANY
    with pytest.raises(InputError, match="is empty"):
        edges_of("\n\n", "e.jsonl")
