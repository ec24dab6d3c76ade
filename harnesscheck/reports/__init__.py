"""One report, one renderer a format."""
