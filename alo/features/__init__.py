"""Frozen pretrained trunks, and the features that they make."""
