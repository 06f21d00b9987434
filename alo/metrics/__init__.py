"""The benchmarks' official scores."""

from alo.metrics.scoring import example_score, harmonic_mean, score

__all__ = ["example_score", "harmonic_mean", "score"]
