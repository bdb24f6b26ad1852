"""What the first rows suggest, a later row may contradict. It is then read right, or refused."""

import json

import pandas as pd
import pytest

from graphkit.core.io.named import ACCOUNT, read_table
from graphkit.core.io.options import TableSource
from graphkit.errors import InputError
from tests.support import built_edges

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
        *("bo|cy", "bo;", '"xi,yo"', "x12 x34"),
    ],
)
def test_a_list_of_any_length_in_any_row_is_refused(edges_of, before, cell):
    line = before.count("\n") + 1
    with pytest.raises(InputError, match=f"line {line}: .* is a list in a cell"):
        edges_of(f"{before}cy,{cell}\n")


def test_targets_with_spaces_are_lists_unless_a_source_has_one_too(edges_of):
    with pytest.raises(InputError, match="list in a cell"):
        edges_of(HANDLES + "cy,bo ann\n")
    assert edges_of(HANDLES + "cy,Bo Kim\nA B,cy\n").endswith("cy>Bo Kim A B>cy")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (NUMBERS + "ann,1\n2,ann\n", "1>2 ann>1 2>ann"),
        (NUMBERS + "=1+1,2\n", "1>2 =1+1>2"),
        (HANDLES + "5,6\n7,8\nsum,bo\n", "ann>bo 5>6 7>8 sum>bo"),
        ("#tag,ann\nann,bo\nbo,ann\n", "#tag>ann ann>bo bo>ann"),
        ("1,2,{}\n" * 1000 + "2,3,{'weight': 3}\n", "1>2 2>3:3"),
        ("source,target,label\n" + "1,2,\n" * MANY + "1,3,met in May\n", "1>2 1>3"),
    ],
    ids=short,
)
def test_a_later_row_is_read_as_what_it_is(edges_of, content, expected):
    assert distinct(edges_of(content)) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (NUMBERS + "followee,follower\n3,4\n", "line 302: .* repeats the header"),
        ("did,subject\n" + "did:a,did:b\n" * MANY + "did:a,at://did:b/post/1\n", "is a post"),
        ("ann,bo,cy\nbo,ann\ncy,ann\nann,bo\n", "line 1 has 3 columns"),
        ("A B,C D\nsource,target\nC D,A B\n", "repeats the header"),
        (NUMBERS + "#tag,ann\n", "'#tag', 'ann' may stand for a missing id"),
        ("source,target,type\n" + "1,2,Directed\n" * MANY + "1,3,block\n", "other kinds"),
        (HANDLES + "user_id,follower_id\ncy,di\n", "line 302: .* repeats the header"),
        ("source,target,label\n" + "1,2,\n" * MANY + "1,3,mention\n", "other kinds"),
        ("source,target,category\n" + "1,2,friend\n" * MANY + "1,3,block\n", "other kinds"),
        ("user_id,retweeted_id\n" + "1,\n" * MANY + f"1,{2**60}\n", "'retweeted_id' may"),
        ("user_id,following\n" + "1,\n" * MANY + "2,True\n", "'following' may"),
        ("".join(f"{n},name{n}\n" for n in range(MANY)) + "1,2\n", "column names or accounts"),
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


def test_a_key_beyond_the_first_block_is_not_passed_over(edges_of, monkeypatch):
    monkeypatch.setattr("graphkit.core.io.json_lines.LONGEST_ROW", 200)
    first, edge = [{"source": 1, "target": 2}] * 50, {"source": 1, "target": 3}
    assert distinct(edges_of(json_lines(*first, edge | {"lang": "en"}), "e.jsonl")) == "1>2 1>3"
    content = json_lines(*first, edge | {"deleted": True})
    with pytest.raises(InputError, match="only later lines have 'deleted'"):
        edges_of(content, "e.jsonl")
    assert distinct(edges_of(content, "e.jsonl", where="deleted=false,")) == "1>2"


def test_blueskys_event_stream_gives_its_follows(edges_of):
    def event(collection, subject):
        commit = {"operation": "create", "collection": collection, "record": {"subject": subject}}
        return {"did": "did:a", "kind": "commit", "commit": commit}

    follow, block = event("app.bsky.graph.follow", "did:b"), event("app.bsky.graph.block", "did:c")
    like, notice = (
        event("app.bsky.feed.like", {"uri": "at://x"}),
        {"did": "did:a", "kind": "account"},
    )
    for events in ([follow, block], [notice, like, follow, block]):
        assert edges_of(json_lines(*events), "e.jsonl") == "did:a>did:b"


def test_a_keys_values_may_change_their_type(edges_of):
    rows = [(1, 2.0, 2)] * MANY + [("ann", 2**64 - 1, 1.234), ("bo", float("nan"), 1)]
    content = json_lines(*({"source": a, "target": b, "weight": w} for a, b, w in rows))
    assert (
        distinct(edges_of(content, "e.jsonl", decimal="comma", ids="exact"))
        == f"1>2:2 ann>{2**64 - 1}:1.234"
    )
    with pytest.raises(InputError, match=r"line 1: .* float"):
        edges_of(json_lines({"source": 1, "target": 2.0**60}), "e.jsonl")


def test_the_decimal_mark_is_that_of_a_json_files_text_and_not_of_its_numbers(edges_of, tmp_path):
    rows = [{"source": 1, "target": n, "weight": w} for n, w in ((2, "0,5"), (3, 1.125))]
    assert edges_of(json_lines(*rows), "e.jsonl", decimal="comma") == "1>2:0.5 1>3:1.125"
    table = read_table(TableSource(tmp_path / "e.jsonl", decimal=","), {"weight": ""})
    assert table.numbers("weight").tolist() == [0.5, 1.125]


def test_a_stream_may_open_with_notices_or_hold_nothing_else(edges_of):
    notices = json_lines({"delete": {"status": {"id": 1}}}, {"limit": {"track": 3}}) * MANY
    cut_emoji = json_lines(RETWEET | {"text": "\ud83d"})
    assert edges_of({"a.jsonl": notices, "b.jsonl": notices + cut_emoji}, retweets=True) == "1>2"
    assert edges_of.counts["other_lines"] == 4 * MANY
    with pytest.raises(InputError, match="is empty"):
        edges_of("\n\n", "e.jsonl")


@pytest.mark.parametrize(
    "rows",
    ["ann,11\nbo,12\nTotal,2\n", "Total,2\nann,11\n", "1,2\nsum,3\n", "a,b\nGrand Total,2\n"],
)
def test_a_row_that_may_be_a_total_is_never_dropped(edges_of, rows):
    with pytest.raises(InputError, match=r"row of totals.*--ids exact"):
        edges_of(f"source,target\n{rows}")
    expected = rows.strip().replace(",", ">").replace("\n", " ")
    assert edges_of(f"source,target\n{rows}", ids="exact") == expected


def test_a_total_of_weights_lacks_an_end(edges_of):
    assert edges_of("source,target,weight\n1,2,3\nTotal,,3\n") == "1>2:3"
    assert edges_of.counts["blank_rows"] == 1


@pytest.mark.parametrize("last", ["Total,2,2", "Total,,2", "Total,,"])
def test_a_row_of_totals_is_no_participant(tmp_path, last):
    (tmp_path / "t.csv").write_text(f"participant,post,author\np1,91,11\np2,92,12\n{last}\n")
    table = read_table(TableSource(tmp_path / "t.csv"), {"participant": "", "author": ""})
    with pytest.raises(InputError, match="line 4: 'Total' may begin a row of totals"):
        table.ids("participant", None)
    assert table.ids("participant", "exact").to_pylist() == ["p1", "p2", "Total"]


@pytest.mark.parametrize("before", [1, MANY])
@pytest.mark.parametrize(
    ("name", "edge", "none", "wanted"),
    [
        ("is_following", "True", "False", "true"),
        ("Source follows target", "1", "0", "true"),
        ("edge_exists", "x", "", "true"),
        ("unfollowed", "", "yes", "false,"),
    ],
)
def test_a_flag_that_an_edge_exists_must_be_chosen(edges_of, before, name, edge, none, wanted):
    content = f"source,target,type,{name}\n" + f"1,2,follow,{edge}\n" * before
    assert distinct(edges_of(content)) == "1>2"
    content += f"1,3,follow,{none}\n"
    with pytest.raises(InputError, match=f"--where '?{name}={wanted}"):
        edges_of(content)
    assert distinct(edges_of(content, where=f"{name}={wanted}")) == "1>2"


def test_a_flag_is_heeded_without_a_header_in_memory_and_among_retweets(edges_of, study):
    with pytest.raises(InputError, match="no known header"):
        edges_of("1,2,True\n1,3,False\n")
    with pytest.raises(InputError, match="--where has_retweeted=true"):
        edges_of("source,target,has_retweeted\n1,2,no\n", retweets=True)
    frame = pd.DataFrame({"source": [1, 1], "target": [2, 3], "follows": [True, False]})
    with pytest.raises(InputError, match='`where="follows=true"`'):
        study.build(frame)
    study.build(frame, where="follows=true")
    assert list(built_edges(study)) == [("1", "2")]


@pytest.mark.parametrize(
    ("names", "retweets"),
    [
        ("verified,mutual", False),
        ("follows_back,followed_by", False),
        ("following,followers_count", False),
        ("verified,friend_id", False),
        ("is_following,deleted", True),
        ("retweeted,tweet_id", True),
    ],
)
def test_a_flag_that_only_describes_stops_nothing(edges_of, names, retweets):
    content = f"source,target,{names}\n1,2,True,1\n1,3,False,0\n"
    assert edges_of(content, retweets=retweets) == "1>2 1>3"


@pytest.mark.parametrize("count", [60, MANY, 2000])
@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("1\t2\n2\t3\n", "1>2 2>3"),
        ("# target source\n1 2\n", "2>1"),
        ("\nfollowee,follower\nann,bo\n", "bo>ann"),
        ("1 2 {'weight': 3}\n", "1>2:3"),
    ],
    ids=short,
)
def test_many_comments_may_come_first(edges_of, count, rows, expected):
    assert edges_of("# Collected in May, with the consent of all\n" * count + rows) == expected


def test_too_many_comments_are_refused_as_such(edges_of):
    with pytest.raises(InputError, match="no whole row within its first"):
        edges_of("# Collected in May\n" * 40_000 + "1,2\n")


def test_what_only_resembles_another_shape_is_read(edges_of):
    assert edges_of("#follows of ann\nann of\nof ann\n") == "ann>of of>ann"
    assert edges_of("% BIP survey\n1 2\n") == "1>2"
    assert edges_of("source,target,tweet_id,retweets\n1,2,9,50\n", retweets=True) == "1>2"
    assert len(edges_of("".join(f"{n},u{n % 9}\n" for n in range(MANY))).split()) == MANY
    nodes = 'node [ id 0 label "directed 1" ] node [ id 1 label "graph [x]" ]'
    gml = f"graph [ directed 1 {nodes} edge [ source 0 target 1 ] ]"
    assert edges_of(gml, "g.gml") == "directed 1>graph [x]"
