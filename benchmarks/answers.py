"""Both columns of a comparison, beside what a two-model demo in transformers would do.

    python -m benchmarks.answers [--only text|photos]

Every round has a new passage or photo. The peers (1.8 GB) are downloaded on first use.
"""

import io
import sys
import time
from typing import Any

import torch
from transformers import (
    AutoModelForQuestionAnswering,
    AutoTokenizer,
    BlipForQuestionAnswering,
    BlipImageProcessorPil,
)

from alo.checkpoints.loading import load_model, ready_to_answer
from alo.data.example_inputs import example_photos
from alo.data.photos import open_photo
from alo.features.trunks import TEXT_TRUNK, fetch_trunk, load_trunk, quieten_transformers
from alo.inference.comparison import compare
from alo.models import build_model
from benchmarks.measuring import Table, in_turns, make_passage, make_photo, parser

READER = "distilbert/distilbert-base-cased-distilled-squad"
BLIP = "Salesforce/blip-vqa-base"
WORDS, TEXT_ROUNDS, PHOTO_ROUNDS = 150, 30, 5
RARE = [f"Is there a {thing}?" for thing in ("gong", "ladle", "yak", "tuba", "kilt", "moat")]


def twins(name: str) -> list[Any]:
    return [load_model(name), load_model(f"{name}-alo")]


def adapted_throughout(model: Any) -> Any:
    """The same reader with all six layers adapted. It is untrained, which takes as long."""
    whole = ready_to_answer(build_model(model.settings.but(adapted_layers=6), model.spec))
    whole.manifest = model.manifest
    return whole


def time_text(table: Table) -> None:
    inputs = [make_passage(WORDS, seed) for seed in range(TEXT_ROUNDS + 1)]
    reader = AutoModelForQuestionAnswering.from_pretrained(fetch_trunk(READER))
    reader_tokens = AutoTokenizer.from_pretrained(fetch_trunk(READER))
    trunk, trunk_tokens = (
        load_trunk(TEXT_TRUNK),
        AutoTokenizer.from_pretrained(fetch_trunk(TEXT_TRUNK)),
    )
    # The bare pass is spared even the tokenising.
    encoded = [trunk_tokens(question, text, return_tensors="pt") for text, question in inputs]
    default = twins("text-plain-k1")
    unshared = [adapted_throughout(model) for model in default]

    def two_readers(number: int) -> None:
        text, question = inputs[number]
        for _ in range(2):
            found = reader(**reader_tokens(question, text, return_tensors="pt"))
            found.start_logits.argmax(), found.end_logits.argmax()

    torch.set_num_threads(2)
    pairs = {"ours": lambda number: compare(default, *inputs[number]), "peer": two_readers}
    both = in_turns(pairs, TEXT_ROUNDS, time.perf_counter)
    table.faster("Both text columns, two cores", both["ours"], "DistilBERT, twice", both["peer"], 4)
    torch.set_num_threads(1)
    seconds = in_turns(
        {
            "3": lambda number: compare(default, *inputs[number]),
            "6": lambda number: compare(unshared, *inputs[number]),
            "bare": lambda number: trunk(**encoded[number]),
            "peer": two_readers,
        },
        TEXT_ROUNDS,
    )
    for pair in ("3", "6"):
        work = f"Both text columns, {pair} adapted layers"
        table.faster(work, seconds[pair], "DistilBERT, twice", seconds["peer"], 5)
        table.within(work, seconds[pair], "One bare pass of our trunk", seconds["bare"], 1.6)


def time_photos(table: Table) -> None:
    blip: Any = BlipForQuestionAnswering.from_pretrained(fetch_trunk(BLIP))
    blip_tokens = AutoTokenizer.from_pretrained(fetch_trunk(BLIP))
    prepare = BlipImageProcessorPil.from_pretrained(fetch_trunk(BLIP))
    default, examples = twins("image-butd-plain-shifted"), list(example_photos().values())
    photos = [open_photo(io.BytesIO(make_photo(seed))) for seed in range(PHOTO_ROUNDS + 1)]
    asked = [examples[seed % len(examples)].questions for seed in range(PHOTO_ROUNDS + 1)]

    def two_blips(number: int) -> None:
        for _ in range(2):
            pixels = prepare(photos[number], return_tensors="pt")["pixel_values"]
            ids = blip_tokens(asked[number][0], return_tensors="pt")["input_ids"]
            blip_tokens.decode(blip.generate(ids, pixels, max_new_tokens=10)[0])

    seconds = in_turns(
        {
            "first": lambda number: compare(default, photos[number], asked[number][0]),
            "next": lambda number: compare(default, photos[number], asked[number][1]),
            "rare": lambda number: compare(default, photos[number], RARE[number]),
            "peer": two_blips,
        },
        PHOTO_ROUNDS,
    )
    first = seconds["first"]
    table.faster("Both photo columns, new photo", first, "BLIP, twice", seconds["peer"], 8)
    table.faster("Another question on that photo", seconds["next"], "Our first question", first, 10)
    table.faster("The same, in words it has not met", seconds["rare"], "Our first question", first)


def main() -> int:
    parts = {"text": time_text, "photos": time_photos}
    options = parser(__doc__)
    options.add_argument("--only", choices=parts)
    args = options.parse_args()
    torch.set_num_threads(1)
    quieten_transformers()
    table = Table()
    with torch.inference_mode():
        for name in [args.only] if args.only else parts:
            parts[name](table)
    return table.status


if __name__ == "__main__":
    sys.exit(main())
