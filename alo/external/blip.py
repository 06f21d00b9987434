"""BLIP (Li et al., 2022) as a reference for photos. It writes its answers, and has no regions."""

from pathlib import Path
from typing import Any

import torch
from PIL import Image

from alo.errors import UserError
from alo.external.pretrained import read_network, read_tokenizer
from alo.features.trunks import LOADING
from alo.settings import Settings

_BEAMS = 5
_ANSWER_TOKENS = 10


class Blip:
    def __init__(self, folder: Path, manifest: dict[str, Any], device: str = "cpu") -> None:
        name = manifest["name"]
        self.manifest, self.device = manifest, device
        self.settings = Settings(task="image", trunk=str(folder))
        self.network = read_network(folder, name, device)
        self.tokenizer = read_tokenizer(folder, name, self.network.config.text_config.vocab_size)
        with LOADING:
            from transformers import BlipImageProcessorPil  # the default one needs torchvision

            try:
                self._prepare = BlipImageProcessorPil.from_pretrained(folder)
            except OSError:
                raise UserError(f"{name} lacks its preprocessor_config.json. Add it.") from None

    @torch.inference_mode()
    def answer(self, photo: Image.Image, question: str) -> dict[str, Any]:
        """The best three of a beam search, each with the probability of its whole wording."""
        side = self.network.config.vision_config.image_size
        # Resized first: the channels of a photo 1 or 3 pixels high would be guessed wrongly.
        square = photo.resize((side, side), Image.Resampling.BICUBIC)
        pixels = self._prepare(square, do_resize=False, return_tensors="pt")["pixel_values"]
        found = self.network.generate(
            torch.tensor([self.tokenizer.encode(question).ids], device=self.device),
            pixels.to(self.device),
            num_beams=_BEAMS,
            num_return_sequences=_BEAMS,
            max_new_tokens=_ANSWER_TOKENS,
            length_penalty=0.0,  # so a beam's score is its log-probability
            output_scores=True,
            return_dict_in_generate=True,
        )
        answers: dict[str, float] = {}
        for ids, score in zip(found.sequences, found.sequences_scores.exp().tolist(), strict=True):
            answers.setdefault(self.tokenizer.decode(ids[1:].tolist()), score)
        best = [{"text": text, "probability": share} for text, share in answers.items()]
        return {"answers": best[:3], "regions": []}
