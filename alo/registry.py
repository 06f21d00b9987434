"""Methods, backbones and region extractors by name. Nothing is imported until it is used."""

from pkgutil import resolve_name
from typing import Any

METHODS = {
    "text": {
        "plain": "alo.methods.plain:PlainSpans",
        "bias-product": "alo.methods.bias_product:BiasProduct",
        "learned-mixin": "alo.methods.learned_mixin:LearnedMixin",
    },
    "image": {
        "plain": "alo.methods.plain:PlainAnswers",
        "bias-product": "alo.methods.bias_product:AnswerBiasProduct",
        "rubi": "alo.methods.rubi:Rubi",
        "cf": "alo.methods.counterfactual:Counterfactual",
        "cf-variant": "alo.methods.counterfactual:CounterfactualVariant",
    },
}
BACKBONES = {
    "butd": "alo.networks.butd:Butd",
    "smrl": "alo.networks.smrl:Smrl",
}
# By the kind of trunk. Any other vision transformer is read as DINOv2 is.
REGION_EXTRACTORS = {
    "owlvit": "alo.features.detector",
    "dinov2": "alo.features.patches",
    "pixels": "alo.worlds.pixels",
}


def method_class(task: str, name: str) -> Any:
    return resolve_name(METHODS[task][name])


def backbone_class(name: str) -> Any:
    return resolve_name(BACKBONES[name])


def region_extractor(trunk_kind: str) -> Any:
    return resolve_name(REGION_EXTRACTORS.get(trunk_kind, REGION_EXTRACTORS["dinov2"]))
