"""What a record rests on in the source, and what became of it."""
