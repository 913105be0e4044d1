"""The graph: its structure, how it is built from points, and what kind of graph it is."""
