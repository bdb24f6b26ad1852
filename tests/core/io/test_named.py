import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from graphkit.core.io.named import ACCOUNT, read_table
from graphkit.core.io.options import TableSource
from graphkit.errors import InputError

IDS = ["007", "NA", str(2**63 + 1)]
ROWS = list(zip(IDS, ["0.5", "", "1234.25"], strict=True))


def lines(layout):
    return "".join(
        layout.format(n=n, id=a, x=x, comma=x.replace(".", ",")) for n, (a, x) in enumerate(ROWS)
    )


SAVED = {
    "plain": "account,score\n" + lines("{id},{x}\n"),
    "spreadsheet": "\ufeffAccount list;\r\n;\r\n User ID ;SCORE\r\n"
    + lines("{id};{comma}\r\n;\r\n"),
    "quoted commas": "id,score\n" + lines('"{id}","{comma}"\n'),
    "index": ",score,id_str\n" + lines("{n},{x},{id}\n"),
    "R": '"account"\t"score"\n' + lines('"{n}"\t"{id}"\t{x}\n').replace("\t\n", "\tNA\n"),
    "spaced quotes": 'score, "account"\n' + lines('{x}, "{id}"\n'),
    "#N/A first": "score,account\n" + lines("{x},{id}\n").replace("\n,", "\n#N/A,"),
    "comments": "# exported, March\naccount|score\n" + lines("{id}|{x}\n# note\n"),
    "Netzschleuder": "# index, score\n" + lines("{id},{x}\n"),
    "joined with cat": lines("account,score\n{id},{x}\n"),
    "id beside a name": "user,user_id,score\n" + lines("Ann {n},{id},{x}\n"),
    "prose": "account,score,bio\n" + lines('{id},{x},"Paris,France,Earth\n1,000,000 fans"\n'),
}


def read(tmp_path, content, **options):
    (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(TableSource(tmp_path / "t.csv", **options), ACCOUNT, {"score": ""})


def column(tmp_path, *values):
    return read(tmp_path, "account;score\n" + "".join(f"1;{value}\n" for value in values))


def check(table):
    assert table.ids("account").to_pylist() == IDS
    np.testing.assert_array_equal(table.numbers("score"), [0.5, np.nan, 1234.25])


@pytest.mark.parametrize("way", SAVED)
def test_a_table_as_people_save_it(tmp_path, way):
    check(read(tmp_path, SAVED[way]))


def test_other_encodings_workbooks_parquet_and_frames(tmp_path):
    with pytest.raises(InputError, match="`encoding`"):
        read(tmp_path, SAVED["plain"].encode("utf-16"))
    check(read(tmp_path, SAVED["plain"].encode("utf-16"), encoding="utf-16"))
    frame = pd.DataFrame({"ID": IDS, "score": [0.5, None, 1234.25]})
    frame.to_excel(tmp_path / "t.xlsx", startrow=2, startcol=1)
    frame[::-1][::-1].set_index("ID").to_parquet(tmp_path / "t.parquet")
    for source in (tmp_path / "t.xlsx", tmp_path / "t.parquet", frame, frame.set_index("ID")):
        check(read_table(TableSource(source), ACCOUNT, {"score": ""}))


def test_a_workbooks_dates_and_flags(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "when", "flag"], [12, datetime.datetime(2023, 3, 4, 5, 6), True]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    table = read_table(TableSource(tmp_path / "t.xlsx"), ACCOUNT)
    assert (table.ids("account").to_pylist(), table.flags("flag").to_pylist()) == ([12], [True])
    assert table.times("when", None)[0] == np.datetime64("2023-03-04T05:06")


@pytest.mark.parametrize(
    ("values", "counts", "expected"),
    [
        (["1,234", "0,5"], False, [1.234, 0.5]),
        (["1,234", "1,234,567.5"], False, [1234, 1234567.5]),
        (["1.234,5", "2 000", "\u22123"], False, [1234.5, 2000, -3]),
        (["1.234", "12", "#N/A"], True, [1234, 12, np.nan]),
        (["1,234"], True, [1234]),
        (["\uff11\uff0e\uff15", "1\u00a0000\u00a0000"], False, [1.5, 1e6]),
        (["12.0", "1e3", "5.000"], True, [12, 1000, 5]),
    ],
)
def test_numbers(tmp_path, values, counts, expected):
    np.testing.assert_array_equal(column(tmp_path, *values).numbers("score", counts), expected)


def test_flags(tmp_path):
    found = column(tmp_path, "TRUE", "no", "1", "0.0", "Y", "faux", "NA").flags("score")
    assert found.to_pylist() == [True, False] * 3 + [None]


@pytest.mark.parametrize(
    "written",
    [
        "2023-03-14T15:09:00Z",
        "2023-03-14 16:09:00+01:00",
        "2023-03-14T15:09:00.000Z",
        "2023-03-14 15:09",
        "2023-03-14 15:09:00 UTC",
        "Tue Mar 14 10:09:00 -0500 2023",
        "14/03/2023 15:09",
        "3/14/23 3:09 PM",
        "14.03.2023 15:09:00",
        "2023/03/14 15:09:00",
        "1678806540",
        "1678806540000",
        "14 Mar 2023 15:09",
        "Mar 14, 2023 3:09 PM",
    ],
)
def test_times(tmp_path, written):
    others = [] if written.isdecimal() else ["2023-03-14T16:09+01:00"]
    for values in ([written], [written, *others]):
        *found, blank = column(tmp_path, *values, "").times("score", None)
        assert set(found) == {np.datetime64("2023-03-14T15:09", "us")} and np.isnat(blank)


def test_a_day_and_month_that_could_be_swapped(tmp_path):
    table = column(tmp_path, "01/01/2023", "03/04/2023")
    with pytest.raises(InputError, match=r'line 3: .* `dates="dmy"`'):
        table.times("score", None)
    assert [str(table.times("score", o)[1])[:10] for o in ("dmy", "mdy")] == [
        "2023-04-03",
        "2023-03-04",
    ]


@pytest.mark.parametrize(
    ("value", "kind", "message"),
    [
        ("1,234", ["numbers"], "thousands"),
        ("many", ["numbers"], "not a number"),
        ("-1", ["numbers", True], "whole number"),
        ("maybe", ["flags"], "neither true nor false"),
        ("31/02/2023", ["times", None], "not a date"),
        ("45000", ["times", None], "not a date"),
        ("1.15292E+18", ["ids"], "float"),
    ],
)
def test_a_bad_value_names_its_line(tmp_path, value, kind, message):
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        getattr(column(tmp_path, "", value), kind[0])("score", *kind[1:])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("account,score\n", "no rows"),
        ("who,score\n1,2\n", "needs a column named 'account'. It has: 'who', 'score'"),
        ("account,score\n1,2\n3,4,5\n", "line 3 has 3 columns"),
        ('account,score,bio\n11,2,"Be you\n12,3,x\n13,4,"y"\n', "line 2: a quote opens"),
    ],
)
def test_a_bad_table(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("values", "counts"),
    [
        (["50", "1.200"], False),
        (["0,5", "1.125"], False),
        (["5.000"], True),
        (["1.500", "2.500"], False),
    ],
)
def test_a_point_that_could_group_thousands(tmp_path, values, counts):
    with pytest.raises(InputError, match="thousands"):
        column(tmp_path, *values).numbers("score", counts)


def test_an_end_without_a_time_includes_its_day(tmp_path):
    ends = column(tmp_path, "2023-03-14", "2023-03-14T00:00:00Z").ends("score", None)
    assert list(map(str, ends.astype("datetime64[s]"))) == [
        "2023-03-15T00:00:00",
        "2023-03-14T00:00:00",
    ]


def test_labels_that_differ_in_case_or_form_are_one(tmp_path):
    table = column(tmp_path, "left", "Left", "Left", "Écolo", "E\u0301colo", "Écolo", "NA")
    assert table.labels("score").to_pylist() == ["Left"] * 3 + ["Écolo"] * 3 + [None]


def test_the_column_of_accounts_is_named_where_in_doubt(tmp_path):
    for content in ("id,user_id,score\n1,7,0\n", "last_name,mastodon,score\nLee,7,0\n"):
        with pytest.raises(InputError, match="`account_column`"):
            read(tmp_path, content)
        for name in (content.split(",")[1].upper(), "2"):
            assert read(tmp_path, content, account_column=name).ids("account").to_pylist() == [7]


def test_gephis_label_is_a_display_name(finished):
    ids = finished.labels()["account"]
    nodes = pd.DataFrame({"Id": ids, "Label": "Name " + ids, "party": ids.astype(int) // 40})
    assert set(finished.compare(nodes)["against"]) == {"party"}
    assert set(finished.compare(nodes, column="Label")["against"]) == {"Label"}
    with pytest.raises(InputError, match=r"'handle'.*`account_column`"):
        finished.compare(nodes.rename(columns={"Id": "key", "Label": "handle"}))


def test_two_columns_of_gephi(tmp_path):
    (tmp_path / "t.csv").write_text("Id,Label\n" + "".join(f"{n},N{n}\n" for n in range(20)))
    assert "label" not in read_table(TableSource(tmp_path / "t.csv"), ACCOUNT, {"label": ""})


def test_only_a_command_that_has_the_option_advises_exact_ids(tmp_path):
    table = column(tmp_path, "1.15292E+18")
    with pytest.raises(InputError, match=r"with ids as text\.$"):
        table.ids("score")
    with pytest.raises(InputError, match='ids="exact"'):
        table.ids("score", None)


def test_the_decimal_mark_and_separator_can_be_given(tmp_path):
    table = read(tmp_path, "account:score\n1:1,234\n", separator=":", decimal=",")
    assert table.numbers("score").tolist() == [1.234]


def test_rows_may_differ_in_a_column_that_is_not_used(finished):
    ids = finished.labels()["account"]
    table = pd.DataFrame({"account": ids, "party": ids.astype(int) // 40, "shown": "Ann"})
    table = pd.concat([table, table[:1].assign(shown="Bo")])
    assert set(finished.compare(table, column="party")["against"]) == {"party"}
    with pytest.raises(InputError, match="two values of 'shown'"):
        finished.compare(table, column="shown")


def test_a_summary_has_no_doubtful_number_and_no_persons_name(finished, tmp_path):
    ids = finished.labels()["account"][:36]
    table = pd.DataFrame({"account": ids, "display_name": "Person " + ids, "followers": "1.500"})
    table.to_csv(tmp_path / "t.csv", sep=";", index=False)
    options = {"summary": True, "accounts": tmp_path / "t.csv"}
    with pytest.raises(InputError, match="decimal mark or a thousands separator"):
        finished.export(tmp_path / "s.csv", **options)
    summary = finished.export(tmp_path / "s.csv", decimal="comma", **options)
    assert set(pd.read_csv(summary)["followers_mean"].dropna()) == {1500}
    assert "Person" not in summary.read_text()


def test_one_column_of_prose_is_not_split_at_its_spaces(tmp_path):
    (tmp_path / "t.csv").write_text("account\nAnn van Dijk\nBo de Wit\n")
    table = read_table(TableSource(tmp_path / "t.csv"), ACCOUNT)
    assert table.columns["account"].to_pylist() == ["Ann van Dijk", "Bo de Wit"]
