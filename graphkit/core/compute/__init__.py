"""Where and how work runs: compiled kernels, threads, memory, dask and progress."""
