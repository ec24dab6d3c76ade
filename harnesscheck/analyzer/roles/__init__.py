"""What values and functions are to a harness: its scores, means, settings and splits."""
