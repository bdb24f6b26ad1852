"""What people look at: figures, reports and the explorer page."""
