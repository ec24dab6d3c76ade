"""The producer/consumer graph, drawn: whole, or cut down to the part that matters."""
