"""What every figure and page shares: the style, the maps and the frame of a report."""
