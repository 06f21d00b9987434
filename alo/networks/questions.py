"""One vector for a question about a photo. B: questions, T: tokens, D: width."""

from torch import Tensor, nn

from alo.networks.layers import Standardise, masked
from alo.settings import Settings


class QuestionEncoder(nn.Module):
    """Word states, from a frozen trunk or a GRU, pooled by two learned softmaxes over words."""

    def __init__(self, settings: Settings, vocabulary_size: int, trunk_width: int) -> None:
        super().__init__()
        state_width = trunk_width or settings.gru_width
        self.width = 2 * state_width
        self.recurrent = not trunk_width
        if self.recurrent:
            self.embedding = nn.Embedding(vocabulary_size, settings.word_width, padding_idx=0)
            self.dropout = nn.Dropout(settings.gru_dropout)
            self.gru = nn.GRU(settings.word_width, settings.gru_width, batch_first=True)
        else:
            self.standardise = Standardise(trunk_width)
        self.scorer = nn.Sequential(
            nn.Linear(state_width, settings.scorer_width),
            nn.ReLU(),
            nn.Linear(settings.scorer_width, 2),
        )

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        """(B, 2D) from trunk states (B, T, D), or for the GRU from ids (B, T) or embeddings."""
        if self.recurrent:
            embedded = words if words.is_floating_point() else self.embedding(words)
            states = self.gru(self.dropout(embedded))[0]
        else:
            states = self.standardise(words)
        weights = masked(self.scorer(states), mask[..., None]).softmax(1)  # (B, T, 2)
        return (weights.transpose(1, 2) @ states).flatten(1)
