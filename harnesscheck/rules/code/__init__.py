"""Rules on source code."""
