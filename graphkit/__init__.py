"""Communities in large follow networks. Start from `graphkit.Study`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphkit.errors import GraphkitError

if TYPE_CHECKING:
    from graphkit.demonstration import demo
    from graphkit.simulate.files import simulate_crawl
    from graphkit.study import Study

__version__ = "0.1.0"
__all__ = ["GraphkitError", "Study", "demo", "simulate_crawl"]

# Imported on first use, so that `graphkit --help` answers at once.
_HOMES = {"Study": "study", "demo": "demonstration", "simulate_crawl": "simulate.files"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'graphkit' has no attribute {name!r}")
    return getattr(import_module(f"graphkit.{_HOMES[name]}"), name)
