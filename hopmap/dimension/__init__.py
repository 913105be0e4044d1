"""The intrinsic dimension of the data behind a kNN graph."""
