"""The commands of docs/reference/bluesky-data.md, on invented files of each layout."""

import re
import shlex
from datetime import date
from pathlib import Path

import networkx as nx
import pandas as pd

from graphkit import Study
from graphkit.cli.main import main
from tests.support import built_edges

PAGE = Path(__file__).parents[2] / "docs/reference/bluesky-data.md"
PAIRS = [(0, 1), (1, 0), (2, 1), (3, 0), (3, 2)]


def write_files():
    edges = pd.DataFrame(PAIRS, columns=["from", "to"])
    dated = edges.assign(date_followed=date(2024, 3, 1))
    edges.to_csv("followers.csv.gz", header=False, index=False)
    dated.to_csv("deidentified_follows_edgelist.csv.gz", header=False, index=False)
    dated.to_parquet("deidentified_follows_edgelist.parquet")
    others = [(4, 1, 1, None, None), (5, None, None, None, 2)]
    rows = others + [(own, None, None, author, None) for own, author in PAIRS]
    interactions = pd.DataFrame(rows, dtype="Int64").assign(date=202403011200)
    interactions.to_csv("interactions.csv.gz", header=False, index=False, na_rep="None")
    graph = nx.DiGraph()
    graph.add_edges_from(PAIRS, sign=1, time="2024-03-01T12:00:00.000Z")
    graph.add_edge(2, 3, sign=-1, time="2024-03-01T12:00:00.000Z")
    nx.write_gexf(graph, "graph_dimension1.gexf")
    dids = ("did:plc:" + edges.astype(str)).set_axis(["did", "subject"], axis="columns")
    dids.assign(createdAt="2024-03-01T12:00:00Z").to_csv("follows.csv", index=False)


def test_each_command_reads_its_layout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files()
    lines = re.findall(r"(?m)^graphkit (build .*)", PAGE.read_text("utf-8"))
    assert len(lines) == 7
    for words in map(shlex.split, lines):
        assert main([*words, "--threads", "1"]) == 0
        built = built_edges(Study(words[1]), "retweets" if "retweets" in words else "follows")
        numbers = [tuple(int(end.removeprefix("did:plc:")) for end in edge) for edge in built]
        assert sorted(numbers) == PAIRS, words
