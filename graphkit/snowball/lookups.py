"""What a crawl of Bluesky asks beside the lists: the seeds' DIDs, and accounts' counts."""

from collections.abc import Sequence
from functools import partial

from graphkit.compute.progress import log, progress
from graphkit.errors import InputError, ResourceError
from graphkit.options.analyses import CrawlOptions
from graphkit.snowball.asking import Asker, Errand, Request
from graphkit.snowball.bluesky import PROFILES_AT_ONCE, Bluesky
from graphkit.snowball.listing import Failing
from graphkit.snowball.protocol import Gone
from graphkit.snowball.state import State
from graphkit.snowball.visits import stop_unless_skipped

_ALWAYS_COUNTED = 10_000


def resolve_seeds(
    seeds: Sequence[str], source: Bluesky, state: State, asker: Asker
) -> dict[str, str]:
    """The DID of each seed that has one. A handle may change hands, so it is resolved once."""
    dids: dict[str, str | None] = state.note("seeds", {})

    def resolve(seed: str) -> Errand:
        try:
            dids[seed] = yield Request(seed, partial(source.resolve, seed))
        except Gone:
            dids[seed] = None
        except Failing as error:
            raise ResourceError(f"The seed {seed!r} cannot be looked up: {error}.") from error
        advance(len(dids) / len(seeds))

    with progress("finding the seeds") as advance:
        errands = map(resolve, [seed for seed in seeds if seed not in dids])
        asker.run(lambda: next(errands, None))
    state.keep("seeds", dids)
    unknown = [seed for seed in seeds if dids[seed] is None]
    examples = f"{', '.join(map(repr, unknown[:10]))}. A handle is like name.bsky.social."
    if len(unknown) == len(seeds):
        raise InputError(f"Bluesky knows none of the seeds, such as {examples}")
    if unknown:
        log.warning(f"Bluesky does not know {len(unknown):,} of the seeds, such as {examples}")
    return {seed: did for seed in seeds if (did := dids[seed])}


def count_followers(source: Bluesky, state: State, asker: Asker, options: CrawlOptions) -> None:
    """Lists show no counts. A large crawl spends on them one request for each crawled account."""
    profiles, done = state.profiles, 0
    to_do = profiles.choose_uncounted(max(_ALWAYS_COUNTED, PROFILES_AT_ONCE * state.crawled))

    def count(accounts: list[str]) -> Errand:
        nonlocal done
        try:
            found = yield Request("profiles", partial(source.profiles, accounts))
        except Failing as error:
            stop_unless_skipped(error, "some profiles", options)
            log.warning(f"{len(accounts)} accounts are left without counts: {error}.")
            return
        barred = profiles.screen(found)
        profiles.add(each for each in found if each.account not in barred)
        profiles.mark_counted(accounts)
        done += len(accounts)
        advance(done / to_do)

    with progress("fetching follower counts") as advance:
        errands = map(count, profiles.uncounted(PROFILES_AT_ONCE))
        asker.run(lambda: next(errands, None))
