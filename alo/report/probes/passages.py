"""The panel of each probe of a passage."""

from alo.inference.comparison import Column, Comparison
from alo.report.labels import percent
from alo.report.probes.blocks import Chart, Panel, Series
from alo.report.probes.parts import (
    answer_bars,
    convergence_notes,
    percents,
    quoted,
    shaded_words,
    shown,
)

_SENTENCES_DRAWN = 40


def position(_: Comparison, column: Column) -> Panel:
    rows, answer = column.result["positions"], quoted(column.result["answer"])
    chances, scores = [row["probability"] for row in rows], [row["f1"] for row in rows]
    summary = (
        f"The probability of {answer} is {percent(chances[0])} with its sentence first, "
        f"and {percent(chances[-1])} with it last."
    )
    if len(rows) == 1:
        summary = f"{answer} has nowhere to move. Add a sentence to the passage."
    series = [
        Series("Probability of the answer", "solid", chances, percents(chances)),
        Series(
            "F1 of the top span (below)",
            "tint",
            [s / 100 for s in scores],
            [f"{s:.0f}" for s in scores],
        ),
    ]
    chart = Chart(
        "Position of the answer’s sentence",
        [str(row["position"]) for row in rows],
        series,
        [shown(row["prediction"]) for row in rows],
        current=[row["position"] for row in rows].index(column.result["home"]) + 1,
    )
    places = column.result.get("places", 0)
    note = f"Of {places:,} positions, {len(rows)} were tried, evenly spaced."
    return Panel(summary, [[chart]], note * (len(rows) < places))


def question(_: Comparison, column: Column) -> Panel:
    asked, hidden = column.result["answers"], column.result["hidden"]
    if hidden[0]["text"] == asked[0]["text"]:
        summary = f"It picks {quoted(asked[0]['text'])} with the question or without it."
    else:
        summary = (
            f"With no question it picks {quoted(hidden[0]['text'])} "
            f"in place of {quoted(asked[0]['text'])}."
        )
    bars = answer_bars("With no question", hidden), answer_bars("With the question", asked, "tint")
    return Panel(summary, [[one] for one in bars])


def sentences(comparison: Comparison, column: Column) -> Panel:
    every, passage = column.result["sentences"], str(comparison.subject)
    heaviest = sorted(every, key=lambda row: -row["probability"])[:_SENTENCES_DRAWN]
    rows = sorted(heaviest, key=lambda row: row["sentence"])
    chances, shares = ([row[key] for row in rows] for key in ("probability", "training_share"))
    top = max(rows, key=lambda row: row["probability"])
    summary = f"Sentence {top['sentence']} gets {percent(top['probability'])} of the probability"
    series = [Series("Probability", "solid", chances, percents(chances))]
    note = "Where this model’s training answers lay is not known."
    if top["training_share"] is not None:
        summary += f", and held {percent(top['training_share'])} of the training answers"
        series.append(Series("Training answers", "grey", shares, percents(shares)))
        later = 1 - sum(row["training_share"] for row in every)
        note = f"{percent(later)} of training answers lay in later sentences." * (later > 0.005)
    if len(rows) < len(every):
        note = f"Of {len(every):,} sentences, the {len(rows)} likeliest are drawn. {note}".strip()
    openings = [shown(passage[row["start"] : row["end"]][:80]) for row in rows]
    chart = Chart("Sentence", [str(row["sentence"]) for row in rows], series, openings)
    return Panel(f"{summary}.", [[chart]], note)


def words(comparison: Comparison, column: Column) -> Panel:
    result = column.result
    span, asked, read = result["span"], result["question"], result["passage"]
    deepest = max(abs(word["share"]) for word in (*asked, *read))
    strongest = max((*asked, *read), key=lambda word: word["share"])
    summary = (
        f"{quoted(span['text'])} ({percent(span['probability'])}) owes most to the word "
        f"{quoted(strongest['text'])} in the {'question' if strongest in asked else 'passage'}."
    )
    if strongest["share"] <= 0:
        summary = f"No word raises the score of {quoted(span['text'])}."
    share = result["question_share"]
    blocks = (
        shaded_words(
            f"Question: {percent(share)} of the attribution", comparison.question, asked, deepest
        ),
        shaded_words(
            f"Passage, with the span in bold: {percent(1 - share)}",
            str(comparison.subject),
            read,
            deepest,
            span,
        ),
    )
    return Panel(summary, [[one] for one in blocks], **convergence_notes(result["convergence"]))
