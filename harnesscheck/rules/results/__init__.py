"""Rules on docs and stored results."""
