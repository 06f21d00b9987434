"""Pictures of probes: `panels.describe` makes blocks, and `slide` and the page draw them."""
