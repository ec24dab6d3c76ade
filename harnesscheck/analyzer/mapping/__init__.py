"""What only the graph asks: the node that stands for each file, and which functions decide on a candidate."""
