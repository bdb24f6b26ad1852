"""How a feed amplifies groups of accounts and posts: one estimator, and groupings for it."""
