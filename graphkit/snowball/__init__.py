"""A snowball crawl. What a source needs is here; docs/guide/snowball.md has an example."""

from graphkit.snowball.protocol import Gone, Page, Private, Profile, RateLimited, Source, TryAgain

__all__ = ["Gone", "Page", "Private", "Profile", "RateLimited", "Source", "TryAgain"]
