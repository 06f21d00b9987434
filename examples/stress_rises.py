"""A scaling rule, and the opposite of ALO: a step whose loss rose counts for more.

alo train --task text --bias 0.95 --plugin examples/stress_rises.py --arm stress-rises --out runs/a
"""

from alo.plugins import scaling_rule


@scaling_rule("stress-rises", label="Stress rises")
def stress_rises(losses: list[float], *, most: float = 4.0) -> float:
    """ALO multiplies such a step by the earlier loss over this one. This rule divides by it."""
    if len(losses) < 2 or losses[-2] <= 0:
        return 1.0
    return min(max(losses[-1] / losses[-2], 1.0), most)
