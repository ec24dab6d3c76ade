"""The questions that claims over code ask."""
