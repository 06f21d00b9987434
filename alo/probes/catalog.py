"""Every probe by name, for the command line and the page."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Probe:
    task: str
    label: str
    function: str  # within this package
    reading: str  # one sentence on how to read its picture
    opens_regions: bool = False  # so it does not fit a model that only answers, such as BLIP


PROBES = {
    "position": Probe(
        "text",
        "Move the answer",
        "position:move_answer",
        "Only the order of the sentences changes, so bars that rise and fall show a model that "
        "goes by position.",
    ),
    "question": Probe(
        "text",
        "Hide the question",
        "question:hide_question",
        "With nothing asked a model falls back on habit, so an answer that stays the same may "
        "owe little to the question.",
    ),
    "sentences": Probe(
        "text",
        "Weigh the sentences",
        "sentences:weigh_sentences",
        "If the coloured bars follow the grey ones whatever you ask, the model looks where "
        "answers used to be.",
    ),
    "words": Probe(
        "text",
        "Explain by words",
        "words:attribute_words",
        "By Integrated Gradients, coloured words raised the span’s score and grey, underlined "
        "ones lowered it: the deeper the shade, the more.",
    ),
    "blind": Probe(
        "image",
        "Blind it",
        "blind:blind_photo",
        "An answer that survives a blank photo and matches the training answers came from the "
        "question, not from looking.",
    ),
    "cover": Probe(
        "image",
        "Cover it",
        "cover:cover_regions",
        "If the three heaviest regions matter, removing them should hurt the answer more than "
        "removing three others.",
        opens_regions=True,
    ),
    "effects": Probe(
        "image",
        "Split the effects",
        "effects:split_effects",
        "A side branch learns to answer from the question alone; CF takes that direct effect "
        "(NDE) off the total effect (TE) and answers with what is left (TIE).",
        opens_regions=True,
    ),
    "regions": Probe(
        "image",
        "Explain by regions",
        "regions:attribute_regions",
        "The clearer a region, the more weight it got or, by Integrated Gradients, the more it "
        "did for the answer; striped regions and grey words worked against it.",
        opens_regions=True,
    ),
}
