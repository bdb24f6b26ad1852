"""Tables as other tools write them are read right, or refused by name with advice that works."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

from graphkit.errors import InputError
from tests.support import built_edges

TWEET = '"Today:\nsource,target\n1,2,3,4\n""so"" it goes"'
LONG, ZEROED = 2**60, 1152921504606840000


def short(value):
    return repr(value)[:40]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f"id,text,user_id,retweeted_user_id\n9,{TWEET},1,2\n8,{TWEET},3,\n", "1>2"),
        ("id,user_id,retweeted_id,retweeted_user,retweeted_user_id\n9,1,8,bo,2\n", "1>2"),
        ("author_id,author.id,source,retweeted_user_id,retweeted_username\n1,1,Web,2,bo\n", "1>2"),
        ("screen_name,user_id,retweet_status_id,retweet_screen_name\nann,1,8,bo\n", "ann>bo"),
        (
            "ann,bo,{'weight': 5, 'retweet': 3, 'reply': 2}\nbo,cy,{'weight': 1, 'quote': 1}",
            "ann>bo:3",
        ),
        ("ann bo {}\nbo cy {'weight': 2.5}\n", "ann>bo bo>cy:2.5"),
        ("Vertex 1,Vertex 2,Relationship\n1,2,Retweet\n1,3,Replies to\n2,2,Tweet\n", "1>2"),
        ("% asym posweighted\n1\t2 3 1000\n2\t3 1 1001\n", "1>2:3 2>3"),
    ],
    ids=short,
)
def test_retweets(edges_of, content, expected):
    assert edges_of(content, retweets=True) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("did,subject\ndid:plc:a,did:plc:b\n", "did:plc:a>did:plc:b"),
        ("follower,followee,from,to\nann,bo,2020-01-01,2021-01-01\n", "ann>bo"),
        ("user_id,friend_id,followers_count\n101,5,3\n", "101>5"),
        ("Source,Target,Type,Label,Weight\na,b,Directed,,2\nb,c,Undirected,,1\n", "a>b:2 b>c"),
        ("source,target,relation\na,b,coauthor\nb,c,coauthor\n", "a>b b>c"),
        ('"from" "to"\n"1" "Ann Lee" "bo"\n"2" "bo" "Ann Lee"\n', "Ann Lee>bo bo>Ann Lee"),
        ('"from" "to"\n"3" "a" "b"\n"1" "b" "c"\n', "a>b b>c"),
        ("| from | to |\n+------+----+\n|    1 |  2 |\n1 row in set (0.00 sec)\n", "1>2"),
        ("# target source\n1\t2\n", "2>1"),
        ("source,target\nann,bo\nann,\n,bo\nbo,N/A\n", "ann>bo"),
        ("1,2,2024-03-01\n2,3,2024-03-02\n", "1>2 2>3"),
        ("source,target,state,seed\n1,2,MT,replit\n2,3,RE,ann\n", "1>2 2>3"),
        (
            "did,collection,subject\nd:a,app.bsky.graph.follow,d:b\nd:a,app.bsky.graph.block,d:c\n",
            "d:a>d:b",
        ),
        ("Ann Lee\tBo Kim\nBo Kim\tCy Ray\n", "Ann Lee>Bo Kim Bo Kim>Cy Ray"),
        ("source,target,weight\n1,2,5,\n2,3,6,\n", "1>2:5 2>3:6"),
        (" source | target \n--------+--------\n      1 |      2\n(1 row)\n", "1>2"),
        ("source,target\n------,------\n1,2\n\n(1 rows affected)\n", "1>2"),
        (f"source,target\n{10**18},{LONG}\n", f"{10**18}>{LONG}"),
        ("follower,followee\n0,11\n0,12\n0,13\n", "0>11 0>12 0>13"),
        ("source,target\na,total\ntotal,a\n", "a>total total>a"),
    ],
    ids=short,
)
def test_follows(edges_of, content, expected):
    assert edges_of(content) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,author_id,text\n8,1,Good morning to you\n9,2,Walk from home to\n", "table of posts"),
        ("id,user_id,retweeted_id\n91,1,81\n", "'retweeted_id' may hold"),
        (f"user_id,retweeted_id\n1,{LONG}\n", "'retweeted_id' may hold"),
        ("from_user_id,text,to_user_id\n1,hi,2\n", "table of posts"),
        ("user_id,source,following,friends_count\n1,Web,False,3\n", "table of profiles"),
        ("user_id,followers,following\n1,5,2\n2,9,1\n", "table of profiles"),
        ("screen_name,following\nann,30\nbo,8\n", "'following' may hold"),
        ("user,retweeted\n101,0\n101,1\n", "'retweeted' may hold"),
        ("did,subject\ndid:plc:a,at://did:plc:b/post/1\n", "'subject' may hold"),
        ("source,target,count,n\n1,2,3,4\n", "could be the weight"),
        ("1600000000,101,102\n1600000009,102,103\n", "3 columns and no known header"),
        ("ann\nbo\nbo\ncy,di\n", "no rows with two columns"),
        ("V1,V2,V3\n0,1,0\n0,0,1\n1,0,0\n", "cannot tell who follows whom"),
        ("ann bo cy di\ncy ann di ed\nbo ann cy ed\n", "adjacency list"),
        ("source,target\n99999,1e+05\n", "scipen"),
        ("window.YTD.following.part0 = [\n", "Twitter archive"),
        ("101\n102\n", "list for each account"),
        ("source,target\n#REF!,1\n1,2\n", "line 2: '#REF!' is a spreadsheet's error"),
        ("source,target\nann,#WERT!\n", "spreadsheet's error"),
        ("source,target\n1,2\n#ИМЯ?,3\n", "spreadsheet's error"),
        ("source,target\n'1,'2\n", "mark for text"),
        ("source;target\n1.300.000.000.000.000;2\n", "float"),
        ("screen_name,follower,following\nann,120,300\nbo,450,210\n", "counts, flags"),
        ("user,day,following\nann,1,30\nann,2,31\n", "'following' may hold"),
        ("user_id,following\n101,Y\n102,N\n", "'following' may hold"),
        ("V1,V2,V3\n9,1,2\n", "cannot tell who follows whom"),
        ("user,friend1,friend2,friend3\nann,bo,cy,\n", "adjacency list"),
        ("5,101,102\n3,102,103\n5,103,101\n", "3 columns and no known header"),
        ("101 102 103\n102 103 101\n103 101 102\n", "3 columns and no known header"),
    ],
    ids=short,
)
def test_a_doubtful_column_is_not_taken(edges_of, content, cause):
    with pytest.raises(InputError, match=cause):
        edges_of(content)


@pytest.mark.parametrize("chosen", [{}, {"source": "1", "target": "2"}], ids=["found", "chosen"])
@pytest.mark.parametrize(
    ("content", "shape"),
    [
        ("0 1 0 0 1\n0 0 1 0 0\n1 0 0 0 0\n0 0 0 0 1\n1 0 0 0 0\n", "adjacency matrix"),
        ('"a" "b" "c"\n"a" 0 1 0\n"b" 0 0 1\n"c" 1 0 0\n', "one row for each edge"),
        ("user,other\nann,bo\nbo,ann\n", "column names or accounts"),
        (",11,12,13\n11,0,5,2\n12,1,0,3\n13,1,1,0\n", "adjacency matrix"),
        ("0,1,2,3\n0,1,0,1\n1,0,0,0\n0,1,0,1\n0,0,1,0\n", "adjacency matrix"),
        ("source,target\n" + "1,2\n" * 300 + "5,7;8\n", "list in a cell"),
        ('source,target\nann,"xi,yo"\nbo,ann\n', "lists in its cells"),
        ("source,target\n1,2\n\nid,label\n1,ann\n", "another table"),
        ("1 2 3 4\n2 1 3\n3 1\n", "adjacency list"),
        ("1: 2\n2: 3\n", "adjacency list"),
        ("user,following\n101,102 103\n102,101\n", "lists in its cells"),
        ("ann\tbo;cy\nbo\tann\n", "lists in its cells"),
        ('source,target\n1,"(2, 3)"\n', "list in a cell"),
        ("source,target\n1,[2]\n", "list in a cell"),
        ("id,label\n1,ann\n2,bo\n\nsource,target\n1,2\n", "cannot tell|nodes stand"),
        ("id,label\n" + "ann,Ann\n" * 300 + "source,target\nann,bo\n", "cannot tell|nodes stand"),
        ("1,ann\n2,bo\n1,2\n", "in a row that is no edge"),
        ("1 ann\n2 bo\n#\n1 2\n", "TGF"),
        ("nodedef>name,label\n1,a\nedgedef>node1,node2\n1,2\n", "GDF"),
        ("/* made by a tool */\ndigraph {\na -> b\n}\n", "DOT"),
        ("-- A dump\nINSERT INTO follows VALUES(1,2);\n", "SQL dump"),
        ("COPY follows (a, b) FROM stdin;\n1\t2\n2\t3\n\\.\n", "SQL dump"),
        ("(1, 2)\n(1, 3)\n", "printed tuples"),
        ("% bip unweighted\n1 1\n", "bipartite"),
        ("% asym dynamic\n1 2 1 5\n1 2 -1 7\n", "removed"),
        ("source,target,relation\na,b,knows\nb,c,likes\n", "other kinds of relation"),
        ("source,target,label\n1,2,follow\n1,3,like\n2,3,spam\n", "other kinds of relation"),
    ],
    ids=short,
)
def test_another_shape_is_refused_by_name_whatever_columns_are_chosen(
    edges_of, content, shape, chosen
):
    with pytest.raises(InputError, match=shape):
        edges_of(content, **chosen)


@pytest.mark.parametrize(
    ("content", "advice", "expected"),
    [
        ("source,target\nx1,NA\nx2,NA\nx1,x2\n", "--missing NA", "x1>x2"),
        ("source,target\n5,-1\n6,-1\n5,6\n", "--missing=-1", "5>6"),
        ("source,target\nann,bo\nNone,None\n", "--missing None", "ann>bo"),
        ("source,target\nann,nan\nnan,bo\n", "--ids exact", "ann>nan nan>bo"),
        ("source,target\nann,bo\nann,[deleted]\n", "--missing '[deleted]'", "ann>bo"),
        ('source,target\n"Lee, A",Bo\nBo,"Lee, A"\n', "--ids exact", "Lee, A>Bo Bo>Lee, A"),
        ("source,target\nann,11\ntotal,12\nsum,3\n", "--ids exact", "ann>11 total>12 sum>3"),
        ("source,target\n8,3\n#1,2\n", "--ids exact", "8>3 #1>2"),
        ("1 2 1082040961\n3 4 1082155839\n", "--source 1 --target 2", "1>2 3>4"),
        ("1;2;0,5\n2;3;1,5\n", "--source 1 --target 2", "1>2 2>3"),
        ('1,2,"two\nlines"\n2,3,one\n', "--source 1 --target 2", "1>2 2>3"),
        ("ann,bo\ncy,di\n", "--source 1 --target 2", "ann>bo cy>di"),
        ("user_id,author_id,friend_id\n1,2,3\n", "--source author_id --target friend_id", "2>3"),
        ("user_id,following\n11,12\n", "--source user_id --target following", "11>12"),
        ("source;target;weight\n1;2;1.234\n2;3;12\n", "--decimal comma", "1>2:1234 2>3:12"),
        ("source;target;weight\n1;2;1.234\n2;3;12\n", "--decimal point", "1>2:1.234 2>3:12"),
        (f"source,target\n{ZEROED},{ZEROED * 2}\n", "--ids exact", f"{ZEROED}>{ZEROED * 2}"),
        ("source,target,sign\n1,2,1\n1,3,-1\n", "--where sign=VALUE", "1>2"),
        ("source,target,type\n1,2,follow\n1,3,mention\n", "--where type=follow", "1>2"),
        (
            "did,operation,subject\ndid:a,create,did:b\ndid:a,delete,\n",
            "--where operation=create",
            "did:a>did:b",
        ),
    ],
    ids=short,
)
def test_a_refusals_advice_gives_the_right_edges(edges_of, content, advice, expected):
    with pytest.raises(InputError, match=re.escape(advice)):
        edges_of(content)
    words = shlex.split(advice.replace("VALUE", "1").replace("--missing=", "--missing "))
    options = {flag[2:]: value for flag, value in zip(words[::2], words[1::2], strict=True)}
    assert edges_of(content, **options) == expected


@pytest.mark.parametrize("chosen", [{}, {"source": "1", "target": "2"}], ids=["found", "chosen"])
@pytest.mark.parametrize("marks", [("FALSE", "TRUE"), ("", "x"), ("no", "yes"), (".", "1")])
@pytest.mark.parametrize("header", [",ann,bo,cy,di", "user,p,q,r,s"])
def test_a_matrix_of_any_marks_is_refused_by_name(edges_of, header, marks, chosen):
    rows = "ann,0,1,0,1\nbo,1,0,0,0\ncy,0,1,0,1\n".replace("0", marks[0]).replace("1", marks[1])
    with pytest.raises(InputError, match="is an adjacency matrix"):
        edges_of(f"{header}\n{rows}", **chosen)


@pytest.mark.parametrize(
    "odd", ["dependabot[bot]", "[FaZe]Rain", "list", "name", "to", "Ann (she/her)"]
)
def test_an_odd_handle_is_an_account(edges_of, odd):
    content = f"source,target\nann,bo\ncy,bo\ndi,bo\n{odd},ann\nann,{odd}\n"
    assert edges_of(content) == f"ann>bo cy>bo di>bo {odd}>ann ann>{odd}"


def test_signs_without_a_header_are_not_passed_over(edges_of):
    content = "1 2 1\n1 3 -1\n2 3 1\n4 1 1\n"
    with pytest.raises(InputError, match="no known header"):
        edges_of(content)
    assert edges_of(content, source="1", target="2", where="3=1") == "1>2 2>3 4>1"


@pytest.mark.parametrize("cell", ["2.0", '"102,103"'])
def test_exact_ids_are_not_advised_where_they_would_split_an_account(edges_of, cell):
    with pytest.raises(InputError, match=r"with ids as text\.$"):
        edges_of(f"source,target\n2,1\n1,{cell}\n")


@pytest.mark.parametrize("ids", [None, "handles"])
@pytest.mark.parametrize("word", ["NA", "None", "NULL", "nan", "#N/A", "\\N", "<NA>"])
def test_among_numbers_a_word_for_nothing_is_a_blank(edges_of, word, ids):
    assert edges_of(f"source,target\n{word},1\n1,2\n-3,{word}\n", ids=ids) == "1>2"
    assert edges_of.counts["blank_rows"] == 2


def test_a_lone_word_among_many_numbers_may_be_a_blank(edges_of):
    content = "source,target\n" + "1,2\n" * 20 + "3,suspended\n" * 2
    with pytest.raises(InputError, match="--missing suspended"):
        edges_of(content)
    assert set(edges_of(content, missing="suspended").split()) == {"1>2"}
    assert edges_of(content, ids="exact").endswith("3>suspended")


@pytest.mark.parametrize(
    ("content", "chosen", "expected"),
    [
        ("source,target,value\n1,2,3\n", {"weight": "value"}, "1>2:3"),
        ("source,target,retweets,replies\n1,2,3,1\n", {"weight": "retweets"}, "1>2:3"),
        ("source,target,0\n1,2,3\n", {"weight": "0"}, "1>2:3"),
        ("source,target,retweets,replies\n1,2,3,1\n1,3,0,2\n", {"weight": "retweets"}, "1>2:3"),
    ],
    ids=short,
)
def test_a_row_that_may_not_be_one_retweet(edges_of, content, chosen, expected):
    with pytest.raises(InputError, match=r"--weight.*--where"):
        edges_of(content, retweets=True)
    assert edges_of(content, retweets=True, **chosen) == expected


@pytest.mark.parametrize(
    ("column", "edge", "other", "advice"),
    [
        ("type", "Retweet", "Replies to", "type=Retweet"),
        ("category", "retweet", "mention", "category=retweet"),
        ("is_retweet", "TRUE", "FALSE", "is_retweet=true"),
        ("is_rt", "1", "0", "is_rt=true"),
        ("is_reply", "False", "True", "is_reply=false,"),
    ],
)
def test_only_where_selects_the_retweets_of_a_plain_table(edges_of, column, edge, other, advice):
    content = f"source,target,{column}\n" + f"5,6,{other}\n" * 250 + f"1,2,{edge}\n"
    with pytest.raises(InputError, match=f"--where {advice}"):
        edges_of(content, retweets=True)
    assert edges_of(content, retweets=True, where=advice) == "1>2"


def test_a_target_that_is_named_for_retweets_does_not_hide_other_kinds(edges_of):
    assert edges_of("user,retweet_user,is_quote\n1,2,true\n", retweets=True) == "1>2"
    with pytest.raises(InputError, match="--where type=retweet"):
        edges_of("user,original_user,type\n1,2,retweet\n1,3,reply\n", retweets=True)


def test_a_relation_between_the_ids_needs_their_numbers(edges_of):
    content = "ann followed_by bo\nbo followed_by cy\n"
    with pytest.raises(InputError, match="no known header: 'ann', 'followed_by', 'bo'"):
        edges_of(content)
    assert edges_of(content, source="3", target="1") == "bo>ann cy>bo"


def test_every_flag_is_heeded(edges_of):
    content = "source,target,active,is_following\n1,2,true,true\n1,3,true,false\n"
    with pytest.raises(InputError, match="--where is_following=true"):
        edges_of(content)
    content += "1,4,false,true\n"
    with pytest.raises(InputError, match="--where 'is_following=true&active=true'"):
        edges_of(content, where="is_following=true")
    assert edges_of(content, where="is_following=true&active=true") == "1>2"


def test_given_blanks_are_the_only_ones(edges_of):
    content = "source,target\nAnn,null\nnull,NA\n"
    assert edges_of(content, ids="handles", missing="NA") == "ann>null"
    assert edges_of(content, ids="handles", missing="") == "ann>null null>na"


def test_an_error_in_an_old_workbook_is_no_blank(edges_of):
    with pytest.raises(InputError, match=r"line 3: '#NAME\?'"):
        edges_of((Path(__file__).parents[1] / "fixtures/error.xls").read_bytes(), "e.xls")


def test_a_word_is_a_blank_in_every_file_or_in_none(edges_of):
    files = {"a.csv": "source,target\n1,NA\n1,2\n", "b.csv": "source,target\nann,bo\n"}
    with pytest.raises(InputError, match="--missing NA"):
        edges_of(files)
    assert edges_of(files, ids="exact") == "1>NA 1>2 ann>bo"


def test_kinds_of_relation_are_compared_across_files(edges_of):
    with pytest.raises(InputError, match="'cites', 'knows'"):
        edges_of(
            {f"{kind}.csv": f"source,target,type\n1,2,{kind}\n" for kind in ("cites", "knows")}
        )
    with pytest.raises(InputError, match=r"'retweet'.*other kinds of relation than follows"):
        edges_of("source,target,type\n1,2,retweet\n")
    with pytest.raises(InputError, match="No row is of this graph's kind"):
        edges_of("Vertex 1,Vertex 2,Relationship\n1,2,Retweet\n")


@pytest.mark.parametrize("telling_first", [True, False])
def test_one_decimal_mark_for_all_batches(edges_of, monkeypatch, telling_first):
    monkeypatch.setattr("graphkit.core.io.text.LONGEST_ROW", 100)
    rows = ["1;2;1.234,5\n", "1;2;1.234\n" * 50][:: 1 if telling_first else -1]
    found = edges_of("source;target;weight\n" + "".join(rows))
    assert set(found.split()) == {"1>2:1234", "1>2:1234.5"}
    with pytest.raises(InputError, match="one decimal mark"):
        edges_of("source;target;weight\n" + "1;2;0.5\n" * 50 + "".join(rows))


def test_a_workbooks_error_is_no_blank(study, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "e.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["source", "target"], ["ann", "bo"], ["bo"]]):
            sheet.write_row(number, 0, row)
        sheet.write_formula("B3", "=-cy", value="#NAME?")
    with pytest.raises(InputError, match=r"line 3: '#NAME\?'"):
        study.build(tmp_path / "e.xlsx")


def test_a_build_counts_other_kinds_and_warns_of_sides_that_never_meet(study, caplog):
    edges = pd.DataFrame({"user": ["ann", "bo", "cy"], "friend_id": [1, 2, 3]})
    edges = edges.assign(type=["follow", "block", "follow"], lang=["en", "en", "fr"])
    assert study.build(edges, where="lang=EN&type=follow")["other_posts"] == 2
    assert list(built_edges(study)) == [("ann", "1")]
    assert "never meet" in caplog.text


def test_options_that_are_not_given_are_recorded_as_missing(study, edges_file):
    recorded = study.build(edges_file)["options"]
    names = ["source", "target", "weight", "ids", "separator", "decimal", "where", "missing"]
    names += ["from_", "to", "time", "dates"]
    assert recorded == dict.fromkeys(names) | {"encoding": "utf-8"}
