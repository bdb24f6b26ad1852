"""When only the hubs of a crawl are trained. `info` imports this, so it imports nothing slow."""

from graphkit.embedding.options import EmbedOptions

_TRAINS_ALL_UP_TO = 50_000  # accounts, which takes seconds
_FEWEST_HUBS, _MOST_HUBS = 100, 0.1  # a number, and a share of the accounts


def trains_hubs_alone(accounts: int, hubs: int, options: EmbedOptions) -> bool:
    """Smoothing makes every vector of a crawl from its hubs', so only those need training."""
    if not options.hubs_first or not options.smooth or options.directed:
        return False
    return accounts > _TRAINS_ALL_UP_TO and _FEWEST_HUBS <= hubs <= _MOST_HUBS * accounts
