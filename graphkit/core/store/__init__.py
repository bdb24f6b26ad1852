"""The study on disk. docs/study-format.md is its specification."""
