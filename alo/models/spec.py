"""What the training data, and not the settings, decides about a network."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DataSpec:
    vocabulary: tuple[str, ...] = ()  # of a word encoder trained from scratch
    answers: tuple[str, ...] = ()  # of an image network, in the order of its logits
    region_width: int = 0
    abstains: bool = False  # a reader that has seen unanswerable questions may answer ""
    phrase_width: int = 0  # of the detector's embeddings, if words are grounded in its boxes
