"""The four questions: origin, destination, what if, and siblings."""
