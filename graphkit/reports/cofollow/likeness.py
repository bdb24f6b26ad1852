"""The reports on how alike audiences are: a map, and a ranking."""

import pandas as pd

from graphkit.reports.cofollow import figures
from graphkit.reports.cofollow.opening import start_report
from graphkit.reports.report import Report
from graphkit.views.cofollow.likeness import AudienceMap, SimilarAudiences


def map_report(found: AudienceMap) -> Report:
    table, fit, nearest = found.places, found.fit, found.nearest
    report = start_report(f"Co-following: a map of {len(table):,} audiences", found.sampling)
    report.tables |= {
        "map": table,
        "fit": pd.DataFrame([fit]),
        "nearest": nearest,
        "similarity": found.similarity,
    }
    said = f"Two dimensions hold {fit['explained']:.0%}; the stress is {fit['stress']:.2f}."
    report.headlines += [said, nearest[nearest["rank"] == 1].drop(columns="rank").head(20)]
    report.section(
        "The map",
        f"Distances are 1 less the cosine between audiences. {said}",
        "A name is left out where there is no room; map.csv has every place.",
    )
    report.draw("map", figures.audience_map(table))
    report.section("Nearest audiences", "By the cosines themselves, which the map distorts.")
    report.show(nearest)
    return report


def similar_report(found: SimilarAudiences) -> Report:
    ranked, fewest = found.ranked, found.fewest_followers
    report = start_report(f"Co-following: audiences like {found.name}'s", found.sampling)
    report.tables["similar"] = ranked
    said = f"{len(ranked):,} accounts with {fewest:,} or more usable followers are ranked."
    report.headlines += [said, ranked.drop(columns="account").head(20)]
    report.section(
        "Ranking",
        f"{said} Here the weights come from the whole graph, and the cosine is corrected for "
        "the sizes of the samples, so that large accounts have no advantage.",
    )
    report.draw("similar", figures.most_similar(ranked, found.name))
    report.show(ranked, "The ranking")
    return report
