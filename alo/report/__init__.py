"""Numbers made into sentences, tables and figures."""
