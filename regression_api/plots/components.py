"""Plots of components: scores, loadings and VIP."""

import numpy as np
from matplotlib.axes import Axes

from regression_api.core.algebra.numerics import Floats
from regression_api.plots.canvas import ACCENT, COLOURS, GREY, INK, MAIN, draw, label, scatter

_MOST_NAMED = 20
_MOST_LOADINGS = 3


def scores(values: Floats) -> str:
    def panel(axes: Axes, _: int) -> None:
        if values.shape[1] == 0:
            _nothing(axes)
        elif values.shape[1] == 1:
            scatter(axes, np.arange(float(len(values))), values[:, 0])
            axes.set(xlabel="Row", ylabel="Component 1")
        else:
            scatter(axes, values[:, 0], values[:, 1])
            axes.set(xlabel="Component 1", ylabel="Component 2")

    return draw("Scores", panel)


def loadings(values: Floats, features: list[str]) -> str:
    def panel(axes: Axes, _: int) -> None:
        if not len(values):
            _nothing(axes)
            return
        named, places = len(features) <= _MOST_NAMED, np.arange(len(features))
        for index, (row, marker) in enumerate(zip(values[:_MOST_LOADINGS], "osD", strict=False)):
            style = {"color": COLOURS[index], "label": f"Component {index + 1}"}
            if named:
                axes.plot(row, places, marker, markersize=5, **style)  # type: ignore[arg-type]
            else:
                axes.plot(*_envelope(row), linewidth=1, **style)  # type: ignore[arg-type]
        if named:
            axes.axvline(0, color=INK, linewidth=0.5)
            axes.grid(axis="y", color="#e4e4e4")
            _name_rows(axes, features, "Loading")
        else:
            axes.axhline(0, color=INK, linewidth=0.5)
            ticks = np.linspace(0, len(features) - 1, 5).round().astype(int)
            axes.set_xticks(ticks, [label(features[tick], 12) for tick in ticks])
            axes.set(xlabel="Feature", ylabel="Loading")
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=_MOST_LOADINGS)

    return draw("Loadings", panel)


def vip(values: Floats, features: list[str]) -> str:
    def panel(axes: Axes, _: int) -> None:
        if np.isnan(values).any():
            _nothing(axes)
            return
        top = np.argsort(-values, kind="stable")[:_MOST_NAMED]
        axes.barh(np.arange(len(top)), values[top], color=[MAIN if value >= 1 else GREY for value in values[top]])
        axes.axvline(1, color=ACCENT, linestyle="--", linewidth=1)
        cut = f"; the largest {len(top)} of {len(features):,}" if len(top) < len(features) else ""
        _name_rows(axes, [features[feature] for feature in top], f"VIP (1 is average{cut})")

    return draw("Variable importance in projection", panel)


def _envelope(row: Floats, most: int = 500) -> tuple[Floats, Floats]:
    """Of many features, the lowest and highest in each stretch."""
    if len(row) <= 2 * most:
        return np.arange(float(len(row))), row
    starts = np.linspace(0, len(row), most, endpoint=False).astype(int)
    extremes = np.column_stack([np.minimum.reduceat(row, starts), np.maximum.reduceat(row, starts)])
    return np.repeat(starts, 2).astype(float), extremes.ravel()


def _name_rows(axes: Axes, names: list[str], quantity: str) -> None:
    axes.set_yticks(np.arange(len(names)), list(map(label, names)), fontsize=9)
    axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=quantity)


def _nothing(axes: Axes) -> None:
    axes.text(0.5, 0.5, "The model has no components: it predicts the mean.", ha="center")
    axes.set_axis_off()
