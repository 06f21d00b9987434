"""The one training loop, and what feeds and drives it."""
