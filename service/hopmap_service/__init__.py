"""The HTTP API, the viewer and the `hopmap` command."""
