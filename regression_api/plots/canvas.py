"""Figures as SVG text, and the marks that several plots share."""

import io
import threading
from collections.abc import Callable, Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from regression_api.core.algebra.numerics import Floats

# Okabe and Ito's colours, which stay distinct under colour blindness, and two more.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#8c564b")
MAIN, ACCENT, GREY, INK = COLOURS[0], COLOURS[1], "#a8a8a8", "#222222"
MOST_PANELS = 6

_STYLE = {
    "svg.fonttype": "none",  # names stay text, drawn in the reader's fonts
    "svg.hashsalt": "statbook",  # the same plot has the same bytes
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.formatter.use_mathtext": False,
    "legend.edgecolor": "none",
    "legend.fontsize": 9,
}
_STYLE_LOCK = threading.Lock()  # matplotlib keeps its style in one place for the process
_SAMPLE_POINTS, _OUTLYING_POINTS = 1450, 50


def draw(title: str, panel: Callable[[Axes, int], None], targets: Sequence[str] = ("",)) -> str:
    """One panel for each of the first few targets."""
    count = min(len(targets), MOST_PANELS)
    with _STYLE_LOCK, matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(5.8, 3.9 if count == 1 else 3.2 * count), layout="constrained")
        for index, axes in enumerate(figure.subplots(count, squeeze=False)[:, 0]):
            cut = f" ({index + 1} of {len(targets)})" if len(targets) > count else ""
            axes.set_title(f"{title}: {label(targets[index], 20)}{cut}" if targets[index] else title)
            panel(axes, index)
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = text.getvalue()
    return svg[svg.index("<svg") :]


def label(name: str, most: int = 24) -> str:
    """Short, and without the characters that XML can't hold."""
    if len(name) > most:  # names that start alike usually end differently
        name = f"{name[: most // 2]}…{name[1 - most // 2 :]}"
    return "".join(character if character.isprintable() else " " for character in name)


def remark(axes: Axes, text: str) -> None:
    """Says, in the corner, that not everything is shown."""
    axes.set_title(text, loc="right", fontsize=8, color="#666666")


def scatter(axes: Axes, x: Floats, y: Floats, colour: str = MAIN) -> None:
    """Of many points, a sample that shows where they are dense, and the farthest from the middle."""
    shown = np.arange(len(x))
    if len(x) > _SAMPLE_POINTS + _OUTLYING_POINTS:
        distance = np.hypot(*((each - each.mean()) / (np.abs(each - each.mean()).mean() or 1) for each in (x, y)))
        sample = np.random.RandomState(0).choice(len(x), _SAMPLE_POINTS, replace=False)
        shown = np.union1d(sample, np.argsort(distance)[-_OUTLYING_POINTS:])
        remark(axes, f"{len(x):,} rows, sampled")
    size = 4.5 if len(shown) < 300 else 3
    axes.plot(x[shown], y[shown], "o", color=colour, alpha=0.65, markersize=size, markeredgewidth=0)


def name_at_edge(axes: Axes, heights: Floats, names: Sequence[str], colours: Sequence[str]) -> None:
    """Names beside the right edge, near `heights`, moved apart so that none overlap."""
    low, high = axes.get_ylim()
    wanted, order, gap = (heights - low) / (high - low), np.argsort(heights), 0.06
    steps = gap * np.arange(len(order))
    pushed_up = np.maximum.accumulate(wanted[order] - steps)
    pushed_down = np.minimum.accumulate((wanted[order] - steps)[::-1])[::-1]
    places = np.clip((pushed_up + pushed_down) / 2, 0.02, 0.98 - steps[-1]) + steps
    for index, place in zip(order, places, strict=True):
        axes.annotate(
            label(names[index]),
            (1, wanted[index]),
            (1.04, place),
            xycoords="axes fraction",
            color=colours[index],
            fontsize=9,
            va="center",
            arrowprops={"arrowstyle": "-", "color": colours[index], "linewidth": 0.6, "relpos": (0, 0.5), "shrinkB": 0},
        )
