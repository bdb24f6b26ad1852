"""--from and --to take one period from edges with times."""

import datetime
import json

import pandas as pd
import pytest

from graphkit import Study
from graphkit.cli.main import main
from graphkit.errors import InputError
from tests.support import built_edges

TIMES = pd.to_datetime(
    ["2024-02-29 23:59", "2024-03-01 00:00", "2024-03-31 23:59", "2024-04-01 00:00"]
)
EDGES = pd.DataFrame({"source": 1, "target": [2, 3, 4, 5], "created_at": TIMES})
MARCH = {"from_": "2024-03-01", "to": "2024-03-31"}


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("2024-03-01", "2024-03-31"),
        ("01/03/2024", "31/03/2024"),
        ("3/1/2024", "3/31/2024"),
        ("1 March 2024", "March 31st, 2024"),
        ("2024-03", "March 2024"),
        ("03/2024", "2024-3"),
        ("20240301", "2024/3/31"),
        ("2024-03-01T01:00+01:00", "2024-03-31 23:59"),
        (datetime.date(2024, 3, 1), datetime.datetime(2024, 3, 31, 23, 59)),
    ],
)
def test_dates_as_people_write_them(edges_of, start, end):
    assert edges_of(EDGES.to_csv(), from_=start, to=end) == "1>3 1>4"
    assert edges_of.counts["outside_period"] == 2


@pytest.mark.parametrize(
    "times",
    [
        *(TIMES.strftime(each) for each in ("%d/%m/%Y %H:%M", "%m/%d/%y", "%Y%m%d%H%M")),
        *(TIMES.as_unit(unit).astype("int64") for unit in ("s", "ms", "us", "ns")),
        TIMES.tz_localize("UTC").tz_convert("Asia/Tokyo"),
    ],
)
def test_times_as_files_hold_them(edges_of, times):
    edges = EDGES.assign(created_at=times)
    assert edges_of(edges.to_csv(), **MARCH) == "1>3 1>4"
    assert edges_of(edges.to_parquet(), "e.parquet", **MARCH) == "1>3 1>4"


def test_either_end_may_be_open(edges_of):
    assert edges_of(EDGES.to_csv(), from_="2024-04") == "1>5"
    assert edges_of(EDGES.to_csv(), to="2024") == "1>2 1>3 1>4 1>5"


def test_one_file_settles_the_order_of_day_and_month_for_all(edges_of):
    files = {"a.csv": "source,target,date\n1,2,02/03/2024\n1,3,03/02/2024\n"}
    with pytest.raises(InputError, match=r"a\.csv, line 2: .* --dates dmy"):
        edges_of(files, **MARCH)
    assert edges_of(files, dates="mdy", **MARCH) == "1>3"
    assert edges_of(files | {"b.csv": "source,target,date\n1,4,30/03/2024\n"}, **MARCH) == "1>2 1>4"


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (EDGES.to_csv(), {"from_": "03/04/2024"}, "--from: the day and month"),
        (EDGES.to_csv(), {"to": "today"}, "--to: 'today' is not a date"),
        (EDGES.to_csv(), {"from_": "2024-04", "to": "2024-03"}, "after --to"),
        (EDGES.to_csv(), {"from_": "2025"}, "No edge is within .* 4 rows are outside"),
        (EDGES.to_csv(), {"time": "created_at"}, "Add --from or --to"),
        (EDGES.assign(date=TIMES).to_csv(), MARCH, "could be the time. Choose with --time"),
        ("source,target,when\n1,2,2024-03-02\n", MARCH, "no column of times.*'when'.*--time"),
        ("source,target,date\n1,2,soon\n", MARCH, "line 2: 'soon' is not a date"),
    ],
    ids=lambda value: repr(value)[-25:],
)
def test_a_refusal_names_its_cause(edges_of, content, options, cause):
    with pytest.raises(InputError, match=cause):
        edges_of(content, **options)


def test_tweets_and_files_without_a_header(edges_of):
    def retweet(number, day):
        original, at = {"user": {"id": number}}, f"{day} 10:00:00 +0000 2024"
        return {"id": number, "user": {"id": 1}, "retweeted_status": original, "created_at": at}

    lines = "\n".join(map(json.dumps, [retweet(2, "Thu Feb 29"), retweet(3, "Fri Mar 01")]))
    assert edges_of(lines, "t.jsonl", retweets=True, **MARCH) == "1>3"
    assert edges_of(EDGES.to_csv(header=False, index=False), time=3, **MARCH) == "1>3 1>4"


def test_a_build_counts_the_rows_that_it_leaves_out(study, tmp_path, capsys):
    edges = EDGES.rename(columns={"created_at": "when"})
    edges.loc[4] = 1, 6, pd.NaT
    facts = study.build(edges, time=3, **MARCH)
    assert [facts[name] for name in ("edges", "outside_period", "without_time")] == [2, 2, 1]
    edges.to_csv(tmp_path / "e.csv")
    period = ["--from", "April 2024", "--time", "when", "--threads", "1"]
    assert main(["build", str(tmp_path / "april"), str(tmp_path / "e.csv"), *period]) == 0
    assert "3 rows outside the period, 1 rows without a time" in capsys.readouterr().out
    assert list(built_edges(Study(tmp_path / "april"))) == [("1", "5")]
