"""Reading what the stages stored: labellings, scores, and the table of labels."""
