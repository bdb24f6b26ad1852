"""A study against known labels, against another method, or against a later study."""
