"""The density at each vertex."""
