"""Rewrites source in memory, for calibration. Nothing here is written to disk or run."""
