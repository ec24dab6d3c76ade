"""Record sets, and any other Markdown that cites code."""
