"""Communities, leaning and feed audits for large follow networks.

Start from `graphkit.find_communities` for a graph in memory, and from `graphkit.Study` for files.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphkit.errors import GraphkitError

if TYPE_CHECKING:
    from graphkit.audit.audit_feed import audit_feed
    from graphkit.communities.in_memory import Clustering, find_communities
    from graphkit.demonstration import demo
    from graphkit.embedding.in_memory import Embedding, node2vec
    from graphkit.leaning.in_memory import Leaning, estimate_leaning
    from graphkit.simulate.files import simulate_crawl
    from graphkit.snowball.crawler import crawl
    from graphkit.study import Study

__version__ = "0.3.0"
__all__ = [
    "Clustering",
    "Embedding",
    "GraphkitError",
    "Leaning",
    "Study",
    "audit_feed",
    "crawl",
    "demo",
    "estimate_leaning",
    "find_communities",
    "node2vec",
    "simulate_crawl",
]

# The folders whose `feature.py` declares stages, columns or figures, in the order of the stages.
FEATURES = ("ingest", "embedding", "communities", "leaning", "measures")

# Imported on first use, so that `graphkit --help` answers at once.
_HOMES = {
    "Clustering": "communities.in_memory",
    "Embedding": "embedding.in_memory",
    "Leaning": "leaning.in_memory",
    "Study": "study",
    "audit_feed": "audit.audit_feed",
    "crawl": "snowball.crawler",
    "demo": "demonstration",
    "estimate_leaning": "leaning.in_memory",
    "find_communities": "communities.in_memory",
    "node2vec": "embedding.in_memory",
    "simulate_crawl": "simulate.files",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'graphkit' has no attribute {name!r}")
    found = getattr(import_module(f"graphkit.{_HOMES[name]}"), name)
    globals()[name] = found
    return found


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
