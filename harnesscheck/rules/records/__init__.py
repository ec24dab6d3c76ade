"""Rules on record sets."""
