"""Each stage as a series of steps, which join the numeric packages to the store."""
