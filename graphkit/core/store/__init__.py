"""The study on disk. docs/reference/study-format.md is its specification."""
