"""ZeroGPU Spaces. The models are small enough for the CPU, so no visitor spends GPU quota."""

import os


def declare() -> None:
    """ZeroGPU stops an app that has marked no function for the GPU by the time it launches."""
    if os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true"):
        import spaces  # the Space brings it

        spaces.GPU(_never_called)
        # Importing it makes torch claim a GPU, and Adam would then call on one that is not there.
        spaces.zero.torch.unpatch()


def _never_called() -> None:
    pass
