"""Strays, and exact duplicates."""
