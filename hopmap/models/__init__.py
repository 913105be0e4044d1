"""Small neural networks, fitted on simulations by `python -m training`; see manifest.json."""
