"""A starting record set, written from the graph."""
