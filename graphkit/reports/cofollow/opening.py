"""How every co-following report opens: who was sampled."""

from graphkit.reports.report import Report, settings_of
from graphkit.views.cofollow.population import Sampling


def start_report(title: str, sampling: Sampling) -> Report:
    options, audiences = sampling.options, sampling.audiences
    settings = {"options": settings_of(options), "graph": sampling.graph}
    report = Report(title, settings, {"audiences": audiences}, inputs=options.files)
    among = f"those with {options.min_friends:,} or more other friends"
    if options.users is not None:
        among += " in the given table"
    if options.where:
        among += f" where {options.where}"
    report.say(
        f"Up to {options.sample:,} followers were sampled for each row below, with the seed "
        f"{options.seed}, among {among}. A user is a unit vector over their friends, weighted by "
        "ln(users / followers), without the compared accounts and those that fewer than two users "
        "follow. The method is Garimella and Weber's. In a snowball crawl most friend lists are "
        "partial."
    )
    report.show(audiences, "The samples" if len(audiences) > 8 else None)
    low, high = audiences["friends_median"].min(), audiences["friends_median"].max()
    median = f"{low:g} to {high:g}" if high > low else f"{low:g}"
    sampled = audiences["sampled"].sum()
    report.headlines.append(
        f"{sampled:,} sampled followers, with a median of {median} other friends."
    )
    return report
