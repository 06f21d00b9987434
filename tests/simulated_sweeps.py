"""Made-up sweep tables with a known effect, shaped like the shipped one. For tests only."""

import csv
import itertools
import random

TEXT = {"plain": (78, 44), "bias-product": (77, 52), "learned-mixin": (74, 71)}
PHOTOS = {"plain": (48, 20), "rubi": (41, 24), "cf": (30, 44), "cf-variant": (47, 18)}
REFERENCES = {"blind": (44, 14), "against-prior": (18, 48)}
TYPES = {"": 0, ":yes/no": 15, ":number": -10, ":other": -5}


def _text_tests(usual, changed):
    return {"all": (usual + changed) / 2, "first_sentence": usual, "later_sentences": changed}


def _photo_tests(usual, changed, train_split="shifted"):
    wholes = {"test_id": usual, "test_ood": changed}
    tests = {whole + kind: wholes[whole] + TYPES[kind] for whole in wholes for kind in TYPES}
    return tests | ({"gqa_head": 31, "gqa_tail": 22} if train_split == "natural" else {})


def _cells():
    """The columns that name a cell, its arms, and its true scores."""
    twins, controls = ["baseline", "alo"], ["constant-gamma", "shuffled-gamma"]
    for method, split in itertools.product(TEXT, ("all", "k1", "k2", "k3")):
        cell = {"task": "text", "backbone": "minilm", "method": method, "train_split": split}
        controlled = split == "k1" and method != "bias-product"
        yield cell, twins + controls * controlled, _text_tests(*TEXT[method])
        for lag in (2, 5, 10, 20) * ((method, split) == ("bias-product", "k1")):
            yield cell | {"study": "lag", "lag": lag}, ["alo"], _text_tests(*TEXT[method])
    for backbone, method, split in itertools.product(
        ("butd", "smrl"), PHOTOS, ("shifted", "natural")
    ):
        cell = {"task": "image", "backbone": backbone, "method": method, "train_split": split}
        tests = _photo_tests(*PHOTOS[method], split)
        first = (backbone, split) == ("butd", "shifted")
        yield cell, twins + controls * (first and method in ("plain", "rubi")), tests
        for lag in (2, 5, 10, 20) * (first and method == "rubi"):
            yield cell | {"study": "lag", "lag": lag}, ["alo"], tests
    for method, scores in REFERENCES.items():
        cell = {"task": "image", "backbone": "butd", "method": method, "train_split": "shifted"}
        yield cell | {"study": "reference"}, ["baseline"], _photo_tests(*scores)
    for (task, backbone), optimiser, clip in itertools.product(
        (("text", "tiny"), ("image", "butd")), ("adam", "sgd"), (0, 0.25)
    ):
        cell = {"task": task, "backbone": backbone, "method": "plain", "train_split": "world"}
        cell |= {"study": "clipping", "optimiser": optimiser, "clip": clip}
        yield cell | {"clipped_share": 0.9 * bool(clip)}, twins, {"id": 90, "ood": 35}


def sweep_rows(alo=0.0, controls=0.0, seeds=5, seed=0):
    """`alo` and `controls` are the true effects, in points; `alo` may be a function of a row."""
    noise = random.Random(seed)
    common = {"format_version": 1, "study": "main", "lag": 1, "optimiser": "adamw", "clip": 0}
    rows = []
    for (cell, arms, tests), run_seed in itertools.product(_cells(), range(1, seeds + 1)):
        luck = noise.gauss(0, 0.8)
        for arm, (test_split, score) in itertools.product(arms, tests.items()):
            row = common | {"clipped_share": 0} | cell
            row |= {"arm": arm, "seed": run_seed, "test_split": test_split, "count": 2000}
            effect = {"baseline": 0, "alo": alo(row) if callable(alo) else alo}.get(arm, controls)
            gamma = 1 if arm == "baseline" else 0.94
            row |= {"mean_gamma": gamma, "grad_norm": 2 * gamma}
            rows.append(row | {"score": round(score + luck + effect + noise.gauss(0, 0.5), 3)})
    return rows


def small_rows(differences=(1, 2, 3), **columns):
    """One pair of twins on one test set. The baseline scores 50, 51, 52 and so on."""
    return [
        {"task": "text", "method": "plain", "arm": arm, "seed": seed, "test_split": "ood"}
        | {"score": 49 + seed + difference * (arm == "alo")}
        | columns
        for seed, difference in enumerate(differences, 1)
        for arm in ("baseline", "alo")
    ]


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path
