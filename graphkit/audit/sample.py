"""What participants saw of the supply: which impressions count, as a `Feed`."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphkit.audit.feed import Feed
from graphkit.audit.impressions import choose_feeds, keep_top
from graphkit.audit.inputs import BLANK
from graphkit.audit.options import AuditOptions
from graphkit.audit.reach import Reach, count_reach, refuse_if_drawn_from_impressions
from graphkit.audit.supply import ROWS_SHOWN, Supply, extent
from graphkit.core.arrays import Array
from graphkit.core.io.table import NO_ROW, Table
from graphkit.errors import InputError
from graphkit.spelling import mention


class Sample(Supply):
    def __init__(self, tables: Mapping[str, Table], options: AuditOptions):
        super().__init__(tables, options)
        impressions = tables["impressions"]
        self._seen_at = self._times("impressions", "seen_at")
        self.feed_name, self._in_control = choose_feeds(impressions, self.ledger, options)
        self.positions = keep_top(impressions, self.ledger, options.top) if options.top else None

        pairs, places = self._choose_impressions(self._unseen.first, self._unseen.stop)
        self.feed = self._feed(self.feed_name, ~self._in_control, pairs, places)
        if options.control:
            control = self._feed(options.control, self._in_control, pairs, places)
            self.feed = replace(self.feed, control=control)
        self.seen_dates = extent(self._seen_at[self.ledger.kept["impressions"]])
        self.reach = self._count_reach()
        if not options.trust_supply:
            source = tables["posts"].name if "posts" in tables else "the column published"
            refuse_if_drawn_from_impressions(self.reach, source)

    def _choose_impressions(self, first: Array, stop: Array) -> tuple[Array, Array]:
        """Each row's pair and ordered post. The shares that it counts are the audited feed's."""

        def drop(reason: str, rows: Array) -> Array:
            return self.ledger.drop("impressions", reason, rows)

        viewers, posts = self._participants["impressions"], self._posts["impressions"]
        kept, audited = self.ledger.kept["impressions"], ~self._in_control
        keys, retweets = self._pair_keys("impressions"), self._retweets["impressions"]
        drop("the participant has no friend list", ~np.isin(viewers, self.friends[0]))
        drop("seen outside the window", self.windows.exclude(viewers, self._seen_at))
        if "posts" in self.tables:
            row_of = np.full(len(self._post_ids), NO_ROW)
            for rows in (np.flatnonzero(self._retweets["posts"]), self._listed):
                row_of[self._posts["posts"][rows]] = rows
            row = row_of[posts]
            same_author = self._authors["posts"][row] == self._authors["impressions"]
            row = np.where(same_author, row, NO_ROW)
            retweets = retweets | ((row != NO_ROW) & self._retweets["posts"][row])
        self.shown = int(np.sum(kept & audited))
        self.retweets_seen = int(np.sum(drop("a retweet", retweets) & audited))
        self._again = self._seen_before(viewers, posts)
        if not self._options.repeats:
            drop("seen before by the participant", self._again)
        not_a_friend = ~np.isin(keys, self._friend_keys)
        if self.has("participants", "account"):
            accounts = self.column("participants", "ids", "account", self._options.ids)
            own = pc.index_in(
                *(each.cast(pa.large_string()) for each in (accounts, self.author_ids))
            )
            is_own = own.fill_null(BLANK).to_numpy()[viewers] == self._authors["impressions"]
            drop("the participant's own post", is_own & not_a_friend)
        outside = drop("out of network: not by a friend", not_a_friend) & audited
        self.out_of_network = viewers[outside], self._authors["impressions"][outside]
        self.in_network = np.bincount(viewers[kept & audited], minlength=len(self.participant_ids))
        self.countable = int(self.in_network.sum())
        pairs = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        drop("the friend's posts were not fetched", self._keys[pairs] != keys)
        if "posts" not in self.tables:
            self._refuse_excess(pairs, stop, "Mend `published`, or the impressions.")
            self.ages = np.empty(0)
            return pairs, np.zeros(len(pairs), np.int64)

        if not self._options.drop_unlisted:
            listed = np.bincount(self._authors["posts"][self._listed], None, len(self.author_ids))
            advice = (
                "If their posts were not fetched, say so in friends.fetched. If these posts are "
                f"older than those collected, or deleted, add {mention('drop_unlisted')}."
            )
            self._refuse_excess(pairs, listed[self._pair_author], advice)
        drop("the post is not in the table of posts", row == NO_ROW)
        place_of = np.full(len(self.tables["posts"]), NO_ROW)
        place_of[self._rows["posts"]] = np.arange(len(self._rows["posts"]))
        places = place_of[row]
        elsewhen = drop(
            "published outside the window", (places < first[pairs]) | (places >= stop[pairs])
        )
        # Without a time of its own, such an impression is no part of the window at all.
        self.countable -= int(np.sum(elsewhen & audited & np.isnat(self._seen_at)))
        timed = self._seen_at != self._seen_at.astype("datetime64[D]")  # not a bare date
        timed &= kept & audited
        ages = (self._seen_at[timed] - self._created[row[timed]]) / np.timedelta64(1, "h")
        self.ages = ages[~np.isnan(ages)]
        return pairs, places

    def _seen_before(self, viewers: Array, posts: Array) -> Array:
        """Whether each row follows another of its participant, feed and post."""
        self._sightings = (viewers.astype(np.int64) * 2 + self._in_control) << 32 | posts
        rows = np.flatnonzero(self.ledger.kept["impressions"])
        rows = rows[np.argsort(self._seen_at[rows], kind="stable")]
        again = np.ones(len(posts), bool)
        again[rows[np.unique(self._sightings[rows], return_index=True)[1]]] = False
        return again

    def _feed(self, name: str | None, own: Array, pairs: Array, places: Array) -> Feed:
        rows = np.flatnonzero(own & self.ledger.kept["impressions"])
        if not len(rows):
            entries = self.ledger.entries()
            reasons = [f"{n:,}: {why}" for table, why, n in entries if table == "impressions"]
            where = f" in the feed {name!r}" if name else ""
            raise InputError(f"No impression is left to count{where} ({'; '.join(reasons[:-1])}).")
        _, firsts, views = np.unique(self._sightings[rows], return_index=True, return_counts=True)
        return replace(
            self._unseen,
            seen_pair=pairs[rows[firsts]],
            seen_post=places[rows[firsts]],
            views=views if self._options.repeats else None,
        )

    def _count_reach(self) -> Reach:
        """Every impression tells how the supply was collected, whether it counts or not."""
        viewers, posts = self._participants["impressions"], self._posts["impressions"]
        if "posts" in self.tables:
            published = len(self._rows["posts"])
            supplied = np.isin(posts, self._posts["posts"][self._rows["posts"]])
        else:
            published = self.values("accounts", "published")[np.unique(self._pair_author)].sum()
            supplied = np.isin(self._authors["impressions"], self._pair_author)
            supplied &= ~self._retweets["impressions"] & (posts != BLANK)
        return count_reach(int(published), viewers[supplied], posts[supplied])

    def _refuse_excess(self, pairs: Array, published: Array, advice: str) -> None:
        kept = self.ledger.kept["impressions"] & ~self._again
        seen = np.maximum(
            *(
                np.bincount(pairs[kept & feed], minlength=len(published))
                for feed in (self._in_control, ~self._in_control)
            )
        )
        excess = np.flatnonzero(seen > published)
        if len(excess):
            lines = [f"In {len(excess):,} cases, more posts were seen than were published:"]
            for pair in excess[:ROWS_SHOWN]:
                row = np.flatnonzero(kept & (pairs == pair))[-1]
                lines.append(
                    f"  {self.tables['impressions'].locate(int(row))}: participant "
                    f"{self.participant_ids[self._pair_participant[pair]]} saw {seen[pair]:,} by "
                    f"{self.author_ids[self._pair_author[pair]]}, who published {published[pair]:,}"
                )
            raise InputError("\n".join([*lines, advice]))
