"""Keeping to an earlier result. Each stage that does so has a module `aligned` of its own."""
