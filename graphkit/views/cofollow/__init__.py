"""The co-following analyses of a study, as typed results."""
