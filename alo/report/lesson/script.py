"""The lesson's words. Every number is filled in, and every other statement is a checked claim."""

from collections.abc import Mapping, Sequence
from typing import Any

from alo.experiments.evidence.reading import shipped_results
from alo.report.labels import percent
from alo.report.lesson import ALO_READER, DEBIASED_PHOTO_MODEL, DEBIASED_READER, PHOTO_MODEL, READER
from alo.report.lesson.cache import Measured, read_measured
from alo.report.lesson.evidence import evidence_step
from alo.report.lesson.regimes import regime_steps
from alo.report.lesson.step import (
    Asked,
    Frequency,
    Losses,
    Opening,
    Reply,
    Scores,
    Step,
    open_case,
    quoted,
    share,
)

_KINDS = {"all": "All", "yes/no": "Yes or no", "number": "Counting", "other": "Open-ended"}


def lesson_steps(measured: Measured | None = None) -> list[Step]:
    measured = measured or read_measured()
    writers = (_language, _shift, _position, _debiasing, _cost, _gamma, _twins)
    steps = [write(measured) for write in writers]
    if results := shipped_results():
        steps += [evidence_step(results), *regime_steps(results)]
    return steps


def false_claims(steps: Sequence[Step]) -> list[str]:
    return [
        f"{step.label}: {claim}"
        for step in steps
        for claim, true in step.claims.items()
        if not true
    ]


def _language(measured: Measured) -> Step:
    case, counts = measured["cases"]["language"], measured["held_out"]
    seeing, blank, prior = case["replies"][PHOTO_MODEL], case["blank"], case["prior"]
    yes_no, other = counts["yes_no_ignores_photo"], counts["other_ignores_photo"]
    return Step(
        label="Language bias",
        title="Does the model look at the photo?",
        setting="This model learnt from questions about photos, with answers skewed on purpose. "
        "We ask it an easy one. Then we ask again, with a grey square in place of the photo.",
        terms={"Prior": "how often each answer follows a kind of question."},
        prompt="What will it do?",
        choices=("Be right, but only with the photo", "Be wrong both times", "Be right both times"),
        outcome=1,
        figure=Asked(case, [Reply("With the photo", seeing), Reply("With a grey square", blank)]),
        explanation=f"Of its {prior['of']:,} training questions that start “{prior['opening']}”, "
        f"{percent(prior['count'] / prior['of'])} have the answer “{prior['answer']}”. Repeating "
        "that prior scores well with no need to look. This shortcut is called language bias.",
        frequency=Frequency(
            yes_no,
            "of yes/no test questions get the same answer when we swap in another photo. For "
            f"open-ended ones it is {percent(share(other))}, so there the photo matters more.",
        ),
        source=f"{_sampled(measured, 'id')} {_picked(case, 'where the prior misleads it')}",
        openings=[open_case(case, PHOTO_MODEL, f"{PHOTO_MODEL}-alo")],
        claims={
            "it is wrong both times": not seeing["right"] and not blank["right"],
            "both answers are the prior's": seeing["text"] == blank["text"] == prior["answer"],
            "the prior scores well": prior["count"] > 0.7 * prior["of"],
            "the photo matters more for open questions": share(other) < share(yes_no) - 0.1,
        },
    )


def _shift(measured: Measured) -> Step:
    scores, case = measured["models"][PHOTO_MODEL], measured["cases"]["language"]
    usual, changed = scores["id"], scores["ood"]
    falls = {kind: usual[kind] - changed[kind] for kind in _KINDS}
    return Step(
        label="ID and OOD",
        title="What if the usual answers change?",
        setting="An ordinary test shares the priors of the training data, so it rewards the "
        "shortcut. A second test asks the same kinds of question, but other answers are common.",
        terms={
            "ID": "in distribution. The test is like the training data.",
            "OOD": "out of distribution. The shortcut no longer works.",
        },
        prompt=f"The model scores {usual['all']:.1f} out of 100 ID. And OOD?",
        choices=("About the same", "5 to 15 points lower", "Over 15 points lower"),
        outcome=(falls["all"] >= 5) + (falls["all"] > 15),
        figure=Scores(
            "Accuracy on photos it has never seen",
            {title: (usual[kind], changed[kind]) for kind, title in _KINDS.items()},
        ),
        explanation=f"Accuracy falls from {usual['all']:.1f} to {changed['all']:.1f}. On yes/no "
        "questions it is now worse than tossing a coin, while open-ended ones lose least. "
        "The ID score alone would have hidden the shortcut.",
        frequency=Frequency(
            measured["held_out"]["mistake_is_prior"],
            "of its OOD mistakes are just the commonest training answer to that kind of question.",
        ),
        source=f"Scores: {usual['count']:,} ID and {changed['count']:,} OOD questions from a "
        f"subset of VQA, so not official VQA accuracy. {_sampled(measured, 'ood')}",
        openings=[open_case(case, PHOTO_MODEL, f"{PHOTO_MODEL}-alo", "See these scores in Photos")],
        claims={
            "accuracy falls": falls["all"] >= 5,
            "yes/no is worse than a coin OOD only": changed["yes/no"] < 50 < usual["yes/no"],
            "open questions lose least": falls["other"] == min(falls.values()),
        },
    )


def _position(measured: Measured) -> Step:
    case, scores = measured["cases"]["position"], measured["models"][READER]
    written, moved = case["replies"][READER], case["moved"]["replies"][READER]
    choices, outcome = _span_choices(case, written)
    return Step(
        label="Position bias",
        title="Does it read to the end?",
        setting="Now text. A reader answers by marking a span of a passage. This one was trained "
        "only on questions whose answer is in sentence 1.",
        terms={
            "Span": "a run of words in the passage.",
            "F1": "word overlap with the right span, from 0 to 100.",
        },
        prompt="Which span will it mark?",
        choices=choices,
        outcome=outcome,
        figure=Asked(
            case,
            [
                Reply("As written", written),
                Reply(f"With sentence {case['sentence']} moved first", moved, marked=False),
            ],
        ),
        explanation="It learnt where answers lie, which is position bias. Put the same sentence "
        f"first, and it finds {quoted(moved)}. Its F1 is {scores['id']['all']:.1f} when the answer "
        f"is in sentence 1 (ID), and {scores['ood']['all']:.1f} when it comes later (OOD).",
        frequency=Frequency(
            measured["held_out"]["plain_in_first_sentence"],
            "of test questions whose answer comes later are still answered from sentence 1.",
        ),
        source=f"{_sampled(measured, 'text')} {_picked(case, 'where sentence 1 misleads it')}",
        openings=[
            open_case(case, READER, f"{READER}-alo"),
            open_case(case["moved"], READER, f"{READER}-alo", "Open it reordered"),
        ],
        claims={
            "moving the sentence mends the answer": moved["right"] and not written["right"],
            "it learnt where answers lie": scores["id"]["all"] > scores["ood"]["all"] + 10,
        },
    )


def _debiasing(measured: Measured) -> Step:
    case, counts = measured["cases"]["debiasing"], measured["held_out"]
    plain, debiased = case["replies"][READER], case["replies"][DEBIASED_READER]
    before, after = (measured["models"][name]["ood"]["all"] for name in (READER, DEBIASED_READER))
    choices, outcome = _span_choices(case, debiased, plain)
    stuck = counts["debiased_in_first_sentence"]
    return Step(
        label="Debiasing",
        title="Can training undo the shortcut?",
        setting="A second reader learns from the same first-sentence questions, with the debiasing "
        "method Learned-Mixin. In training only, a hint about where answers lie is added to its "
        "scores. It still never sees an answer in a later sentence.",
        terms={"Debiasing": "training so that a known shortcut does not pay."},
        prompt="Which span will the second reader mark?",
        choices=choices,
        outcome=outcome,
        figure=Asked(case, [Reply("Plain training", plain), Reply("Learned-Mixin", debiased)]),
        explanation="The hint already covered position, so the reader gained little by learning "
        f"it, and relies more on the words. OOD F1 rises from {before:.1f} to {after:.1f}. "
        f"It takes only {percent(share(stuck))} of its OOD answers from sentence 1.",
        frequency=Frequency(
            counts["debiasing_mends"],
            "of the plain reader’s OOD mistakes are mended. Of its right OOD answers, "
            f"{percent(share(counts['debiasing_breaks']))} are lost.",
        ),
        source=f"{_sampled(measured, 'text')} Right means F1 of 50 or more. "
        + _picked(case, "that debiasing mends"),
        openings=[open_case(case, READER, DEBIASED_READER)],
        claims={
            "OOD F1 rises": after > before + 5,
            "few answers come from sentence 1": share(stuck)
            < share(counts["plain_in_first_sentence"]) / 2,
        },
    )


def _cost(measured: Measured) -> Step:
    case, models, counts = measured["cases"]["cost"], measured["models"], measured["held_out"]
    plain, debiased = case["replies"][PHOTO_MODEL], case["replies"][DEBIASED_PHOTO_MODEL]
    photo_id, photo_ood, text_id, text_ood = (
        models[new][role]["all"] - models[old][role]["all"]
        for old, new in ((PHOTO_MODEL, DEBIASED_PHOTO_MODEL), (READER, DEBIASED_READER))
        for role in ("id", "ood")
    )
    before, after = models[PHOTO_MODEL], models[DEBIASED_PHOTO_MODEL]
    in_return = f"to win {photo_ood:.1f} OOD" if photo_ood > 0.05 else "and wins nothing OOD"
    is_flipped = after["id"]["yes/no"] < 50 < after["ood"]["yes/no"]
    if is_flipped and after["ood"]["other"] < before["ood"]["other"] + 1:
        in_return += ", mostly by flipping the yes/no prior, not by seeing better"
    return Step(
        label="The cost",
        title="Is debiasing free?",
        setting="Back to photos. The counterfactual method, CF, works out what the question alone "
        "would answer, and subtracts that. But on ID questions, the usual answer is often right.",
        prompt=f"The plain model answers {quoted(plain)} here, rightly. Will CF?",
        choices=("Yes, and more surely", "Yes, but less surely", "No, it gets it wrong"),
        outcome=2,
        figure=Asked(case, [Reply("Plain training", plain), Reply("CF", debiased)]),
        explanation=f"CF gives up {-photo_id:.1f} points ID {in_return}. "
        f"Learned-Mixin gave up {-text_id:.1f} to win {text_ood:.1f}. "
        "ALO was proposed to keep the OOD gain at a lower ID cost.",
        frequency=Frequency(
            counts["debiasing_loses"],
            "of the plain model’s right ID answers are lost with CF. Of its ID mistakes, "
            f"{percent(share(counts['debiasing_wins']))} are mended.",
        ),
        source=f"{_sampled(measured, 'id')} {_picked(case, 'that CF breaks')} One seed each.",
        openings=[open_case(case, PHOTO_MODEL, DEBIASED_PHOTO_MODEL)],
        claims={
            "only the plain model is right": plain["right"] and not debiased["right"],
            "CF gives up ID points": photo_id < -0.05,
            "Learned-Mixin gives up ID points to win OOD ones": min(-text_id, text_ood) > 0.05,
        },
    )


def _gamma(measured: Measured) -> Step:
    run = measured["gamma"]
    at = run["step"] - run["first"]
    earlier, later, gamma = run["losses"][at - 1], run["losses"][at], run["gammas"][at]
    return Step(
        label="What γ does",
        title="What does ALO change?",
        setting="Adaptive Loose Optimization (ALO) changes one thing in training. It multiplies "
        "each step’s loss by a number, γ, made from this loss and the one before.",
        terms={
            "Loss": "how wrong the model is on one step’s batch of questions.",
            "γ (gamma)": f"the last loss divided by this one, and at most {run['cap']}.",
        },
        prompt=f"The loss rises from {earlier:.2f} to {later:.2f}. This step counts…",
        choices=("Less than without ALO", "The same", "More than without ALO"),
        outcome=0,
        figure=Losses(run["first"], run["step"], run["losses"], run["gammas"]),
        explanation=f"γ = {earlier:.2f} ÷ {later:.2f} ≈ {gamma:.2f}, so the gradient keeps its "
        f"direction and shrinks by {percent(1 - gamma)}. When the loss falls, γ stays at its cap "
        "and next to nothing changes. ALO sees only the loss: it does not know which questions "
        "are biased.",
        frequency=Frequency(
            (run["damped"], run["steps"]),
            f"of this reader’s training steps were scaled down. The mean γ was {run['mean']:.2f}.",
        ),
        source="From the training of the Learned-Mixin reader with ALO. Of the steps scaled down, "
        "this one has the median γ. We do not clip gradients, which can cancel γ; the paper does.",
        openings=[Opening("Watch γ live in Train", "train")],
        claims={
            "γ is the last loss over this one": abs(gamma - earlier / later) < 0.005 and gamma < 1,
            "no gradient was clipped": run["clipped"] == 0,
        },
    )


def _twins(measured: Measured) -> Step:
    case, gain = measured["cases"]["alo_worse"], measured["cases"]["alo_better"]
    baseline, alo = case["replies"][DEBIASED_READER], case["replies"][ALO_READER]
    (worse, total), (better, _) = (measured["held_out"][key] for key in ("alo_worse", "alo_better"))
    openings = [open_case(case, DEBIASED_READER, ALO_READER)]
    if gain["alike"]:
        openings.append(open_case(gain, DEBIASED_READER, ALO_READER, "Open one that ALO wins"))
    return Step(
        label="Twins",
        title="Is the ALO twin the better reader?",
        setting="Here is the Learned-Mixin reader beside its ALO twin. We looked for a question "
        "that only one of them gets right.",
        terms={
            "Twins": "two models trained alike in everything but ALO.",
            "Baseline": "the twin without ALO.",
        },
        prompt="Which one is right?",
        choices=("The baseline", "The ALO twin"),
        outcome=0,
        figure=Asked(case, [Reply("Baseline", baseline), Reply("With ALO", alo, alo=True)]),
        explanation=f"Here ALO does worse, and we chose the question for that. Of our {case['of']} "
        f"practice questions, it loses {case['alike']} and wins {gain['alike']}. Either side can "
        "find an example to show, so one example proves nothing.",
        frequency=Frequency(
            (total - worse - better, total),
            f"of test questions end in a tie: both twins right, or both wrong. ALO wins {better} "
            f"of the others and loses {worse}.",
        ),
        source=f"{_sampled(measured, 'text')} Right means F1 of 50 or more.",
        openings=openings,
        claims={
            "only the baseline is right": baseline["right"] and not alo["right"],
            "either side can find an example": min(worse, better) > 0,
        },
    )


def _span_choices(case: Mapping[str, Any], *replies: Mapping[str, Any]) -> tuple[list[str], int]:
    """The spans in the passage's order, and the place of the first reply among them."""
    spans = {one["start"]: one["text"] for one in replies}
    if not any(one["right"] for one in replies):
        spans[case["start"]] = case["answer"]
    starts = sorted(spans)
    choices = [f"“{spans[start]}”" for start in starts]
    return [*choices, "Something else"], starts.index(replies[0]["start"])


def _sampled(measured: Measured, key: str) -> str:
    name = {"text": "SQuAD’s dev set", "id": "our VQA test set", "ood": "the OOD set"}[key]
    return f"Counted in {measured['held_out']['sizes'][key]:,} random questions from {name}."


def _picked(case: Mapping[str, Any], effect: str) -> str:
    return f"The example is the first practice question {effect} ({case['alike']} of {case['of']})."
