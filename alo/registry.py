"""Methods and backbones by name. Nothing is imported until it is used."""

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
        "rubi": "alo.methods.rubi:Rubi",
        "cf": "alo.methods.counterfactual:Counterfactual",
        "cf-variant": "alo.methods.counterfactual:CounterfactualVariant",
    },
}
BACKBONES = {
    "butd": "alo.networks.butd:Butd",
    "smrl": "alo.networks.smrl:Smrl",
}


def method_class(task: str, name: str) -> Any:
    return resolve_name(METHODS[task][name])


def backbone_class(name: str) -> Any:
    return resolve_name(BACKBONES[name])
