"""Does ALO help? A sweep's table, and its statistics."""
