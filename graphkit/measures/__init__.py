"""Measures of a graph's groups and accounts, and the report that sets them against chance."""
