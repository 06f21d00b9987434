"""Would ONNX Runtime or int8 pay? Each runs every transformer layer of the default twins in turn.

    pip install onnx onnxruntime
    python -m benchmarks.engines [--data SQUAD] [--questions N]

Scores are the text baseline's F1 on a fixed sample. The app needs neither package.
"""

import copy
import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import onnxruntime
import torch
from torch import Tensor, nn

from alo.data.formats import read_dataset
from alo.inference.comparison import compare
from alo.inference.text import predict_text
from alo.metrics import score
from alo.training.sources import sample
from benchmarks.answers import WORDS, twins
from benchmarks.measuring import add_squad, duration, in_turns, make_passage, parser

ROUNDS, WIDTH = 20, 384


class OnnxLayer(nn.Module):
    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        graph: Any = io.BytesIO()
        torch.onnx.export(
            nn.Sequential(layer).eval(),
            (torch.zeros(1, 8, WIDTH),),
            graph,
            input_names=["states"],
            dynamic_axes={"states": {0: "windows", 1: "tokens"}},
            dynamo=False,
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            graph.getvalue(), options, providers=["CPUExecutionProvider"]
        )

    def forward(self, states: Tensor, *_: Any, **__: Any) -> Tensor:
        return torch.from_numpy(self._session.run(None, {"states": states.numpy()})[0])


def int8_layer(layer: nn.Module) -> nn.Module:
    by_channel = {nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
    return torch.ao.quantization.quantize_dynamic(copy.deepcopy(layer), by_channel)


ENGINES: dict[str, Callable[[nn.Module], nn.Module]] = {
    "torch, float32": lambda layer: layer,
    "ONNX Runtime, float32": OnnxLayer,
    "torch, int8": int8_layer,
}


@contextmanager
def swapped(stacks: list[nn.ModuleList], others: list[list[nn.Module]]) -> Iterator[None]:
    def put(layers: list[list[nn.Module]]) -> None:
        for stack, own in zip(stacks, layers, strict=True):
            for place, layer in enumerate(own):
                stack[place] = layer

    before = [list(stack) for stack in stacks]
    put(others)
    yield
    put(before)


def main() -> None:
    options = parser(__doc__)
    add_squad(options)
    options.add_argument("--questions", type=int, default=300)
    args = options.parse_args()
    torch.set_num_threads(1)
    warnings.simplefilter("ignore")  # both converters announce their successors
    examples = sample(read_dataset(args.data).examples, args.questions)
    readers = twins("text-plain-k1")
    stacks = [readers[0].trunk.encoder.layer, *(reader.network.encoder for reader in readers)]
    layers = {name: [list(map(make, one)) for one in stacks] for name, make in ENGINES.items()}

    def times(work: Callable[[int], object]) -> dict[str, float]:
        return in_turns({name: swapping(name, work) for name in ENGINES}, ROUNDS)

    def swapping(name: str, work: Callable[[int], object]) -> Callable[[int], None]:
        def run(number: int) -> None:
            with swapped(stacks, layers[name]):
                work(number)

        return run

    text = times(lambda number: compare(readers, *make_passage(WORDS, number)))
    print("| Engine | Both text columns | F1 | Answers changed |")
    print("|---|---|---|---|")
    usual: dict[str, str] = {}
    for name in ENGINES:
        with swapped(stacks, layers[name]):
            answers = predict_text(readers[0], examples)
        usual = usual or answers
        changed = sum(answers[key] != usual[key] for key in usual)
        cells = [name, duration(text[name])]
        cells += [f"{score(examples, answers)['score']:.2f}", f"{changed} of {len(usual)}"]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
