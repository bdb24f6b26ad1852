"""The co-following reports."""
