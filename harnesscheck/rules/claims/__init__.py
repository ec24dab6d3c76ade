"""Declared claims, over code and over data."""
