"""Resolves imports, names and calls by binding. What cannot be resolved stays unresolved."""
