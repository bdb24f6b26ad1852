"""Labels, graphs and vectors for other programs. Start reading at `writer.py`."""
