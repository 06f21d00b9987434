"""Plain names for the table's codes, and how numbers are written in sentences."""

from collections.abc import Callable, Sequence

from alo.evidence.results import AGAINST_PRIOR, Series
from alo.evidence.statistics import Estimate, Tally

# Each mapping is also the order in which rows are shown. Unknown codes follow, as typed.
TASKS = {"text": "Text", "image": "Photos"}
METRICS = {"text": "F1", "image": "accuracy"}
ROLES = {"ood": "OOD", "id": "ID"}
BACKBONES = {
    "minilm": "MiniLM",
    "tiny": "Tiny BERT",
    "bert-base": "BERT-base",
    "butd": "BUTD",
    "smrl": "SMRL",
}
METHODS = {
    "plain": "Plain",
    "bias-product": "Bias Product",
    "learned-mixin": "Learned-Mixin",
    "rubi": "RUBi",
    "cf": "CF",
    "cf-variant": "CF variant",
    "blind": "Blind",
    "against-prior": "Against the prior",
}
ARMS = {
    "baseline": "Baseline",
    "alo": "ALO",
    "constant-gamma": "Constant γ",
    "shuffled-gamma": "Shuffled γ",
}
OPTIMISERS = {"adam": "Adam", "adamw": "AdamW", "adamax": "Adamax", "sgd": "SGD"}
TRAIN_SPLITS = {
    "k1": "sentence 1",
    "k2": "sentence 2",
    "k3": "sentence 3",
    "all": "all sentences",
    "shifted": "shifted priors",
    "natural": "natural priors",
    "world": "a generated world",
}
TEST_SPLITS = {
    "later_sentences": "later sentences",
    "first_sentence": "first sentence",
    "all": "all questions",
    "test_ood": "changed priors",
    "test_id": "usual priors",
    "gqa_tail": "GQA tail",
    "gqa_head": "GQA head",
    "ood": "OOD test",
    "id": "ID test",
}
ANSWER_TYPES = {"": "all", "yes/no": "yes/no", "number": "number", "other": "other"}


def name(names: dict[str, str], code: str) -> str:
    return names.get(code, code)


def rank(names: dict[str, str], code: str) -> tuple[int, str]:
    return (list(names).index(code) if code in names else len(names), code)


def split_name(test_split: str) -> str:
    whole, _, answer_type = test_split.partition(":")
    return name(TEST_SPLITS, whole) + (f", {answer_type}" if answer_type else "")


def split_with_role(series: Series) -> str:
    """`later sentences (OOD)`."""
    if series.role is None or series.test_split in ROLES:
        return split_name(series.test_split)
    return f"{split_name(series.test_split)} ({ROLES[series.role]})"


def trained_on(series: Series, before: str = "") -> str:
    """`trained on sentence 1`, after `before`. Nothing, for a table with no training sets."""
    split = name(TRAIN_SPLITS, series.setup.train_split)
    return f"{before}trained on {split}" if split else ""


def optimiser_name(series: Series) -> str:
    setup = series.setup
    clipping = f"clipped at {setup.clip:g}" if setup.clip else "no clipping"
    return ", ".join(filter(None, [name(OPTIMISERS, setup.optimiser), clipping]))


def split_order(test_split: str) -> tuple:
    whole, _, answer_type = test_split.partition(":")
    return rank(TEST_SPLITS, whole), rank(ANSWER_TYPES, answer_type)


def run_order(series: Series) -> tuple:
    setup = series.setup
    return (
        rank(TASKS, setup.task),
        rank(TRAIN_SPLITS, setup.train_split),
        rank(BACKBONES, setup.backbone),
        rank(METHODS, setup.method),
        rank(OPTIMISERS, setup.optimiser),
        setup.clip,
        rank(ARMS, series.arm),
        series.lag or 0,
        series.study,
    )


def display_order(series: Series) -> tuple:
    """By task, training set and test set, so that rows to be compared are neighbours."""
    order = run_order(series)
    return *order[:2], split_order(series.test_split), *order[2:]


def model_name(series: Series) -> str:
    """`Learned-Mixin` or `BUTD RUBi`."""
    setup = series.setup
    method = name(METHODS, setup.method)
    if setup.task == "text" or setup.method == AGAINST_PRIOR:
        return method
    return f"{name(BACKBONES, setup.backbone)} {method}".strip()


def namer(shown: Sequence[Series]) -> Callable[[Series], str]:
    """Name models by as many of their settings as it takes to tell those in `shown` apart."""
    details: list[Callable[[Series], str]] = [
        lambda series: name(BACKBONES, series.setup.backbone),
        optimiser_name,
        lambda series: f"lag {series.lag or 1}",
        lambda series: series.study,
    ]
    alike: dict[tuple[str, str], list[Series]] = {}
    for series in shown:
        alike.setdefault((series.setup.task, model_name(series)), []).append(series)
    needed = {
        key: [detail for detail in details if len({detail(one) for one in group}) > 1]
        for key, group in alike.items()
    }

    def full_name(series: Series) -> str:
        model = model_name(series)
        return ", ".join([model, *(detail(series) for detail in needed[series.setup.task, model])])

    return full_name


def signed(value: float, decimals: int = 2) -> str:
    """`+0.25`, `−0.25` or `0.00`."""
    text = f"{value:+.{decimals}f}"
    return text[1:] if float(text) == 0 else text.replace("-", "−")


def with_interval(effect: Estimate) -> str:
    """`+0.25 (−0.10 to +0.60)`."""
    if effect.interval is None:
        return f"{signed(effect.mean)} (one seed)"
    return f"{signed(effect.mean)} ({signed(effect.interval[0])} to {signed(effect.interval[1])})"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"{', '.join(parts[:-1])} and {parts[-1]}"


def against_chance(counts: Tally) -> str:
    """A clause that sets the rows that exclude zero against those that would by chance."""
    found = counts.above + counts.below
    clause = f"{found} of {counted(counts.tested, 'interval')} exclude{'s' * (found == 1)} zero"
    if found:
        clause += f" ({counts.above} above, {counts.below} below)"
    clause += f", where chance alone would give {counts.by_chance:.1f}"
    if found:
        kept = counts.corrected_above + counts.corrected_below
        clause += f", and {kept or 'none'} survive{'s' * (kept <= 1)} Holm’s correction"
    return clause
