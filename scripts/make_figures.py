"""Draw the manual's figures in docs/figures, from simulated data and the Python tutorial.

    python scripts/make_figures.py FOLDER [NAME ...]

FOLDER holds the simulated studies, and is used again by the next run. The picture of the explorer
needs Chromium.
"""

import contextlib
import io
import shutil
import sys
from itertools import pairwise
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
from follow_page import follow
from PIL import Image
from playwright.sync_api import sync_playwright
from sklearn.decomposition import PCA

import graphkit

DOCS = Path(__file__).resolve().parents[1] / "docs"
BLUE, ORANGE, GREEN, GREY = "#0072b2", "#e69f00", "#009e73", "#c4c4c4"
STYLE = {"font.size": 9, "axes.titlesize": 10, "axes.spines.top": False, "axes.spines.right": False}


def panels(count=1, height=2.7):
    size = (7.0 if count > 1 else 5.2, height)
    return plt.subplots(1, count, figsize=size, layout="constrained")


def simulated(study, name):
    return pd.read_parquet(study.path / "simulated" / name).astype({"account": str})


def stages(_):
    figure, ax = plt.subplots(figsize=(7, 1.3), layout="constrained")
    boxes = {
        "edge files": (0, 0.5),
        "build:\nthe graph": (1, 0.5),
        "prune:\nkept accounts": (2, 0.5),
        "embed:\nvectors": (3, 0.5),
        "tree, cluster:\nmap, communities": (4.2, 0.8),
        "blend, leaning:\nleanings": (4.2, 0.2),
    }
    drawn = []
    for text, place in boxes.items():
        box = {"boxstyle": "round,pad=0.5", "fc": "#e3f0f8" if drawn else "white", "ec": GREY}
        drawn.append(ax.text(*place, text, ha="center", va="center", bbox=box))
    for start, end in [*pairwise(drawn[:5]), (drawn[3], drawn[5])]:
        arrow = {"arrowstyle": "->", "shrinkA": 6, "shrinkB": 6}
        ax.annotate("", (0, 0.5), (1, 0.5), xycoords=end, textcoords=start, arrowprops=arrow)
    ax.set(xlim=(-0.4, 4.8), ylim=(0, 1))
    ax.axis("off")
    return figure


def pruning(study):
    edges = pd.read_parquet(study.path / "simulated/follows").drop_duplicates()
    degree = pd.concat([edges["source"], edges["target"]]).value_counts()
    lesser = np.minimum(edges["source"].map(degree), edges["target"].map(degree))
    figure, ax = panels()
    bars = range(1, 21)
    for name, degrees, colour in (("edges", lesser, BLUE), ("accounts", degree, ORANGE)):
        ax.plot(bars, [100 * (degrees >= bar).mean() for bar in bars], color=colour, label=name)
    ax.axvline(5, color=GREY, linestyle=":", label="the default")
    ax.set(xlabel="Minimum degree", ylabel="Kept (%)", xticks=[1, 5, 10, 15, 20], ylim=(0, 102))
    ax.legend(frameon=False, loc="center right")
    return figure


def embedding(_):
    graph = nx.planted_partition_graph(3, 20, 0.3, 0.015, seed=2)
    colours = np.repeat([BLUE, ORANGE, GREEN], 20)
    random, walk = np.random.default_rng(3), [0]
    for _step in range(14):
        walk.append(int(random.choice(list(graph[walk[-1]]))))
    figure, (left, right) = panels(2)
    places = nx.spring_layout(graph, seed=1)
    nx.draw(graph, places, ax=left, node_color=colours, node_size=25, edge_color=GREY, width=0.5)
    nx.draw_networkx_edges(graph, places, list(pairwise(walk)), ax=left, width=1.6)
    points = PCA(2).fit_transform(np.asarray(graphkit.node2vec(graph, threads=1)))
    right.scatter(*points.T, c=colours, s=18)
    left.set_title("The graph, and one walk")
    right.set(title="The vectors", xlabel="First principal component", ylabel="Second")
    return figure


def levels(study):
    labels = study.labels("follows")
    figure, axes = panels(2, 3.2)
    for ax, column in zip(axes, ("level_2", "community"), strict=True):
        palette = [*plt.get_cmap("tab20").colors[:14], *plt.get_cmap("tab20b").colors]
        for community, members in labels.fillna({column: 0}).groupby(column):
            colour = palette[community - 1] if community else GREY
            ax.scatter(members["x"], members["y"], color=colour, s=1.5, linewidths=0)
        ax.set_title(f"{column}: {labels[column].nunique()} communities")
        ax.set(xticks=[], yticks=[])
        ax.spines[:].set(visible=True, color=GREY)
    return figure


def leaning(study):
    both = study.labels("retweets").merge(simulated(study, "true-leaning.parquet"))
    figure, (left, right) = panels(2)
    left.scatter(both["score"], both["leaning"], s=2, color=BLUE, linewidths=0)
    left.set(xlabel="True leaning", ylabel="Estimate", title="On a circle, -1 meets 1")
    political = both["score"].notna()
    for name, rows, colour in (("political", political, BLUE), ("apolitical", ~political, ORANGE)):
        confidence = both["leaning_confidence"][rows]
        right.hist(confidence, np.linspace(0, 1, 31), color=colour, label=name)
    right.axvline(0.35, color=GREY, linestyle=":", label="default bar")
    right.set(xlabel="Confidence", ylabel="Accounts")
    right.legend(frameon=False, loc=(0.39, 0.6))
    return figure


def placing(study):
    labels = study.labels("follows", all=True)
    pruned = labels[labels["status"] != "kept"]
    figure, ax = panels()
    for column, shift, colour in (("level_1", -0.2, BLUE), ("community", 0.2, ORANGE)):
        share = pruned[column].notna().groupby(pruned["degree"]).mean()
        name = f"{labels[column].nunique()} communities"
        ax.bar(share.index + shift, 100 * share, 0.4, color=colour, label=name)
    ax.set(xlabel="Edges of a pruned account", ylabel="With a label (%)", xticks=[1, 2, 3, 4])
    figure.legend(frameon=False, loc="outside upper center", ncols=2)
    return figure


def measures(study):
    mixing = pd.read_csv(study.path / "report/mixing.csv")
    shares = mixing.pivot_table("share", "source", "target", fill_value=0)
    row = pd.read_csv(study.path / "report/segregation.csv").iloc[0]
    figure, (left, right) = panels(2)
    cells = left.pcolormesh(shares.columns, shares.index, shares, cmap="Blues", vmin=0)
    left.set(xlabel="Followed community", ylabel="Following community")
    left.invert_yaxis()
    figure.colorbar(cells, label="Share of the row's edges")
    right.bar(["This graph", "Random graphs"], row[["value", "null_mean"]], 0.5, color=[BLUE, GREY])
    right.set_ylabel("Assortativity")
    return figure


def compare(_):
    waves = []
    for name, sizes in (("spring", [160, 60, 60, 100]), ("autumn", [80, 80, 120, 100])):
        graph = nx.random_partition_graph(sizes, 0.25, 0.004, seed=len(waves))
        waves.append(graphkit.Study(name, threads=1))
        waves[-1].run(nx.to_pandas_edgelist(graph)[["source", "target"]])
    return waves[0].compare(waves[1]).figures["alluvial"]


def cofollow(study):
    labels = study.labels("follows").sort_values("followers", ascending=False)
    rivals = [labels["account"][labels["community"] == each].iloc[0] for each in (1, 3)]
    scores = study.cofollow_rivals(*rivals).tables["user_scores"]
    figure, ax = panels()
    bins = np.histogram_bin_edges(scores["score"], 40)
    for side, colour in (("a", BLUE), ("b", ORANGE)):
        own = scores["score"][scores["follows"] == side]
        ax.hist(own, bins, color=colour, alpha=0.7, label=f"Followers of {side.upper()}")
    ax.set(xlabel="Global score", ylabel="Users")
    ax.legend(frameon=False)
    return figure


def audit(study):
    table = pd.read_csv(study.path / "audit/amplification.csv")
    rows = table.query("analysis == 'activity' and segment == 'all'").head(10)
    figure, ax = panels()
    ax.axhline(0, color=GREY)
    ax.vlines(range(1, 11), rows["ci_low"], rows["ci_high"], color=BLUE)
    ax.plot(range(1, 11), rows["amplification_pct"], "o", color=BLUE, markersize=4)
    ax.set(xlabel="Tenth of the authors, from the least active", ylabel="Amplification (%)")
    ax.set_xticks(range(1, 11))
    return figure


def snowball(_):
    graph = nx.random_geometric_graph(160, 0.15, seed=4)
    places = nx.get_node_attributes(graph, "pos")
    seed = min(graph, key=lambda node: np.hypot(*np.subtract(places[node], 0.5)))
    crawled = list(nx.bfs_tree(graph, seed))[:14]
    figure, ax = panels(height=3)
    nx.draw(graph, places, ax=ax, node_size=8, node_color=GREY, edge_color="#e8e8e8", width=0.5)
    nx.draw_networkx_edges(graph, places, list(graph.edges(crawled)), edge_color="grey", width=0.6)
    found = list(nx.node_boundary(graph, crawled))
    for name, nodes, colour in (
        ("seed", [seed], "black"),
        ("crawled", crawled[1:], BLUE),
        ("only found", found, ORANGE),
    ):
        nx.draw_networkx_nodes(graph, places, nodes, 22, colour, label=name)
    figure.legend(frameon=False, loc="outside right center")
    return figure


def karate(_):
    follow((DOCS / "tutorials/python.md").read_text("utf-8"))
    return Path("karate.png").read_bytes()


def explorer(study):
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1280, "height": 800})
        tab.goto((study.path / "explorer.html").absolute().as_uri())
        tab.wait_for_selector("body[data-ready]")
        return tab.screenshot()


FIGURES = [
    *(stages, pruning, embedding, levels, leaning, placing, measures),
    *(compare, cofollow, audit, snowball, karate, explorer),
]


def save(picture, name):
    """Write a figure, or the bytes of a PNG, with a palette that keeps the file small."""
    buffer = io.BytesIO(picture if isinstance(picture, bytes) else b"")
    if not isinstance(picture, bytes):
        picture.savefig(buffer, format="png", dpi=110)
    small = Image.open(buffer).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE)
    small.save(DOCS / f"figures/{name}.png", optimize=True)


def main(folder, *names):
    Path(folder).mkdir(exist_ok=True)
    with contextlib.chdir(folder), plt.rc_context(STYLE):
        is_made = Path("demo-study/audit").exists()
        study = graphkit.Study("demo-study") if is_made else graphkit.demo("demo-study", threads=1)
        for draw in FIGURES:
            if not names or draw.__name__ in names:
                save(draw(study), draw.__name__)


if __name__ == "__main__":
    main(*sys.argv[1:])
