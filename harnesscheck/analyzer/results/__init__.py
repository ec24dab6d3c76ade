"""Questions about docs and stored results."""
