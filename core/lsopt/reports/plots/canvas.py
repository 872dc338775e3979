"""The look of all figures, and their encoding. Nothing here touches pyplot or needs a display."""

import contextlib
import io
import itertools
import math
import textwrap
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lsopt.errors import InputError

FORMATS = ("png", "svg", "pdf")
MAX_PANELS = 12
WIDTH = 6.8
_LABEL = 44
INK, FAINT = "#1c2430", "#8a94a3"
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


def shortened(text: str, width: int = _LABEL) -> str:
    """Text that fits. The end of a long name is mostly what tells it from its like, so the middle goes."""
    return text if len(text) <= width else f"{text[: width // 2 - 1]}…{text[-width // 2 :]}"


def labels(names: Iterable[str]) -> dict[str, str]:
    """A label that fits for each name. Different names get different labels."""
    alike = defaultdict(list)
    found = {name: shortened(name) for name in names}
    for name, label in found.items():
        alike[label].append(name)
    for namesakes in (group for group in alike.values() if len(group) > 1):
        # They differ in the middle, so that is shown from a little before the first difference.
        letters = enumerate(itertools.zip_longest(*namesakes))
        start = max(0, next(place for place, each in letters if len(set(each)) > 1) - 8)
        found |= {name: shortened(f"{name[:10]}…{name[start:]}") for name in namesakes}
    counts, seen = Counter(found.values()), Counter[str]()
    for name, label in found.items():
        seen[label] += 1
        found[name] = label if counts[label] == 1 else f"{label} ({seen[label]})"
    return found


def title(axes: Axes, text: str, width: int = 70) -> None:
    axes.set_title("\n".join(textwrap.wrap(shortened(text, 140), width)))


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
