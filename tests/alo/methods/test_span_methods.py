import math

import pytest
import torch
from torch.nn import functional as F

from alo.methods.bias_product import BiasProduct
from alo.methods.learned_mixin import LearnedMixin
from alo.methods.plain import PlainSpans

# One window of two tokens. Starts have probabilities (1/4, 3/4), and ends (1/2, 1/2).
LOGITS = torch.tensor([[[1.0, 3.0], [5.0, 5.0]]]).log()
BIAS = torch.tensor([[[1.0, 0.0], [0.25, 0.75]]])
STATES = torch.tensor([[[0.0], [1.0]]])
BOTH = torch.tensor([[True, True]])
E = math.e


def mixin(weight):
    method = LearnedMixin(1)
    method.gate.weight.data.fill_(weight)
    return method


def test_plain_ignores_the_bias():
    assert torch.equal(PlainSpans(1)(LOGITS, STATES, BOTH, BIAS), LOGITS)


def test_bias_product_adds_the_raw_frequency_to_log_probabilities():
    fused = BiasProduct(1)(LOGITS, STATES, BOTH, BIAS)

    assert fused.exp().flatten().tolist() == pytest.approx([E / 4, 3 / 4, E**0.25 / 2, E**0.75 / 2])
    # Normalised again, a start at token 0 has e / (e + 3), where alone it had 1/4.
    loss = F.cross_entropy(fused[:, 0], torch.tensor([0]))
    assert loss.item() == pytest.approx(math.log((E + 3) / E))


def test_learned_mixin_weighs_the_bias_by_the_softplus_of_the_largest_gate():
    # The gates are 0 and ln 15, so g = ln(1 + 15), and exp(g·b) = 16^b.
    fused = mixin(math.log(15))(LOGITS, STATES, BOTH, BIAS)

    assert fused.exp().flatten().tolist() == pytest.approx([16 / 4, 3 / 4, 2 / 2, 8 / 2])


def test_learned_mixin_leaves_unscored_tokens_out_of_the_gate():
    fused = mixin(math.log(15))(LOGITS, STATES, torch.tensor([[True, False]]), BIAS)

    assert fused[0, 0, 0].exp().item() == pytest.approx(2 / 4)  # g = softplus(0) = ln 2


def test_the_gate_and_the_states_learn_through_g():
    method, states = mixin(math.log(15)), STATES.clone().requires_grad_()

    F.cross_entropy(method(LOGITS, states, BOTH, BIAS)[:, 0], torch.tensor([0])).backward()

    # p = 16/19, so dL/dg = p − 1 = −3/19. dg/dgate = σ(ln 15) = 15/16, at token 1 alone.
    slope = -3 / 19 * 15 / 16
    assert method.gate.weight.grad.item() == pytest.approx(slope, rel=1e-5)
    assert states.grad.flatten().tolist() == pytest.approx([0, slope * math.log(15)], rel=1e-5)
