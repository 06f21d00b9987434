"""A sweep in words, tables and charts, with the paper's numbers beside it."""
