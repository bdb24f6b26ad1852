"""Toxicity and sentiment of posts, from text models. It needs the extra `score`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphkit.scoring.posts import score_posts

__all__ = ["score_posts"]


def __getattr__(name: str) -> Any:
    """Import the function on first use, since `graphkit --help` reads this folder's options."""
    if name not in __all__:
        raise AttributeError(f"module 'graphkit.scoring' has no attribute {name!r}")
    return getattr(import_module("graphkit.scoring.posts"), name)
