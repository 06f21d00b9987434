"""Build a network from transformers' own code and a folder's safetensors, and nothing else."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer

from alo.errors import UserError
from alo.external.naming import CONFIG
from alo.features.tokens import load_tokenizer
from alo.features.trunks import LOADING, quieten_transformers
from alo.randomness import seeded


def read_network(folder: Path, name: str, device: str) -> Any:
    """Frozen and in eval mode.

    transformers is never shown the folder, where an index, an adapter or the configuration
    could lead it to a pickle or to code.
    """
    with LOADING, seeded(0):
        quieten_transformers()
        try:
            kind, config = _design(folder, name)
            weights: dict[str, torch.Tensor] = {}
            for shard in sorted(folder.glob("model*.safetensors")):
                weights |= load_file(shard)
            network, loaded = kind.from_pretrained(
                None,
                config=config,
                state_dict=weights,
                dtype=torch.float32,
                output_loading_info=True,
            )
        except UserError:
            raise
        except Exception as error:  # each architecture checks its configuration in its own way
            reason = str(error).partition("\n")[0] or type(error).__name__
            raise UserError(f"{name} cannot be loaded: {reason}") from None
    if missing := sorted(loaded["missing_keys"]):
        raise UserError(
            f"{name} has no weights for {missing[0]}, so it would answer at random. "
            "Name a checkpoint that was trained to answer questions."
        )
    return network.to(device).eval().requires_grad_(False)


def read_tokenizer(folder: Path, name: str, vocabulary_size: int) -> Tokenizer:
    """Without its files, transformers makes one that knows only the special tokens."""
    unfit = UserError(f"{name} lacks a tokenizer that fits it. Save its tokenizer.json with it.")
    try:
        tokenizer = load_tokenizer.__wrapped__(str(folder))  # uncached: the folder may be mended
    except Exception:  # the tokenizers library raises a bare Exception for a damaged file
        raise unfit from None
    if not vocabulary_size / 2 < tokenizer.get_vocab_size() <= vocabulary_size:
        raise unfit
    return tokenizer


def _design(folder: Path, name: str) -> tuple[Any, Any]:
    from transformers import (
        CONFIG_MAPPING,
        MODEL_FOR_QUESTION_ANSWERING_MAPPING,
        BlipForQuestionAnswering,
    )

    values = json.loads((folder / CONFIG).read_bytes(), object_hook=_without_plugins)
    family = values.get("model_type")
    if family not in CONFIG_MAPPING or "AutoModelForQuestionAnswering" in values.get(
        "auto_map", ()
    ):
        raise UserError(f"{name} needs code of its own, which is never run. Name another model.")
    config = CONFIG_MAPPING[family].from_dict(values)
    if family == "blip":
        return BlipForQuestionAnswering, config
    if type(config) not in MODEL_FOR_QUESTION_ANSWERING_MAPPING:
        raise UserError(f"{name} is a {family} model. Name an extractive reader, or BLIP.")
    return MODEL_FOR_QUESTION_ANSWERING_MAPPING[type(config)], config


def _without_plugins(values: dict[str, Any]) -> dict[str, Any]:
    """These settings can name a kernel to download or a quantiser to import."""
    return {
        key: value
        for key, value in values.items()
        if "_implementation" not in key and key != "quantization_config"
    }
