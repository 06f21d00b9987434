import pytest
import torch
from torch.nn import functional as F

from alo.models.answerer import Answerer
from alo.networks.butd import Butd
from alo.networks.layers import Standardise
from alo.networks.smrl import BlockFusion
from alo.settings import Settings

IMAGE = Settings(task="image", width=8, block_width=6, block_chunks=2, block_rank=4)


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def batch(words, regions, word_count, region_count):
    return {
        "words": words,
        "word_mask": (torch.arange(words.shape[1]) < word_count)[None],
        "regions": regions,
        "region_mask": (torch.arange(regions.shape[1]) < region_count)[None],
    }


def test_butd_follows_its_formula():
    butd, q, regions = Butd(IMAGE, 4, 5, 3).eval(), torch.randn(4), torch.randn(3, 5)

    logits, attention = butd(q[None], regions[None], torch.ones(1, 3, dtype=torch.bool))

    scores = [butd.attention(butd.region_key(v) * butd.question_key(q)) for v in regions]
    weights = torch.cat(scores).softmax(0)
    seen = sum(a * v for a, v in zip(weights, regions, strict=True))
    torch.testing.assert_close(attention[0], weights)
    torch.testing.assert_close(
        logits[0], butd.classifier(butd.question_value(q) * butd.region_value(seen))
    )


def test_block_fusion_equals_a_loop_over_its_chunks():
    fusion, questions, regions = BlockFusion(IMAGE, 4, 5), torch.randn(2, 4), torch.randn(2, 3, 5)

    def factors(layer, inputs, chunk):
        return (inputs[3 * chunk :][:3] @ layer.weight[chunk] + layer.bias[chunk, 0]).view(4, 3)

    q, v, chunks = fusion.question_in(questions[1]), fusion.region_in(regions[1, 2]), []
    for n in range(2):
        z = (factors(fusion.question_factors, q, n) * factors(fusion.region_factors, v, n)).sum(0)
        chunks.append(F.normalize(z.relu().sqrt() - (-z).relu().sqrt(), dim=0))

    torch.testing.assert_close(fusion(questions, regions)[1, 2], fusion.out(torch.cat(chunks)))


@pytest.mark.parametrize("backbone", ["butd", "smrl"])
def test_padding_changes_nothing_and_gets_no_weight(backbone):
    network = Answerer(IMAGE.but(backbone=backbone, method="cf"), 9, 0, 5, 3).eval()
    words, regions = torch.randint(1, 9, (1, 6)), torch.randn(1, 5, 5)

    bare, weights = network.look(batch(words[:, :4], regions[:, :3], 4, 3))
    padded, padded_weights = network.look(batch(words, regions, 4, 3))

    torch.testing.assert_close(padded.prediction, bare.prediction)
    torch.testing.assert_close(padded_weights, F.pad(weights, (0, 2)))
    assert weights.sum().item() == pytest.approx(1)


@pytest.mark.parametrize("blind", [False, True])
def test_only_a_blind_network_ignores_the_photo(blind):
    network = Answerer(IMAGE.but(blind=blind, method="cf"), 9, 0, 5, 3).eval()
    words = torch.randint(1, 9, (1, 4))

    one, other = (network.look(batch(words, torch.randn(1, 3, 5), 4, 3))[0] for _ in range(2))

    assert torch.equal(one.prediction, other.prediction) == blind


def test_a_constant_feature_is_standardised_to_zero():
    standardise, rows = Standardise(2), torch.tensor([[7.0, 1.0], [7.0, 3.0]])
    standardise.fit(rows)

    assert standardise(rows).flatten().tolist() == pytest.approx([0, -1 / 1.01, 0, 1 / 1.01])
