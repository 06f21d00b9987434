"""The evidence as charts. The page and the exported files draw the same panels."""
