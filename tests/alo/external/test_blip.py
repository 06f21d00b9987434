import pytest
import torch
from PIL import Image

from alo.checkpoints.loading import load_model
from alo.errors import UserError
from alo.experiments.review.answering import answer_in_steps
from alo.experiments.review.data import sample
from alo.inference.image import ask_image
from alo.probes.running import run_probe
from tests.guest_models import save_blip

RED, QUESTION = Image.new("RGB", (40, 30), "red"), "what is it?"


@pytest.fixture(scope="module")
def blip(tmp_path_factory):
    return load_model(save_blip(tmp_path_factory.mktemp("blip")))


def test_its_best_answer_is_that_of_transformers_own_pipeline(blip):
    from transformers import BlipImageProcessorPil

    photo = Image.radial_gradient("L").convert("RGB")
    pixels = BlipImageProcessorPil.from_pretrained(blip.settings.trunk)(photo, return_tensors="pt")
    ids = torch.tensor([blip.tokenizer.encode(QUESTION).ids])
    search = {"num_beams": 5, "max_new_tokens": 10, "length_penalty": 0.0}
    written = blip.network.generate(ids, pixels["pixel_values"], **search)[0, 1:]

    found = ask_image([blip], photo, QUESTION)[0]

    assert found["answers"][0]["text"] == blip.tokenizer.decode(written.tolist())
    shares = [one["probability"] for one in found["answers"]]
    assert shares == sorted(shares, reverse=True) and 0 < sum(shares) <= 1
    assert found["regions"] == []


@pytest.mark.parametrize("size", [(1, 1), (3, 3), (500, 1)])
def test_a_plain_photo_gets_one_answer_whatever_its_shape(blip, size):
    assert blip.answer(RED.resize(size), QUESTION) == blip.answer(RED, QUESTION)


def test_it_takes_the_blind_test(blip):
    result = run_probe("blind", [blip], RED, QUESTION).comparison.columns[0].result

    assert result["answers"] == blip.answer(RED, QUESTION)["answers"] != result["blank"]
    assert result["training"] is None


@pytest.mark.parametrize("probe", ["cover", "regions"])
def test_probes_of_regions_refuse_it(blip, probe):
    with pytest.raises(UserError, match="regions"):
        run_probe(probe, [blip], RED, QUESTION)


def test_it_gets_no_score(blip):
    with pytest.raises(UserError, match="has seen the VQA validation photos"):
        answer_in_steps([blip, blip], sample("image"))
