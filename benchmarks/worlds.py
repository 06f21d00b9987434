"""Do the generated worlds teach what they should? Train baselines over five seeds and see.

    python benchmarks/worlds.py [--tasks text image] [--every-method] [--save]

With --save, the scores go to assets/worlds.json, where the Train tab looks up seed noise.
"""

import argparse
import json
import sys
from pathlib import Path
from statistics import fmean
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1]))

from alo.experiments.live import noise
from alo.experiments.live.data import world_data
from alo.presets import make_settings
from alo.registry import METHODS
from alo.settings import Settings
from alo.storage import write_json
from alo.training.run import Run
from alo.worlds.presets import DEBIASING

SEEDS = (1, 2, 3, 4, 5)
WON_BACK = {"text": (1 / 3, "a third"), "image": (2 / 3, "two thirds")}


def measure(settings: Settings) -> dict[str, Any]:
    source = world_data(settings, lambda _: None).source
    row: dict[str, Any] = {"recipe": noise.recipe(settings), "data": source.digest}
    for seed in SEEDS:
        run = Run(settings.but(seed=seed), source=source)
        for _ in run.steps():
            pass
        for role, scored in run.evaluate().items():
            row.setdefault(role, []).append(round(scored["score"], 2))
    cells = [f"{fmean(row[r]):.1f} ({min(row[r]):.1f}–{max(row[r]):.1f})" for r in ("id", "ood")]
    print("", settings.task, settings.bias, settings.method, *cells, "", sep=" | ", flush=True)
    return row


def targets(fair: dict, plain: dict, debiased: dict) -> dict[str, bool]:
    """Each is a mean over the seeds."""
    gap = fmean(plain["id"]) - fmean(plain["ood"])
    fair_id, fair_ood = fmean(fair["id"]), fmean(fair["ood"])
    fair_gap, fair_score = abs(fair_id - fair_ood), min(fair_id, fair_ood)
    cost = fmean(plain["id"]) - fmean(debiased["id"])
    share, in_words = WON_BACK[Settings(**plain["recipe"]).task]
    won = (fmean(debiased["ood"]) - fmean(plain["ood"])) / max(gap, 1e-9)
    return {
        f"gap at high bias {gap:.1f}, at least 30": gap >= 30,
        f"gap with no bias {fair_gap:.1f}, under 5": fair_gap < 5,
        f"score with no bias {fair_score:.1f}, over 90": fair_score > 90,
        f"{debiased['recipe']['method']} wins back {won:.0%}, at least {in_words}": won >= share,
        f"it costs {cost:.1f} on ID, under 5": cost < 5,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tasks", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--every-method", action="store_true", help="not only one that debiases")
    parser.add_argument("--save", action="store_true", help="update assets/worlds.json")
    args = parser.parse_args()
    rows = []
    met: dict[str, bool] = {}
    print(" | world | bias | method | ID, mean (range) | OOD, mean (range) |")
    for task in args.tasks:
        usual = make_settings(task=task)
        fair = measure(usual.but(bias=0))
        methods = METHODS[task] if args.every_method else ("plain", DEBIASING[task])
        biased = {method: measure(make_settings(task=task, method=method)) for method in methods}
        rows += [fair, *biased.values()]
        reached = targets(fair, biased["plain"], biased[DEBIASING[task]])
        met |= {f"{task}: {words}": ok for words, ok in reached.items()}
    for words, ok in met.items():
        print("met   " if ok else "MISSED", words)
    if args.save:
        stored = json.loads(noise.MEASURED.read_bytes())["baselines"]
        rows += [row for row in stored if Settings(**row["recipe"]).task not in args.tasks]
        content = {"format_version": noise.FORMAT_VERSION, "seeds": SEEDS, "baselines": rows}
        write_json(noise.MEASURED, content)
    return 0 if all(met.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
