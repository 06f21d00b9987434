"""Bottom-up top-down attention (Anderson et al., 2018). B: examples, R: regions."""

from torch import Tensor, nn
from torch.nn.utils.parametrizations import weight_norm

from alo.networks.layers import classifier, masked
from alo.settings import Settings


class Butd(nn.Module):
    def __init__(self, settings: Settings, question: int, region: int, answers: int) -> None:
        super().__init__()

        def layer(inputs: int) -> nn.Module:
            return nn.Sequential(weight_norm(nn.Linear(inputs, settings.width)), nn.ReLU())

        self.region_key, self.question_key = layer(region), layer(question)
        self.region_value, self.question_value = layer(region), layer(question)
        self.attention = nn.Sequential(nn.Dropout(settings.dropout), nn.Linear(settings.width, 1))
        self.classifier = classifier(settings.width, settings.classifier_width, answers)

    def forward(
        self, question: Tensor, regions: Tensor, mask: Tensor, relevance: Tensor | float = 0.0
    ) -> tuple[Tensor, Tensor]:
        """Answer logits (B, A) and attention (B, R). `relevance` is added to its logits."""
        joint = self.region_key(regions) * self.question_key(question)[:, None]
        attention = masked(self.attention(joint).squeeze(2) + relevance, mask).softmax(1)
        attended = (attention[:, None] @ regions).squeeze(1)
        fused = self.question_value(question) * self.region_value(attended)
        return self.classifier(fused), attention
