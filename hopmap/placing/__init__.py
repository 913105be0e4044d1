"""New rows, placed onto a finished result that does not change."""
