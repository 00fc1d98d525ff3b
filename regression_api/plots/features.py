"""Plots with a value for each feature: a curve if the features lie along an axis, and otherwise a list."""

import numpy as np
from matplotlib.axes import Axes

from regression_api.core.dataset import Dataset
from regression_api.core.fitting.fit import Fit
from regression_api.core.ols import OlsFit
from regression_api.plots.canvas import ACCENT, COLOURS, GREY, INK, MAIN, draw, label
from regression_api.plots.column_axis import MOST_LISTED, ColumnAxis, column_axis
from regression_api.plots.marks import list_down, say_no_components
from statbook_kit.arrays import Floats, Indices

_MOST_LOADINGS = 3


def coefficients(fit: Fit, data: Dataset) -> str:
    axis = column_axis(data)

    def panel(axes: Axes, target: int) -> str:
        slopes, standardized = fit.model.coefficients[target], fit.standardized_coefficients[target]
        zeros = f" {np.count_nonzero(slopes):,} of {len(slopes):,} are not 0." if not slopes.all() else ""
        if axis:
            axes.plot(*axis.line(slopes), color=MAIN, linewidth=1.1)
            return f"In the data's own units.{zeros}{_along(axes, axis, data, 'Coefficient')}"
        shown = _largest(standardized)
        _bars(axes, standardized[shown], [MAIN if value > 0 else ACCENT for value in standardized[shown]])
        if isinstance(fit, OlsFit):
            table = fit.tables[target]
            to_standard = np.divide(standardized, slopes, out=np.full(len(slopes), np.nan), where=slopes != 0)
            low, high = (ends[-len(slopes) :] * to_standard for ends in (table.ci_lower, table.ci_upper))
            axes.hlines(np.arange(len(shown)), low[shown], high[shown], INK, linewidth=1, label="confidence interval")
        cut = _down(axes, shown, data, "Standardised coefficient")
        return f"Feature and response both in standard deviations.{cut or zeros}"

    return draw("Coefficients", panel, fit.model.target_names)


def loadings(values: Floats, data: Dataset) -> str:
    axis, leading = column_axis(data), values[:_MOST_LOADINGS]

    def panel(axes: Axes, _: int) -> str:
        if not len(values):
            return say_no_components(axes)
        which = f"The first {len(leading)} of {len(values):,} components." if len(leading) < len(values) else ""
        shown = _largest_of_each(leading)
        for index, (row, marker) in enumerate(zip(leading, "osD", strict=False)):
            colour, name = COLOURS[index], f"Component {index + 1}"
            if axis:
                axes.plot(*axis.line(row), linewidth=1.1, color=colour, label=name)
            else:
                axes.plot(row[shown], np.arange(len(shown)), marker, markersize=4.5, color=colour, label=name)
        if axis:
            return (which + _along(axes, axis, data, "Loading")).strip()
        axes.grid(axis="y")
        return (which + _down(axes, shown, data, "Loading")).strip()

    return draw("Loadings", panel)


def vip(values: Floats, data: Dataset) -> str:
    axis, meaning = column_axis(data), "Above 1, a feature counts for more than the average."

    def panel(axes: Axes, _: int) -> str:
        if np.isnan(values).any():
            return say_no_components(axes)
        if axis:
            axes.plot(*axis.line(values), color=MAIN, linewidth=1.1)
            axes.axhline(1, color=ACCENT, linestyle="--", linewidth=1)
            return meaning + _along(axes, axis, data, "VIP")
        shown = _largest(values)
        _bars(axes, values[shown], [MAIN if value >= 1 else GREY for value in values[shown]])
        axes.axvline(1, color=ACCENT, linestyle="--", linewidth=1)
        return meaning + _down(axes, shown, data, "VIP")

    return draw("Variable importance in projection", panel)


def _largest(values: Floats) -> Indices:
    return np.argsort(-np.abs(values), kind="stable")[:MOST_LISTED]


def _largest_of_each(rows: Floats) -> Indices:
    """In the data's order, the features that come highest in any one row."""
    ranks = np.argsort(np.argsort(-np.abs(rows), axis=1, kind="stable"), axis=1)
    return np.sort(np.argsort(ranks.min(axis=0), kind="stable")[:MOST_LISTED])


def _bars(axes: Axes, values: Floats, colours: list[str]) -> None:
    """As thick lines, which are one artist, where `barh` makes one for each."""
    thickness = min(150 / len(values), 22)
    axes.hlines(np.arange(len(values)), 0, values, colours, linewidth=thickness, alpha=0.85, capstyle="butt")


def _along(axes: Axes, axis: ColumnAxis, data: Dataset, quantity: str) -> str:
    """Sets the axes for a curve, and returns a remark on what it leaves out."""
    axes.axhline(0, color=INK, linewidth=0.5)
    axes.set(xlim=(axis.places[0], axis.places[-1]), xlabel=f"Columns {label(axis.title, 50)}", ylabel=quantity)
    others = len(data.feature_names) - len(axis.features)
    return f" Off this axis: {others:,} more." if others else ""


def _down(axes: Axes, shown: Indices, data: Dataset, quantity: str) -> str:
    """Sets the axes for a list, and returns a remark on what it leaves out."""
    names = data.feature_names
    axes.axvline(0, color=INK, linewidth=0.5)
    list_down(axes, [label(names[feature], 32) for feature in shown], quantity)
    return f" Largest {len(shown)} of {len(names):,}." if len(shown) < len(names) else ""
