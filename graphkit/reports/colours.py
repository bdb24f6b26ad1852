"""Graph files have colours too, so a view chooses them."""

from graphkit.views.colours import inherited_colours

__all__ = ["inherited_colours"]
