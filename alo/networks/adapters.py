"""LoRA on every linear layer of an encoder."""

from types import MethodType
from typing import Any

from torch import Tensor, nn
from torch.nn import functional as F

from alo.features.trunks import LOADING


def add_adapters(encoder: nn.Module, rank: int) -> None:
    with LOADING:
        from peft import LoraConfig, inject_adapter_in_model

    linear = [name for name, module in encoder.named_modules() if isinstance(module, nn.Linear)]
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=linear), encoder)
    for name in linear:
        layer: Any = encoder.get_submodule(name)
        layer.cast_input_dtype_enabled = False  # autocast does it
        layer.forward = MethodType(_forward, layer)


def merge_adapters(encoder: nn.Module) -> None:
    """Fold LoRA into the weights. Answers come sooner, and training is no longer possible."""
    for name, module in list(encoder.named_modules()):
        if hasattr(module, "lora_A"):
            layer: Any = module
            layer.merge()
            del layer.forward  # the cycle would keep the adapters in memory
            encoder.set_submodule(name, layer.get_base_layer())


def folded_forward(layer: Any, states: Tensor) -> Tensor:
    """The same function as the layer's own, in one product with the states and not three."""
    base = layer.get_base_layer()
    return F.linear(states, base.weight + layer.get_delta_weight("default"), base.bias)


def _forward(layer: Any, states: Tensor) -> Tensor:
    # A GPU is held back by reading the states; a CPU by the whole weight's gradient.
    return (folded_forward if states.is_cuda else type(layer).forward)(layer, states)
