"""A review's summary, exports and heat map."""
