"""What `check` keeps out of its verdict: comments, the baseline, and what was there before a change."""
