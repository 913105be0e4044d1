"""Maps of a graph."""
