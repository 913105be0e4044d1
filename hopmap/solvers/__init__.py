"""Numerical methods, and the fits that several stages share."""
