"""Small neural networks, fitted on simulations by `python -m training`."""
