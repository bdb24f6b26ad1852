"""node2vec: walkers, the skip-gram trainer and smoothing."""
