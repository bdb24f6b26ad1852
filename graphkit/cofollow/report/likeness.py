"""The reports on how alike audiences are: a map, and a ranking."""

import pandas as pd

from graphkit.cofollow.likeness import AudienceMap, SimilarAudiences
from graphkit.cofollow.report import figures
from graphkit.cofollow.report.audience_map import audience_map
from graphkit.cofollow.report.opening import describe_samples, start_report
from graphkit.core.report.report import Report

_ROWS_FOUND, _ROWS_SHOWN = 20, 100
_GRAPH_WEIGHTS = (
    "A user is a unit vector over their friends, weighted by ln(users / followers) in the whole "
    "graph, without the compared accounts."
)


def map_report(found: AudienceMap) -> Report:
    table, fit, nearest = found.places, found.fit, found.nearest
    report = start_report(f"Co-following: a map of {len(table):,} audiences", found.sampling)
    report.tables |= {
        "map": table,
        "fit": pd.DataFrame([fit]),
        "nearest": nearest,
        "similarity": found.similarity,
    }
    pairs = found.similarity[found.similarity["a"] < found.similarity["b"]]
    least, most = (pairs.sort_values("similarity", kind="stable").iloc[end] for end in (0, -1))
    alike = (
        f"The most alike audiences are those of {most['a']} and {most['b']}, with a cosine of "
        f"{most['similarity']:.2f}."
    )
    if len(pairs) > 1:
        alike += (
            f" The least alike are those of {least['a']} and {least['b']}, with "
            f"{least['similarity']:.2f}."
        )
    report.find(
        alike,
        f"The map's two dimensions hold {fit['explained']:.0%} of the differences among the "
        f"audiences. Its stress is {fit['stress']:.2f}, where 0 would keep every distance.",
    )
    report.section(
        "The map",
        "It is a classical MDS of 1 less the cosine between audiences. Every point is named once. "
        "A hollow point has no room for its name, and gets it in a close-up; the small map at a "
        "close-up's corner shows where that is.",
    )
    report.draw("map", *audience_map(table))
    report.section("Nearest audiences", "By the cosines themselves, which the map distorts.")
    report.show(_side_by_side(nearest))
    describe_samples(report, found.sampling)
    return report


def _side_by_side(nearest: pd.DataFrame) -> pd.DataFrame:
    texts = nearest["nearest"] + nearest["similarity"].map(" ({:.2f})".format)
    table = nearest.assign(text=texts).pivot(index="account", columns="rank", values="text")
    return table.rename(columns={1: "nearest", 2: "second", 3: "third"}).reset_index()


def similar_report(found: SimilarAudiences) -> Report:
    ranked, fewest = found.ranked, found.fewest_followers
    report = start_report(f"Co-following: audiences like {found.name}'s", found.sampling)
    report.tables["similar"] = ranked
    shown, first = ranked.drop(columns="account"), ranked.iloc[0]
    report.find(
        f"{len(ranked):,} accounts with {fewest:,} or more usable followers are ranked. The "
        f"audience most like that of {found.name} is that of {first['name']}, with a similarity of "
        f"{first['similarity']:.2f}.",
        shown.filter(["name", "group", "similarity", "followers"]).head(_ROWS_FOUND),
    )
    report.section(
        "Ranking",
        "Similarity is the cosine between two audiences, corrected for the sizes of the samples, "
        "so that large accounts have no advantage.",
    )
    report.draw("similar", figures.most_similar(ranked, found.name))
    report.show(shown, "The ranking", _ROWS_SHOWN)
    describe_samples(report, found.sampling, _GRAPH_WEIGHTS)
    return report
