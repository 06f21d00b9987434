"""The panel of each probe of a photo."""

from collections.abc import Callable, Sequence
from statistics import fmean
from string import ascii_uppercase

import numpy as np
from PIL import Image

from alo.data.example_inputs import BLANK, example_photos, example_picture
from alo.data.question_types import OTHER_WORDING
from alo.inference.comparison import Column, Comparison
from alo.report.labels import percent
from alo.report.overlay import place_tags, region_shapes
from alo.report.probes import maps
from alo.report.probes.blocks import Bars, Block, Chart, Panel, Result, Series, Tile, Tiles, Tone
from alo.report.probes.parts import (
    answer_bars,
    convergence_notes,
    quoted,
    shaded_words,
    signed_percent,
)
from alo.report.wording import signed

_BOXES_SHADED = 5  # more would hide each other
_EFFECTS: dict[str, tuple[str, Tone]] = {
    "te": ("TE: total", "tint"),
    "nde": ("NDE: subtracted", "grey"),
    "tie": ("TIE = TE − NDE", "solid"),
    "logit": ("Without the mask", "solid"),
}


def blind(comparison: Comparison, column: Column) -> Panel:
    result, examples = column.result, example_photos()
    own, blank = result["answers"][0]["text"], result["blank"][0]["text"]
    tiles = [
        _answered("This one", maps.thumbnail(_photo(comparison)), "The photo", result["answers"]),
        _answered("Blank", BLANK, "A plain grey square", result["blank"]),
    ]
    for other in result["others"]:
        name = other["photo"]
        picture, about = maps.thumbnail(example_picture(name)), examples[name].description
        tiles.append(_answered("Other", picture, about, other["answers"]))
    same = sum(other["answers"][0]["text"] == own for other in result["others"])
    summary = (
        f"With a blank photo it {'still ' * (blank == own)}says {quoted(blank)}. "
        f"It says {quoted(own)} for {same} of {len(result['others'])} other photos."
    )
    bars = [answer_bars("With a blank photo", result["blank"])]
    note = "This model’s training answers are not known."
    if training := result["training"]:
        kind = training["question_type"]
        opening = "with no common opening" if kind == OTHER_WORDING else f"that start “{kind}”"
        note = f"Training questions {opening}: {training['count']:,}."
        rows = [(one["text"], one["share"]) for one in training["answers"]]
        bars += [Bars("Training answers", rows, "grey")] * bool(rows)
    return Panel(summary, [[Tiles(tiles)], bars], note)


def cover(comparison: Comparison, column: Column) -> Panel:
    result, photo = column.result, _photo(comparison)
    answer, controls = result["answers"][0], result["controls"]
    tiles = [_answered("Whole photo", maps.small(photo), "The photo", result["answers"])]
    rows = [("Whole photo", answer["probability"])]
    for key, title in (("top", "Top three removed"), ("control", "Three others removed")):
        case = result[key]
        grid = _grid(column, photo, case["regions"])
        # A removed box may lie over others that stay, so the photo shows through it.
        picture = maps.covered(photo, grid, case["regions"], 0.7 if column.grid is None else 1)
        tiles.append(_answered(title, picture, f"The photo, {title.lower()}", case["answers"]))
        rows.append((title, case["probability"]))
    then = result["top"]["answers"][0]["text"]
    outcome = "stays" if then == answer["text"] else f"changes from {quoted(answer['text'])} to"
    note = (
        f"Of all {controls['count']} sets of three other regions, {controls['changed']} change "
        f"the answer and {controls['hurt_more']} hurt it as much as the top three. "
        "The median one is shown. Regions are removed after the photo is encoded, so the rest "
        "can still hint at them." + " Boxes that overlap them stay." * (column.grid is None)
    )
    return Panel(
        f"Without its top three regions, the answer {outcome} {quoted(then)}.",
        [[Tiles(tiles)], [Bars(f"Probability of {quoted(answer['text'])}", rows)]],
        note,
    )


def effects(comparison: Comparison, column: Column) -> Panel:
    result = column.result
    final = answer_bars("Its answer", result["answers"])
    if "effects" not in result:
        return Panel("This model has no question-only branch.", [[final]])
    alone, answer = result["question_only"][0]["text"], result["answers"][0]["text"]
    rows = result["effects"]
    centred = _centred(rows)
    best = {key: quoted(max(rows, key=lambda row: row[key])["text"]) for key in centred}
    summary = f"From the question alone the branch says {quoted(alone)}. " + (
        f"TE is highest for {best['te']} and NDE for {best['nde']}. TE − NDE gives"
        if "nde" in best
        else f"Masked by it, as in training, the model would say {best['te']}. Unmasked, it gives"
    )
    series = [
        Series(*_EFFECTS[key], values, [signed(value, 1) for value in values])
        for key, values in centred.items()
    ]
    everyone = (_centred(one.result.get("effects", ())) for one in comparison.columns)
    logits = [0, *(value for own in everyone for values in own.values() for value in values)]
    axis = "Logit of each answer, less their mean: higher is likelier"
    chart = Chart(axis, [row["text"] for row in rows], series, (), min(logits), max(logits))
    note = "RUBi has no NDE or TIE: its branch masks the logits in training, and is then dropped."
    bars = [answer_bars("Question-only branch", result["question_only"], "grey"), final]
    return Panel(f"{summary} {quoted(answer)}.", [bars, [chart]], note * ("nde" not in best))


def _centred(rows: Sequence[Result]) -> dict[str, list[float]]:
    """Only differences count. Left as they are, CF's likeliest answer has the shortest bar."""
    keys = [key for key in _EFFECTS if rows and rows[0].get(key) is not None]
    return {key: [row[key] - fmean(one[key] for one in rows) for row in rows] for key in keys}


def regions(comparison: Comparison, column: Column) -> Panel:
    result, photo = column.result, _photo(comparison)
    by_weight, by_share = (
        sorted(result["regions"], key=lambda region: -region[key]) for key in ("weight", "share")
    )
    letters = {
        one["index"]: letter for one, letter in zip(by_weight, ascii_uppercase, strict=False)
    }

    def tile(title: str, key: str, worded: Callable[[float], str]) -> Tile:
        ranked = sorted(result["regions"], key=lambda region: -abs(region[key]))
        texts = {one["index"]: f"{letters[one['index']]} {worded(one[key])}" for one in ranked}
        grid = _grid(column, photo, [one["index"] for one in ranked[:_BOXES_SHADED]])
        undrawn = [] if column.grid is None else [index for index in texts if index not in grid]
        top = [one for one in ranked if one["index"] not in undrawn][:3]
        places = place_tags(region_shapes(top, column.grid, photo.size, 1))
        tags = [(place, texts[one["index"]]) for one, place in zip(top, places, strict=True)]
        legend = [f"{texts[index]}: whole photo" for index in undrawn]
        legend += [f"{letters[one['index']]} {one['name']}" for one in top if "name" in one]
        picture = maps.shaded(photo, grid, [region[key] for region in result["regions"]])
        about = f"{title}: {', '.join(text for _, text in tags)}"
        return Tile(title, picture, about, ", ".join(legend), tags=tags)

    attends = result["weights"] == "attention"
    weights = "Attention" if attends else "Pooling"
    best, place = letters[by_share[0]["index"]], by_share.index(by_weight[0]) + 1
    if by_share[0]["share"] <= 0:
        verdict = f"{weights} favours region A, but no region speaks for it."
    elif place == 1:
        verdict = f"{weights} and attribution agree on region A."
    else:
        verdict = (
            f"The maps disagree: {weights.lower()} favours region A, but {best} does most for it, "
            f"and A ranks {place} of {len(by_share)}."
        )
    share, asked = result["photo_share"], result["question"]
    deepest = max(abs(word["share"]) for word in asked)
    tiles = [
        tile(weights, "weight", percent),
        tile("Integrated Gradients", "share", signed_percent),
    ]
    below: list[Block] = [
        shaded_words("Question", comparison.question, asked, deepest),
        Bars("Share of the attribution", [("Photo", share), ("Question", 1 - share)]),
    ]
    notes = convergence_notes(result["convergence"])
    if "name" in by_weight[0]:
        found = "The detector’s finding of the question’s words counts for the photo."
        notes["note"] = f"{found} {notes.get('note', '')}".strip()
    if not attends:
        pooling = "SMRL’s map is not attention: it is the share of features that a region supplies."
        notes["note"] = f"{pooling} {notes.get('note', '')}".strip()
    answer = quoted(result["answer"]["text"])
    return Panel(f"It answers {answer}. {verdict}", [[Tiles(tiles)], below], **notes)


def _answered(title: str, picture: Image.Image, about: str, answers: Sequence[Result]) -> Tile:
    return Tile(title, picture, about, answers[0]["text"], percent(answers[0]["probability"]))


def _photo(comparison: Comparison) -> Image.Image:
    assert not isinstance(comparison.subject, str)
    return comparison.subject


def _grid(column: Column, photo: Image.Image, order: Sequence[int]) -> np.ndarray:
    """The model's own map of its regions, or else one of the boxes in `order`."""
    if column.grid is not None:
        return column.grid
    boxes = [one["box"] for one in sorted(column.result["regions"], key=lambda one: one["index"])]
    return maps.box_grid(boxes, order, photo.size)
