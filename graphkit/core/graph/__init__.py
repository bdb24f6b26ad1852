"""Follow graphs as arrays: ids, CSR rows, pruning and structure."""
