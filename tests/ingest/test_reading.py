import gzip

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.sparse

from graphkit.errors import InputError
from tests.support import built_edges

A, B, C = (str(2**53 + step) for step in range(3))
EDGES = {(A, B): None, (B, C): None, (C, A): None}


def rows(layout):
    return "".join(layout.format(a=a, b=b, n=n) for n, (a, b) in enumerate(EDGES))


SAVED = {
    "plain": "source,target\n" + rows("{a},{b}\n"),
    "no header": rows("{a},{b}\n").strip(),
    "tabs": "src\tdst\n" + rows("{a}\t{b}\n"),
    "ragged spaces": rows("  {a}   {b} \n"),
    "quoted": '"source","target"\n' + rows('"{a}","{b}"\n'),
    "followee first": "Followee_ID,Follower_ID\n" + rows("{b},{a}\n"),
    "user and follower": "user_id,follower_id\n" + rows("{b},{a}\n"),
    "names beside ids": "follower,follower_id,followee,followee_id\n" + rows("x,{a},y,{b}\n"),
    "user and friend": "user_id,friend_id\n" + rows("{a},{b}\n"),
    "index column": ",source,target\n" + rows("{n},{a},{b}\n"),
    "R's row names": '"from" "to"\n' + rows('"{n}" "{a}" "{b}"\n'),
    "commented header": "# a crawl, March\n# target,source\n" + rows("{b},{a}\n"),
    "comments between": "% graph\n" + rows("{a} {b}\n# 1 2\n\n"),
    "spreadsheet": "\ufeffMy crawl;\r\n;\r\nSOURCE ; Target\r\n" + rows("{a}; {b}\r\n") + ";\r\n",
    "old Mac lines": "source,target\r" + rows("{a},{b}\r"),
    "joined with cat": rows("source,target\n{a},{b}\n"),
    "joined from Excel": rows("\ufeffsource,target\n{a},{b}\n"),
    "a database's null": "source,target\n" + rows("{a},{b}\n{a},\\N\n"),
    "text over lines": "source,target,bio\n" + rows('{a},{b},"one, two,\nthree, four"\n'),
    "in a code fence": "```csv\nsource,target\n" + rows("{a},{b}\n") + "```\n",
    "a separator at each end": rows("{a},{b},\n"),
    "weights of one": "Source,Target,Weight\n" + rows("{a},{b},1.0\n"),
}


def build(study, content, name="edges.csv", **options):
    path = study.path.parent / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return study.build(path, **options)


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_gives_the_same_graph(study, way):
    build(study, SAVED[way])
    assert built_edges(study) == EDGES


@pytest.mark.parametrize(
    ("pair", "place"), [("user2,user1", 0), ("user2,user1", 2), ("u,v", 0), ("friend,user", 2)]
)
def test_ids_that_look_like_a_header(study, pair, place):
    edges = ["user3,user4", "user4,u", "user1,user3"]
    edges.insert(place, pair)
    build(study, "\n".join(edges))
    assert set(built_edges(study)) == {tuple(edge.split(",")) for edge in edges}


def test_gzip_and_other_encodings(study):
    build(study, gzip.compress(SAVED["plain"].encode("utf-16")), "E.CSV.GZ", encoding="utf-16")
    assert built_edges(study) == EDGES


def test_everything_left_out_is_counted(study):
    facts = build(study, "# title\nsource,target\n1,2\n1,2\n3,3\n4,\n\n2,1\n")
    counted = ("rows", "edges", "repeats", "self_loops", "blank_rows", "other_lines", "nodes")
    assert [facts[name] for name in counted] == [5, 2, 1, 1, 1, 2, 3]


@pytest.mark.parametrize("odd", ["007", "-7", "+7", "#tag", "é 😀", str(2**64), str(2**64 - 1)])
def test_an_id_comes_back_as_it_was_written(study, odd):
    build(study, f"source,target\n{odd},7\n7,{odd}\n")
    assert set(built_edges(study)) == {(odd, "7"), ("7", odd)}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("source,target\n", "no edges"),
        ("source,target\n1,2\n\n3\n", "line 4 has 1 columns"),
        ("1 2\n3 4\n5 6 7\n", "line 3 has 3 columns"),
        ("source,target\n1,2\n# note\n1.15292E+18,3\n", "line 4: .* float"),
        ("source,target\n1,2.0\n", "line 2: .* float"),
        ("source;target\n1;1\u00a0152\u00a0921\n", "line 2: .* float"),
        ("source,target,weight\n1,,\n1,2,1\n2,3,\n", "line 4: the weight is missing"),
        ("source,target,weight\n1,2,-1\n", "line 2: .* negative"),
        ("source,target,weight\n1,2,many\n", "line 2: .* not a number"),
        ("source;target;weight\n1;2;1,234\n", "thousands"),
        ('source,target\n1,"2\n3,4"\n', "line break"),
        ("source,target\n1," + "x" * 2000, "line 2: .* longer"),
        ('source\ttarget\tbio\n1\t2\thi\n3\t4\t"Be you\n5\t6\tx\n', "line 3: a quote opens"),
        ('name,source,target\n"Al,1,2\nBo 5",3,4\nCy,5,6\n', "line 2: a quote opens"),
        ("source,target\n1,2\ntarget,source\n4,3\n", "line 3: .* repeats the header"),
        (",0,1\n0,101,202\n1,202,303\n", "`source` and `target`"),
        ("0,1\n1001,2002\n2002,3003\n", "column names or accounts"),
        ("0,11,22\n2,22,33\n3,33,11\n7,44,11\n", "3 columns and no known header"),
        ("id,label\n1,2\n", "`source` and `target`"),
        ("left,right\nann,bob\n", "`source=1` `target=2`"),
        ("source,target,target\n1,2,3\n", "two columns named"),
        ("source,target\n@Ann,bob\nann,cy\n", "'@Ann' and 'ann'.*`ids=\"handles\"`"),
        ("source,target\nzoë,bob\nzoe\u0308,cy\n", '`ids="handles"`'),
        ("source,target\n\uff11,2\n", "full-width"),
        ("source,target\nzoë,ann\n".encode("cp1252"), "`encoding"),
        (SAVED["plain"].encode("utf-16"), "`encoding"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_input_names_the_cause_and_leaves_the_study_alone(study, content, message):
    build(study, SAVED["plain"], "good.csv")
    with pytest.raises(InputError, match=message):
        build(study, content)
    assert built_edges(study) == EDGES


def test_a_cut_gzip_file_is_refused(study):
    numbers = np.random.default_rng(0).integers(10**9, size=(200_000, 2))
    packed = gzip.compress(pd.DataFrame(numbers).to_csv(header=False, index=False).encode(), 1)
    with pytest.raises(InputError, match=r"e\.csv\.gz is cut"):
        build(study, packed[:-20_000], "e.csv.gz")


def test_the_line_of_a_fault_far_into_a_file(study):
    with pytest.raises(InputError, match="line 400003:"):
        build(
            study,
            "source,target,weight\n"
            + "10,20,1\n" * 200_000
            + "# x\n"
            + "10,20,1\n" * 200_000
            + "1,2,-1\n",
        )


@pytest.mark.parametrize(("mode", "accounts"), [("handles", 2), ("exact", 4)])
def test_handles_or_exact_ids(study, mode, accounts):
    assert build(study, "source,target\n@Ann,bob\nBob,ann\n", ids=mode)["nodes"] == accounts


def test_columns_by_name_or_number(study):
    build(study, "who;whom;times\nann;bob;0,5\n", source="whom", target="WHO", weight="times")
    assert built_edges(study) == {("bob", "ann"): 0.5}
    build(study, "ann bob 3\n", source=2, target=1, weight=3)
    assert built_edges(study) == {("bob", "ann"): 3}


def test_an_unnamed_third_column_of_retweets_is_not_guessed(study):
    with pytest.raises(InputError, match="`weight=3`"):
        build(study, "1 2 5\n2 3 7\n", graph="retweets")


@pytest.mark.parametrize("kind", [pa.int64(), pa.uint64(), pa.string(), pa.decimal128(20)])
def test_parquet_ids_beside_a_blank_stay_distinct(study, tmp_path, kind):
    ends = {"source": [A, B, C, A], "target": [B, C, A, None]}
    pq.write_table(
        pa.table({k: pa.array(v).cast(kind) for k, v in ends.items()}), tmp_path / "e.parquet", 2
    )
    assert study.build(tmp_path / "e.parquet")["blank_rows"] == 1
    assert built_edges(study) == EDGES


def test_parquet_gzipped_inside_or_out(study):
    inside = pd.DataFrame(list(EDGES), columns=["source", "target"]).to_parquet(compression="gzip")
    for content in (inside, gzip.compress(inside)):
        build(study, content, "e.parquet.gz")
        assert built_edges(study) == EDGES


def test_float_ids_are_refused_only_where_digits_are_lost(study):
    study.build(pd.DataFrame({"source": [1.0, 2.0], "target": [2.0, None]}))
    assert set(built_edges(study)) == {("1", "2")}
    with pytest.raises(InputError, match=r"row 2: .* float"):
        study.build(pd.DataFrame({"source": [1.0, 2.0**53], "target": [2, 3]}))


def test_a_categorical_frame_and_a_matrix(study):
    study.build(pd.DataFrame(list(EDGES), columns=["follower", "followee"], dtype="category"))
    assert built_edges(study) == EDGES
    study.build(scipy.sparse.csr_array([[0, 2], [3, 0]]))
    assert built_edges(study) == {("0", "1"): 2, ("1", "0"): 3}


def test_folders_and_globs_read_each_table_once(study, tmp_path):
    (tmp_path / "crawl/deep").mkdir(parents=True)
    files = {
        "a.csv": "1,2",
        "deep/b.tsv": "2\t3",
        "README.txt": "My crawl",
        "_SUCCESS": "",
        ".x.csv": "8,9",
    }
    for name, text in files.items():
        (tmp_path / "crawl" / name).write_text(text)
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/c.csv").write_text("3,4")
    (tmp_path / "crawl/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "crawl/deep/loop").symlink_to(tmp_path / "crawl")
    facts = study.build([tmp_path / "crawl", f"{tmp_path}/crawl/*.csv"])
    assert (facts["files"], facts["rows"]) == (3, 3)
