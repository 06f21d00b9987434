"""The marks that mean the same in every chart. Shape tells them apart as well as colour."""

from alo.evidence import wording
from alo.figures.evidence.chart import Key
from alo.figures.style import ARM_COLOURS, INK, MUTED

_MARKERS = {"baseline": "s", "alo": "o", "constant-gamma": "s", "shuffled-gamma": "^"}

ARMS = {arm: Key(label, ARM_COLOURS[arm], _MARKERS[arm]) for arm, label in wording.ARMS.items()}
MEASURED = Key("Measured, with 95% interval", ARM_COLOURS["alo"])
MEAN = Key("Mean of the rows", INK, "s")
PAPER = Key("The paper’s (one seed)", MUTED, "D", filled=False)
