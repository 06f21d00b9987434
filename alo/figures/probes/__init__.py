"""Pictures of probes. `panels.describe` turns a finding into blocks; `slide` and the page draw them."""
