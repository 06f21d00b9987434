"""Photo models beside the two references, by answer type: is a gain sight, or a flipped prior?"""

from alo import naming
from alo.experiments.evidence.debiasing import prior_rows
from alo.experiments.evidence.results import ID, REFERENCE, Results, Series
from alo.report import wording
from alo.report.evidence.chart import Chart, Key
from alo.report.evidence.rows import Mark, Row, rows_panel
from alo.report.style import BASELINE, MUTED

_KEYS = (Key("Usual priors (ID)", MUTED, filled=False), Key("Changed priors (OOD)", BASELINE, "s"))


def prior_chart(results: Results) -> Chart:
    shown = prior_rows(results)
    model = wording.namer(shown)
    panels = []
    for answer_type, words in naming.ANSWER_TYPES.items():
        rows = []
        for one in shown:
            if scores := _scores(results, one, answer_type):
                marks = [Mark(key, score) for key, score in zip(_KEYS, scores, strict=True)]
                text = "{:.1f} → {:.1f}".format(*scores)
                rows.append(Row(model(one), marks, text, strong=one.study == REFERENCE))
        if rows:
            title = wording.capitalised(f"{words} answers")
            panels.append(rows_panel(title, rows, "Accuracy", (-3, 103)))
    note = (
        "No model here uses ALO. The references, in bold, never see the photo: the blind model "
        "learns from the question alone; the other answers against the training prior. A method "
        "that wins OOD by giving up as much ID has moved towards that one, and sees no better."
    )
    return Chart("Better sight, or the prior upside down?", note, _KEYS, panels)


def _scores(results: Results, ood: Series, answer_type: str) -> list[float] | None:
    tests = results.tests(ood)
    suffix = f":{answer_type}" if answer_type else ""
    splits = [one.test_split + suffix for one in (results.in_role(ood, ID) or ood, ood)]
    return [tests[split].mean for split in splits] if tests.keys() >= set(splits) else None
