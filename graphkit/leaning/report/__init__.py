"""The reports of `leaning` and `axes`."""
