"""Control feeds, positions, repeats and windows, against plain references in pandas."""

import re

import numpy as np
import pandas as pd
import pytest

from graphkit import audit_feed
from graphkit.errors import InputError

START, DAY = pd.Timestamp("2024-05-01 00:30"), pd.Timedelta(days=1)
PAGES = [f"page{n}" for n in range(8)]
PEOPLE = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]


@pytest.fixture
def donated():
    """The ranked feed shows page0 four times as often. Nobody follows page7, or fetched page6."""
    random = np.random.default_rng(0)
    posts = pd.DataFrame({"post": range(8000), "author": random.choice(PAGES, 8000)})
    posts["created_at"] = START + DAY * random.integers(20, size=len(posts))
    posts["is_retweet"] = random.random(len(posts)) < 0.1
    feeds = []
    for feed, boost in (("ranked", 4), ("latest", 1)):
        chances = np.where(posts["author"] == "page0", boost, 1)
        shown = posts.sample(4000, replace=True, weights=chances, random_state=random)
        feeds.append(shown.assign(feed=feed))
    seen = pd.concat(feeds, ignore_index=True)
    seen["participant"] = random.choice(PEOPLE, len(seen))
    seen["position"] = random.integers(1, 21, len(seen))
    seen["seen_at"] = seen["created_at"] + pd.to_timedelta(random.integers(1, 40, len(seen)), "h")
    friends = pd.MultiIndex.from_product([PEOPLE, PAGES[:7]], names=["participant", "author"])
    return {
        "friends": friends.to_frame(index=False),
        "posts": posts[posts["author"].isin(PAGES[:6])],
        "impressions": seen,
    }


def by_author(tables, **options):
    report = audit_feed(tables, by="author", name_all=True, **options)
    return report.tables["amplification"].set_index("group")


def plain_ratios(tables, feed, top=20, repeats=False):
    """Everyone follows the same pages, so shares can be pooled."""
    seen = tables["impressions"].query("feed == @feed and position <= @top and not is_retweet")
    seen = seen if repeats else seen.drop_duplicates(["participant", "post"])
    seen = seen[seen["author"].isin(PAGES[:6])]
    supply = tables["posts"].query("not is_retweet")["author"].value_counts(normalize=True)
    return (seen["author"].value_counts(normalize=True) / supply).sort_index().to_numpy()


@pytest.mark.parametrize(
    "options", [{}, {"top": 5}, {"repeats": True}, {"top": 5, "repeats": True}]
)
def test_one_feed_and_its_ratio_to_a_control(donated, options):
    ranked, latest = (plain_ratios(donated, feed, **options) for feed in ("ranked", "latest"))
    alone = by_author(donated, feed="ranked", **options)
    both = by_author(donated, control="latest", **options)
    for found, expected in (
        (alone["amplification_pct"], ranked),
        (both["amplification_pct"], ranked / latest),
        (both["feed_pct"], ranked),
        (both["control_pct"], latest),
    ):
        np.testing.assert_allclose(found / 100 + 1, expected)
    assert alone["p"].notna().all() and both["ci_low"]["page0"] > 0


def test_positions_may_begin_at_0_and_every_row_is_in_the_ledger(donated):
    expected = by_author(donated, feed="ranked", top=3)
    donated["impressions"]["position"] -= 1
    pd.testing.assert_frame_equal(by_author(donated, feed="ranked", top=3), expected)
    donated["impressions"].loc[0, "position"] = donated["impressions"].loc[1, "feed"] = None
    ledger = audit_feed(donated, by="author", feed="ranked", top=3).tables["ledger"]
    rows = ledger.query("table == 'impressions'").set_index("reason")["rows"]
    reasons = ["the feed is blank", "in another feed", "the position is blank"]
    assert (rows[reasons].tolist(), rows.sum()) == ([1, 4000, 1], 8000)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "has the feeds 'latest', 'ranked'.*`feed`.*`control`"),
        ({"control": "chrono"}, "no feed 'chrono'.*'latest', 'ranked'"),
        ({"control": "latest", "feed": "latest"}, "no other feed"),
        ({"control": "latest", "method": "paper"}, "has no control"),
    ],
)
def test_feeds_are_never_pooled_or_guessed(donated, options, message):
    with pytest.raises(InputError, match=message):
        audit_feed(donated, **options)


def test_segments_periods_and_the_placebo_keep_the_control(donated):
    donated["posts"] = donated["posts"].assign(toxicity=lambda t: 1.0 * (t["post"] % 3 == 0))
    ranked = donated["impressions"].query("feed == 'ranked'")
    donated["impressions"] = pd.concat([ranked, ranked.assign(feed="copy")])
    donated["participants"] = pd.DataFrame({"participant": PEOPLE, "segment": list("aaabbb")})
    for by, parts in (("author", {"a", "b"}), (None, {"period 1", "period 2"})):
        found = audit_feed(
            donated, by=by, control="copy", repeats=True, placebo=True, placebo_runs=2
        )
        rows = found.tables["amplification"]
        assert set(rows["segment"]) == {"all", *parts}
        assert (rows["amplification_pct"] == 0).all() and rows["feed_pct"].abs().max() > 0
        assert found.tables["placebo"]["tests"].min() > 0


def test_every_share_has_its_own_base_in_a_window(donated):
    window = {"from_": "2024-05-06", "to": "2024-05-15"}
    found = audit_feed(donated, control="latest", **window).tables
    covered = found["coverage"].set_index("measure")

    def inside(times):
        return (times >= "2024-05-06") & (times < "2024-05-16")

    every = donated["impressions"]
    shown = every[(every["feed"] == "ranked") & inside(every["seen_at"])]
    originals = shown[~shown["is_retweet"]].sort_values("seen_at")
    originals = originals.drop_duplicates(["participant", "post"])
    outside = originals["author"] == "page7"
    counts = (originals["author"] != "page6") & inside(originals["created_at"])
    counted = originals[~outside & counts]
    supply = donated["posts"][inside(donated["posts"]["created_at"])].query("not is_retweet")
    for measure, plain in {
        "share of impressions that are retweets": shown["is_retweet"],
        "share of distinct original impressions out of network": outside,
        "share of in-network impressions counted": counts[~outside],
        "share of posts seen within 12 hours": counted["seen_at"] - counted["created_at"] < DAY / 2,
        "share of friends' posts that somebody saw": supply["post"].isin(every["post"]),
        "mean share of a participant's friends fetched": pd.Series([6 / 7] * 6),
    }.items():
        assert covered.loc[measure].tolist() == pytest.approx([plain.mean(), len(plain)]), measure
    each = outside.groupby(originals["participant"]).mean()
    assert found["out_of_network"]["mean"][0] == pytest.approx(each.mean())


def test_an_undated_impression_of_a_post_outside_the_window_is_in_no_base(donated):
    seen = donated["impressions"].drop(columns="seen_at")
    donated["impressions"] = seen[seen["author"] != "page6"]
    covered = audit_feed(donated, by="author", feed="ranked", to="2024-05-10").tables["coverage"]
    assert covered.set_index("measure")["value"]["share of in-network impressions counted"] == 1


@pytest.mark.parametrize("as_counts", [False, True])
def test_a_supply_that_was_drawn_from_the_impressions_is_refused(donated, as_counts):
    posts = donated.pop("posts")
    posts = posts[posts["post"].isin(donated["impressions"]["post"])]
    if as_counts:
        counts = posts.query("not is_retweet")["author"].value_counts()
        donated["accounts"] = counts.rename("published").reset_index()
    else:
        donated["posts"] = posts
    with pytest.raises(InputError, match=r"drawn from the impressions.*`trust_supply`"):
        by_author(donated, feed="ranked")
    assert len(by_author(donated, feed="ranked", trust_supply=True)) == 6


def test_a_column_that_only_names_authors_is_tested_like_them(donated):
    kinds = ["paper", *["blog"] * 7]
    donated["accounts"] = pd.DataFrame({"author": PAGES, "title": list("ABCDEFGH"), "kind": kinds})
    titled = audit_feed(donated, by="title", feed="ranked", name_all=True).tables["amplification"]
    assert titled["p"].tolist() == by_author(donated, feed="ranked")["p"].tolist()
    report = audit_feed(donated, by="kind", feed="ranked")  # one paper says nothing of papers
    assert (
        "1 group could not be tested, so may or may not differ: one author (1)." in report.lines()
    )


def test_untested_is_not_told_as_no_effect(donated):
    donated["impressions"] = donated["impressions"].query("participant == 'Ann'")
    report = audit_feed(donated, by="author", feed="ranked", placebo=True, placebo_runs=1)
    text = " ".join(report.lines())
    assert "6 groups could not be tested" in text and "0 of" not in text
    assert report.tables["placebo"]["tests"].tolist() == [0]
    assert "jackknife" not in report._repr_html_()


@pytest.mark.parametrize("by", ["participant", "email", "author", "title"])
def test_no_page_names_a_participant(donated, by):
    ids = {name: f"secret-{name}" for name in PEOPLE}
    for name in ("friends", "impressions"):
        donated[name]["participant"] = donated[name]["participant"].map(ids)
    donated["friends"]["email"] = donated["friends"]["participant"] + "@example.org"
    donated["accounts"] = pd.DataFrame({"author": PAGES, "title": [*"ABCDE", "secret", *"GH"]})
    donated["participants"] = pd.DataFrame(
        {"participant": ["secret-Ann"], "account": "@Page5", "segment": "secret one"}
    )
    report = audit_feed(donated, by=by, feed="ranked", name_all=True)
    shared = [report._repr_html_(), *report.lines()]
    shared += [figure.as_bytes("svg").decode() for figure in report.figures.values()]
    assert not any(word in text for text in shared for word in ("secret-", "secret ", "page5"))
    assert ">secret<" not in shared[-1] and "(withheld 1)" in shared[-1]
    assert "secret one" in set(report.tables["amplification"]["segment"])


def test_the_order_of_withheld_labels_says_nothing_of_the_names(donated):
    donated["participants"] = pd.DataFrame({"participant": PEOPLE, "segment": PEOPLE})
    report = audit_feed(donated, by="participant", feed="ranked", repeats=True)
    table = report.tables["amplification"]
    overall = table.query("segment == 'all'")
    for names in (list(overall["group"]), list(table["segment"].unique()[1:])):
        assert names != PEOPLE and sorted(names) == PEOPLE
    seen = donated["impressions"].query("feed == 'ranked' and not is_retweet")
    counts = seen[seen["author"].isin(PAGES[:6])]["participant"].value_counts()
    assert overall["observed"].tolist() == counts[overall["group"]].tolist()
    numbers = re.findall(r"\(withheld (\d)\)", report._repr_html_())
    assert "".join(numbers[:6]) == "123456"
