"""Settings that each make one point."""

from typing import NamedTuple

from alo.arms import CONTROL_ARMS
from alo.experiments.live.plan import OTHER_SEED, Plan
from alo.presets import make_settings


class Preset(NamedTuple):
    title: str
    watch: str
    plan: Plan


_PICTURES, _PASSAGES = make_settings(task="image"), make_settings(task="text")

PRESETS = {
    "wording": Preset(
        "The wording gives it away",
        "Watch the ID score climb while the OOD score falls, and only partly recovers.",
        Plan(_PICTURES),
    ),
    "repair": Preset(
        "The prior takes the blame",
        "Train “The wording gives it away” before this, lay it over, and watch OOD catch up.",
        Plan(make_settings(task="image", method="bias-product")),
    ),
    "no-bias": Preset(
        "No bias, no shortcut",
        "The network must look at the picture, so ID and OOD scores rise together.",
        Plan(_PICTURES.but(bias=0)),
    ),
    "position": Preset(
        "The answer comes first",
        "Watch the marked spans stay in sentence 1 when the answer is elsewhere.",
        Plan(_PASSAGES),
    ),
    "exceptions": Preset(
        "A few exceptions undo it",
        "One answer in thirty lies elsewhere. The shortcut forms first, and then fades.",
        Plan(_PASSAGES.but(bias=0.95)),
    ),
    "damping": Preset(
        "ALO damps the exceptions",
        "Exceptions are rare. Watch γ drop at the batches that hold one, and ALO lag on OOD.",
        Plan(_PASSAGES.but(bias=0.99)),
    ),
    "debiasing": Preset(
        "Debiasing wins some back",
        "Train “The answer comes first” before this, lay it over, and compare the OOD scores.",
        Plan(_PASSAGES.but(method="learned-mixin")),
    ),
    "clipping": Preset(
        "Clipping cancels γ",
        "Every gradient is cut to one length, whatever γ was, so the twins take the same steps.",
        Plan(_PICTURES.but(clip=0.01)),
    ),
    "controls": Preset(
        "Is it γ, or chance?",
        "If ALO’s timing matters, it should beat constant and shuffled γ by more than a seed does.",
        Plan(_PICTURES, (OTHER_SEED, *CONTROL_ARMS)),
    ),
    "divergence": Preset(
        "Too high a rate",
        "Each step overshoots, until the loss is no longer a number.",
        Plan(_PICTURES.but(optimiser="sgd", rate=1000)),
    ),
}
