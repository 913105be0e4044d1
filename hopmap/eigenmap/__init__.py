"""The Laplacian eigenmap."""
