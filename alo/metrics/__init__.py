"""The benchmarks' official scores."""

from alo.metrics.scoring import RIGHT_FROM, example_score, harmonic_mean, score

__all__ = ["RIGHT_FROM", "example_score", "harmonic_mean", "score"]
