"""The trained part of a network, as safetensors."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from alo.errors import UserError
from alo.networks.layers import Standardise
from alo.storage import replacing

_SCALE = ":scale"  # suffix of the row scales that go with an int8 matrix


def trained_state(network: nn.Module) -> dict[str, Tensor]:
    """The network's own tensors, not copies, less those that it took frozen from a trunk."""
    state = {name: p.detach() for name, p in network.named_parameters() if p.requires_grad}
    for prefix, module in network.named_modules():
        if isinstance(module, Standardise):
            state |= dict(module.named_buffers(prefix))
    return state


def saved_state(network: nn.Module) -> dict[str, Tensor]:
    """Less the visual branch's head, which serves only its loss. Probes read the question's."""
    return {k: t for k, t in trained_state(network).items() if "vision_branch.loss_head" not in k}


def write_tensors(
    path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None
) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(save({k: t.cpu().contiguous() for k, t in tensors.items()}, metadata))


def pack(state: Mapping[str, Tensor], storage: str) -> dict[str, Tensor]:
    """Matrices in the storage type. Vectors are few, and keep full precision."""
    packed = {}
    for name, tensor in state.items():
        if tensor.dim() < 2 or tensor.shape[-1] < 8 or storage == "float32":
            packed[name] = tensor.clone()
        elif storage == "float16":
            packed[name] = tensor.half()
        else:
            scale = tensor.abs().amax(-1, keepdim=True).clamp(min=1e-12) / 127
            packed[name], packed[name + _SCALE] = (tensor / scale).round().to(torch.int8), scale
    return packed


def unpack(packed: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: tensor.float() * packed.get(name + _SCALE, 1)
        for name, tensor in packed.items()
        if not name.endswith(_SCALE)
    }


def read_weights(path: Path) -> dict[str, Tensor]:
    try:
        weights = unpack(load_file(path))
    except (OSError, SafetensorError, RuntimeError):
        raise UserError(
            f"The weights of {path.parent.name} are missing, damaged or cut short. Copy them again."
        ) from None
    if not all(tensor.isfinite().all() for tensor in weights.values()):
        raise UserError(f"The weights of {path.parent.name} are not all finite numbers.")
    return weights


def copy_into(state: Mapping[str, Tensor], weights: Mapping[str, Tensor]) -> None:
    """Overwrite every tensor of `state`."""
    for name, tensor in state.items():
        if name not in weights or weights[name].shape != tensor.shape:
            raise UserError(
                f"The weights do not fit the network that the settings describe: {name}."
            )
        tensor.copy_(weights[name])
