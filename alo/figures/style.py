"""The colours that mean the same thing everywhere, and how figures are made and saved.

matplotlib's settings are global, and the page draws for many visitors at once. So nothing here
uses pyplot or changes `rcParams` for longer than a locked save.
"""

import io
import threading
import warnings
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BASELINE = "#0072B2"
ALO = "#D55E00"
ARM_COLOURS = {
    "baseline": BASELINE,
    "alo": ALO,
    "constant-gamma": "#009E73",
    "shuffled-gamma": "#CC79A7",
}
INK = "#1C2430"
MUTED = "#596474"
RULE = "#D9DDE3"

FORMATS = ("png", "svg", "pdf")
SLIDE = (13.33, 7.5)  # inches, 16:9

_saving = threading.Lock()


def arm_colour(alo: bool) -> str:
    return ALO if alo else BASELINE


def new_figure(size: tuple[float, float] = SLIDE) -> "Figure":
    from matplotlib.figure import Figure

    return Figure(figsize=size, facecolor="white", layout="constrained")


def tidy(axes: "Axes", font_size: float = 13) -> None:
    """Quiet frame lines, and type that can be read on a slide."""
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(RULE)
    axes.tick_params(color=RULE, labelcolor=INK, labelsize=font_size)
    axes.xaxis.label.set(color=MUTED, fontsize=font_size)
    axes.yaxis.label.set(color=MUTED, fontsize=font_size)
    axes.set_axisbelow(True)


def figure_bytes(figure: "Figure", file_format: str) -> bytes:
    """The figure as one of `FORMATS`. All its text shows as typed: `$x$` is not mathematics.

    So a logarithmic axis needs a plain formatter, such as `ScalarFormatter`.
    """
    import matplotlib
    from matplotlib.text import Text

    if file_format not in FORMATS:
        raise ValueError(f"file_format is {file_format!r}, expected one of {FORMATS}")
    saved = io.BytesIO()
    # An SVG keeps its text as text: it can be edited, and the viewer's fonts draw any script.
    settings = {"text.parse_math": False, "svg.fonttype": "none", "pdf.fonttype": 42}
    with _saving, matplotlib.rc_context(settings), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        for text in figure.findobj(Text):
            text.set_parse_math(False)
        figure.savefig(saved, format=file_format, dpi=144)
    return saved.getvalue()
