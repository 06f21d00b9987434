"""Figures for slides and papers, drawn with matplotlib."""
