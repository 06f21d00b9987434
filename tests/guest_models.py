"""Models as other people would bring them: checkpoints saved by transformers, and zipped runs."""

import json
import zipfile

import torch

from alo.checkpoints.catalog import find_model

DISTILBERT = "distilbert/distilbert-base-cased-distilled-squad"
WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] what where is it here the cat dog red yes no ? .".split()  # noqa: SIM905
_SIZES = {
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "initializer_range": 0.5,  # large, so that answers depend on the input
}


def save_reader(folder, architecture="BertForQuestionAnswering"):
    import transformers

    config = transformers.BertConfig(vocab_size=len(WORDS), max_position_embeddings=64, **_SIZES)
    torch.manual_seed(0)
    return _save(folder, getattr(transformers, architecture)(config))


def save_blip(folder):
    from transformers import BlipConfig, BlipForQuestionAnswering, BlipImageProcessorPil

    tokens = {"vocab_size": len(WORDS), "bos_token_id": 4, "sep_token_id": 3, "pad_token_id": 0}
    config = BlipConfig(
        text_config=_SIZES | tokens, vision_config=_SIZES | {"image_size": 32, "patch_size": 16}
    )
    torch.manual_seed(0)
    BlipImageProcessorPil(size={"height": 32, "width": 32}).save_pretrained(folder)
    return _save(folder, BlipForQuestionAnswering(config))


def _save(folder, network):
    from transformers import BertTokenizer

    network.save_pretrained(folder)
    BertTokenizer(vocab={word: id for id, word in enumerate(WORDS)}).save_pretrained(folder)
    return folder


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


def zip_runs(path, runs, change=lambda name, content: content):
    """`runs` maps a folder in the zip to a shipped name. `change` may rewrite each file."""
    with zipfile.ZipFile(path, "w") as zipped:
        for folder, name in runs.items():
            for file in find_model(name).iterdir():
                inside = f"{folder}/{file.name}".lstrip("/")
                zipped.writestr(inside, change(file.name, file.read_bytes()))
    return path
