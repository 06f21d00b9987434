"""A live experiment's curves, verdict and download."""
