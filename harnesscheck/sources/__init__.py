"""Bytes in, structure out."""
