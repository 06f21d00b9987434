"""Does ALO help? The sweep's table, its statistics, and the paper's numbers beside it."""
