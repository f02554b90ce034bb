"""What the plots share. Names are users' text, so matplotlib must not read them as formulas."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ranvier._optional import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_IN_LEGEND = 12


def axes_for(ax: "Axes | None", x_label: str, y_label: str) -> "Axes":
    axes: Axes = ax or require("matplotlib.pyplot", "a plot").subplots(layout="constrained")[1]
    axes.set_xlabel(x_label, parse_math=False)
    axes.set_ylabel(y_label, parse_math=False)
    return axes


def add_legend(ax: "Axes", artists: Sequence[Any], labels: Sequence[str]) -> None:
    if not 0 < len(artists) <= MOST_IN_LEGEND:
        return
    # A label that begins with an underscore would be dropped, so the texts are set afterwards.
    legend = ax.legend(artists, ["label"] * len(artists), loc="upper right")
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, parse_math=False)
