"""Finds a quotation in the source, tells whether it is still code, and follows it into another revision."""
