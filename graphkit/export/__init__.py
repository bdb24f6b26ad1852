"""`export`, which starts at `writer.py`."""
