"""From files of edges to a pruned graph: the stages `build` and `prune`."""
