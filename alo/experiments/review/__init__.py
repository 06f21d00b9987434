"""Models over a whole data set: scores by group of questions, and the examples behind them."""
