"""Generated data sets with a dial for their bias."""
