"""Where one of two groups is denser than the other."""
