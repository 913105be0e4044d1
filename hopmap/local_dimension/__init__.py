"""The dimension around each vertex."""
