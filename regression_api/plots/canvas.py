"""Figures as SVG text.

Margins and labels are placed here, once: matplotlib's own layout measures every label many times over, which takes
several times as long as the drawing.
"""

import io
import threading
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Sequence

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.transforms import offset_copy

# Okabe and Ito's colours, which stay distinct under colour blindness, and two more.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#8c564b")
MAIN, ACCENT, GREY, INK = COLOURS[0], COLOURS[1], "#a8a8a8", "#222222"
FAINT_INK = "#555555"
SMALL_TEXT = 8.5
MOST_PANELS = 6
BEYOND_EDGE = "_beyond"  # the label of a text that needs room to the right of its panel

_STYLE = {
    "svg.fonttype": "none",  # names stay text, drawn in the reader's fonts
    "svg.hashsalt": "statbook",  # the same plot has the same bytes
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1.0,  # given, so that it is not searched for
    "axes.formatter.limits": (-4, 6),
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "xtick.labelsize": SMALL_TEXT,
    "ytick.labelsize": SMALL_TEXT,
}
_STYLE_LOCK = threading.Lock()  # matplotlib keeps its style in one place for the process

# In points. Each panel has its heading above, and its axis label and legend below.
_WIDTH, _HEIGHT = 420, 310
_ABOVE, _BELOW, _EDGE, _LINE = 48, 36, 8, 14
_MARGINS_AT_MOST = 0.6 * _WIDTH
_LEGEND_KEY = 36  # an entry's sample of its line, and the gaps round it

Panel = Callable[[Axes, int], str | None]


def draw(title: str, panel: Panel, targets: Sequence[str] = ("",)) -> str:
    """Draw a panel for each of the first few targets. `panel` fills it, and may return a line for its heading."""
    count = min(len(targets), MOST_PANELS)
    with _STYLE_LOCK, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The reader's fonts draw the text, so it is no matter that matplotlib's lack a script.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(_WIDTH / 72, count * _HEIGHT / 72), dpi=72)
        for index in range(count):
            axes, bottom = figure.add_axes((0, 0, 1, 1)), (count - 1 - index) * _HEIGHT
            axes.locator_params(nbins=6)
            remark = panel(axes, index)
            cut = f" ({index + 1} of {len(targets)})" if len(targets) > count else ""
            heading = f"{title}: {label(targets[index], 20)}{cut}" if targets[index] else title
            figure.text(_EDGE, bottom + _HEIGHT - 18, heading, size=11.5, transform=None)
            figure.text(_EDGE, bottom + _HEIGHT - 32, remark or "", size=SMALL_TEXT, color=FAINT_INK, transform=None)
            _place(axes, figure, bottom, _add_legend(axes, figure, bottom))
        text = io.StringIO()
        no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        FigureCanvasSVG(figure).print_svg(text, metadata=no_metadata)  # type: ignore[no-untyped-call]
    svg = text.getvalue()
    return svg[svg.index("<svg") :]


def label(name: str, most: int = 24) -> str:
    """Shorten a name, and take out the characters that XML can't hold."""
    if len(name) > most:  # names that start alike usually end differently
        name = f"{name[: most // 2]}…{name[1 - most // 2 :]}"
    return "".join(character if character.isprintable() else " " for character in name)


def width_of(texts: Iterable[str]) -> float:
    """Estimate how many points the widest of these texts takes in small type."""

    def ems(character: str) -> float:
        if unicodedata.east_asian_width(character) in "WF" or character in "mwMW…":
            return 1.0
        return 0.72 if character.isupper() else 0.35 if character in " .,:ijlft" else 0.64

    return SMALL_TEXT * max((sum(map(ems, text)) for text in texts), default=0)


def _add_legend(axes: Axes, figure: Figure, bottom: float) -> float:
    """Put the legend under the panel, where it hides nothing, and return its height."""
    handles, names = axes.get_legend_handles_labels()
    if not names:
        return 0
    in_one_row = sum(width_of([name]) + _LEGEND_KEY for name in names) < _WIDTH
    columns = len(names) if in_one_row else max(int(_WIDTH // (width_of(names) + _LEGEND_KEY)), 1)
    figure.legend(
        handles,
        names,
        loc="lower center",
        bbox_to_anchor=(0.5, bottom / figure.bbox.height),
        ncols=columns,
        frameon=False,
        fontsize=SMALL_TEXT,
        borderaxespad=0.2,
        columnspacing=1.2,
        handlelength=1.6,
    )
    return _LINE * -(-len(names) // columns) + 2


def _place(axes: Axes, figure: Figure, bottom: float, legend_height: float) -> None:
    """Place a panel, with room on the left for the y axis's labels, and on the right for any names beyond the edge."""
    tick_width = width_of(axes.yaxis.get_major_formatter().format_ticks(list(axes.yaxis.get_majorticklocs()))) + 8
    left = _EDGE + tick_width + (_LINE if axes.get_ylabel() else 0)
    beyond = [text.get_text() for text in axes.texts if text.get_label() == BEYOND_EDGE]
    right = min(2 * _EDGE + width_of(beyond) + (_EDGE if beyond else 0), _MARGINS_AT_MOST - left)
    below, height = _BELOW + legend_height, figure.bbox.height
    size = (_WIDTH - left - right) / _WIDTH, (_HEIGHT - _ABOVE - below) / height
    axes.set_position((left / _WIDTH, (bottom + below) / height, *size))
    axes.xaxis.set_label_coords(0.5, 0, offset_copy(axes.transAxes, figure, y=-21, units="points"))
    axes.yaxis.set_label_coords(0, 0.5, offset_copy(axes.transAxes, figure, x=-tick_width - 2, units="points"))
