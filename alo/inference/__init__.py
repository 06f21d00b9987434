"""Answers from trained models: for one question, or for a whole data set."""
