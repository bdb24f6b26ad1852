"""The explorer: one page on which to choose a resolution. Its scripts are in `assets/explorer`."""

from graphkit.reports.explorer.page import write_explorer

__all__ = ["write_explorer"]
