"""Debiasing methods, listed in `alo.registry`.

A text method maps span logits to the ones that the loss sees. An image method maps the
backbone's logits to `Effects`, and adds its branches' losses.
"""
