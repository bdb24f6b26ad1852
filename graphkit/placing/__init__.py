"""Labels for accounts that were pruned or are new, from their edges to the kept ones."""
