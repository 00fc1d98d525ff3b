"""The marks and axes that several plots share."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from regression_api.plots.canvas import ACCENT, BEYOND_EDGE, FAINT_INK, MAIN, SMALL_TEXT, label, width_of
from statbook_kit.arrays import Floats

_SAMPLE_POINTS, _OUTLYING_POINTS = 1450, 50
_PANEL_WIDTH = 340  # roughly, in points
_POINT_SIZE, _TEXT_HEIGHT = 0.015, 0.05  # as shares of a panel
_WHOLE = 1 - 1e-12  # a share above this differs from 1 only by rounding
_BACKING = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 0.5}


def figure_text(value: float) -> str:
    """Write three significant digits, or all of a whole number's. No thousands are marked, so that it can be typed."""
    return f"{value:.0f}" if 100 <= abs(value) < 1e7 else f"{value:.3g}".replace("e+0", "e").replace("e-0", "e-")


def share_text(share: float, decimals: int, kind: str = "f") -> str:
    """Write a share with more decimals where it would round to the whole. `kind` is "f", or "%" for a percentage."""
    while share < _WHOLE and f"{share:.{decimals}{kind}}" == f"{1:.{decimals}{kind}}":
        decimals += 1
    return f"{share:.{decimals}{kind}}"


def scatter(axes: Axes, x: Floats, y: Floats, colour: str = MAIN) -> None:
    """Draw points. Of very many, draw a sample that shows where they are dense, and those farthest out."""
    shown = np.arange(len(x))
    if len(x) > _SAMPLE_POINTS + _OUTLYING_POINTS:
        distance = np.hypot(*((each - each.mean()) / (np.abs(each - each.mean()).mean() or 1) for each in (x, y)))
        sample = np.random.default_rng(0).choice(len(x), _SAMPLE_POINTS, replace=False)
        shown = np.union1d(sample, np.argpartition(distance, -_OUTLYING_POINTS)[-_OUTLYING_POINTS:])
        note = f"{len(x):,} rows, sampled"
        axes.text(1, 1.01, note, transform=axes.transAxes, ha="right", size=SMALL_TEXT, color=FAINT_INK)
    size = 4.5 if len(shown) < 300 else 3
    axes.plot(x[shown], y[shown], "o", color=colour, alpha=0.65, markersize=size, markeredgewidth=0)


def name_rows(axes: Axes, x: Floats, y: Floats, names: Sequence[str], meaning: str) -> None:
    """Mark these points, and write the first few's `names` where they hide no other. Set the axes first."""
    if not names:
        return
    axes.plot(x[:_SAMPLE_POINTS], y[:_SAMPLE_POINTS], "o", color=ACCENT, markersize=4.5, label=meaning)
    axes.autoscale_view()
    points = (axes.transScale + axes.transLimits).transform(np.column_stack([x, y])[: len(names)])
    boxes = [(point, np.full(2, _POINT_SIZE)) for point in points]  # each centre and size
    for point, name in zip(points, names, strict=True):
        size = np.array([width_of([name]) / _PANEL_WIDTH, _TEXT_HEIGHT])
        for rise, side in product((0, 1, -1), (1, -1)):
            centre = point + np.array([side * (size[0] / 2 + _POINT_SIZE), rise * _TEXT_HEIGHT])
            inside = size[0] / 2 < centre[0] < 1.02 - size[0] / 2 and centre[1] > size[1] / 2
            if inside and not any((np.abs(centre - other) < (size + extent) / 2).all() for other, extent in boxes):
                style = {"ha": "center", "va": "center", "size": SMALL_TEXT, "color": ACCENT}
                axes.text(centre[0], centre[1], name, style, transform=axes.transAxes, bbox=_BACKING)
                boxes.append((centre, size))
                break


def name_at_edge(axes: Axes, heights: Floats, names: Sequence[str], colours: Sequence[str]) -> None:
    """Write names beside the right edge, near `heights`, moved apart so that none overlap."""
    low, high = axes.get_ylim()
    wanted, order, gap = (heights - low) / (high - low), np.argsort(heights), 0.06
    steps = gap * np.arange(len(order))
    pushed_up = np.maximum.accumulate(wanted[order] - steps)
    pushed_down = np.minimum.accumulate((wanted[order] - steps)[::-1])[::-1]
    places = np.clip((pushed_up + pushed_down) / 2, 0.02, 0.98 - steps[-1]) + steps
    for index, place in zip(order, places, strict=True):
        colour, to_panel = colours[index], axes.transAxes
        axes.plot([1, 1.035], [wanted[index], place], color=colour, linewidth=0.6, transform=to_panel, clip_on=False)
        style = {"color": colour, "size": SMALL_TEXT, "va": "center", "label": BEYOND_EDGE}
        axes.text(1.045, place, label(names[index]), style, transform=to_panel)


def list_down(axes: Axes, names: Sequence[str], quantity: str) -> None:
    """Make the y axis a list of names, with the first at the top and at 0."""
    axes.set_yticks(np.arange(len(names)), list(names))
    axes.tick_params(axis="y", length=0)
    axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=quantity)


def log_ticks(axis: Axis, decades: float) -> None:
    """Set the ticks of a log axis, which would otherwise write its ticks as formulas, and draw dozens between them."""
    axis.set_major_locator(LogLocator(subs=(1, 2, 5)) if decades < 2.5 else LogLocator(numticks=6))
    plain_ticks(axis)


def plain_ticks(axis: Axis) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: figure_text(value)))
    axis.set_minor_locator(NullLocator())


def say_no_components(axes: Axes) -> str:
    axes.set_axis_off()
    return "The model has no components: it predicts the mean."
