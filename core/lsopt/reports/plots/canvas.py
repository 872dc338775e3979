"""The look of all figures, and their encoding. Nothing here touches pyplot or needs a display."""

import contextlib
import io
import math
import textwrap
import warnings
from collections.abc import Iterator
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lsopt.errors import InputError

FORMATS = ("png", "svg", "pdf")
MAX_PANELS = 12
WIDTH = 6.8
INK, FAINT = "#1c2430", "#8a94a3"
# The colours of Okabe and Ito, which colour-blind readers can tell apart, with a violet for their yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7B3294", "#000000")
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a name stays a $
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "axes.formatter.useoffset": False,
    "font.size": 9.5,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8ebf0",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "svg.hashsalt": "lsopt",
    "pdf.fonttype": 42,
}
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


@contextlib.contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def panels(count: int, height: float) -> tuple[Figure, list[Any]]:
    """A figure, and `count` parts of it in up to two columns."""
    if count > MAX_PANELS:
        raise InputError(f"That would be {count:,} panels, and {MAX_PANELS} fit. Pass fewer files.")
    columns, rows = min(count, 2), math.ceil(count / 2)
    figure = Figure((WIDTH * columns, height * rows), layout="constrained")
    return figure, list(figure.subfigures(rows, columns, squeeze=False).flat)[:count]


def shortened(text: str, width: int = 44) -> str:
    """Text that fits a label. The end of a long name is what tells it from its like, so the middle goes."""
    return text if len(text) <= width else f"{text[: width // 2 - 1]}…{text[-width // 2 :]}"


def title(axes: Axes, text: str) -> None:
    axes.set_title("\n".join(textwrap.wrap(shortened(text, 140), 70)))


def legend(owner: Any, handles: list[Any], labels: list[str], **placing: Any) -> None:
    # Set afterwards, since Matplotlib hides a label that starts with an underscore.
    made = owner.legend(handles, ["label"] * len(labels), **placing)
    for text, label in zip(made.get_texts(), labels, strict=True):
        text.set_text(label)


def encoded(figure: Figure, format: str) -> bytes:
    """A file's content, the same for the same figure."""
    content = io.BytesIO()
    figure.savefig(content, format=format, dpi=150, metadata=_UNDATED.get(format))
    return content.getvalue()
