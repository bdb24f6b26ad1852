"""Toxicity and sentiment of posts, from text models. It needs the extra `score`."""

from graphkit.scoring.posts import score_posts

__all__ = ["score_posts"]
