"""How work runs: compiled kernels, threads, progress, limits and the machine."""
