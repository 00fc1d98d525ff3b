"""The plots that a setting is chosen by: the trace, the cross-validation curve and the scree plot."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from regression_api.core.algebra.numerics import Floats
from regression_api.core.pca import Components
from regression_api.core.tuning.rules import ErrorCurves
from regression_api.core.tuning.trace import Trace
from regression_api.plots.canvas import ACCENT, COLOURS, GREY, INK, MAIN, draw, name_at_edge, remark

_MOST_LINES, _MOST_STEPS, _MOST_EIGENVALUES = 60, 200, 40


def trace(along: Trace, penalty: float, title: str, features: list[str], targets: list[str]) -> str:
    steps = _some_steps(len(along.penalties))

    def panel(axes: Axes, target: int) -> None:
        grid, paths = along.penalties[steps], along.standardized_coefficients[target][steps]
        chosen = np.abs(paths[np.abs(grid - penalty).argmin()])
        # Stop where near-singular fits explode, or everything near the chosen penalty would be a flat line.
        calm = np.logical_and.accumulate(np.abs(paths).max(axis=1) <= max(10 * chosen.max(), 5))
        count = max(int(calm.sum()), 1)
        grid, paths = grid[:count], paths[:count]
        ranked = np.lexsort((-np.abs(paths).max(axis=0), -chosen))
        named, others = ranked[: len(COLOURS)], ranked[len(COLOURS) : _MOST_LINES]
        marker = "o" if len(grid) == 1 else ""
        axes.axhline(0, color=INK, linewidth=0.5)
        for feature in others:
            axes.plot(grid, paths[:, feature], color=GREY, linewidth=0.6, marker=marker)
        for feature, colour in zip(named, COLOURS, strict=False):
            axes.plot(grid, paths[:, feature], color=colour, linewidth=1.6, marker=marker)
        axes.axvline(penalty, color=INK, linestyle="--", linewidth=1, label=f"chosen: {penalty:.3g}")
        _penalty_axis(axes, np.append(grid, penalty))
        axes.margins(x=0)
        axes.set_ylabel("Standardised coefficient")
        axes.legend(loc="upper left")
        if len(features) > _MOST_LINES:
            remark(axes, f"largest {_MOST_LINES} of {len(features):,}")
        name_at_edge(axes, paths[-1, named], [features[feature] for feature in named], COLOURS)

    return draw(title, panel, targets)


def cross_validation(curves: ErrorCurves, of_penalty: bool, targets: list[str]) -> str:
    best, simplest = curves.choose("min"), curves.choose("one_se")
    steps = np.union1d(_some_steps(len(curves.grid)), [best, simplest])

    def panel(axes: Axes, target: int) -> None:
        grid, mse, se = curves.grid[steps], curves.mse[steps, target], curves.se[steps, target]
        if len(grid) > 30:
            axes.fill_between(grid, mse - se, mse + se, color=MAIN, alpha=0.18, linewidth=0, label="± 1 standard error")
        else:
            axes.vlines(grid, mse - se, mse + se, color=MAIN, alpha=0.4, linewidth=3, label="± 1 standard error")
        axes.plot(grid, mse, color=MAIN, marker="o" if len(grid) <= 30 else "", markersize=4)
        for step, name, colour, style in ((best, "minimum", INK, "--"), (simplest, "one-SE choice", ACCENT, ":")):
            axes.axvline(curves.grid[step], color=colour, linestyle=style, label=f"{name}: {curves.grid[step]:.4g}")
        if of_penalty:
            _penalty_axis(axes, grid)
        else:
            _count_axis(axes, "Components")
        if 0 < 20 * mse.min() < mse.max():  # or the minimum would lie flat on the axis
            axes.set_yscale("log")
            _plain_ticks(axes.yaxis)
            axes.set_ylim(bottom=mse.min() / 2)
        axes.set_ylabel("Held-out mean squared error")
        axes.legend(loc="upper right")

    return draw("Cross-validation", panel, targets)


def scree(components: Components) -> str:
    def panel(axes: Axes, _: int) -> None:
        eigenvalues, kept = components.eigenvalues[:_MOST_EIGENVALUES], len(components.weights)
        numbers = np.arange(1, len(eigenvalues) + 1)
        axes.plot(numbers, eigenvalues, "o-", color=GREY, markersize=4)
        share = components.cumulative[kept - 1] if kept else 0
        axes.plot(
            numbers[:kept], eigenvalues[:kept], "o", color=MAIN, label=f"{kept} kept: {share:.1%} of the variance"
        )
        cut = f" (first {len(numbers)} of {len(components.eigenvalues):,})" * (
            len(numbers) < len(components.eigenvalues)
        )
        _count_axis(axes, f"Component{cut}")
        axes.set_ylabel("Eigenvalue")
        axes.legend(loc="upper right")

    return draw("Scree plot", panel)


def _some_steps(count: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, _MOST_STEPS)).round().astype(int)


def _penalty_axis(axes: Axes, grid: Floats) -> None:
    """Simplest model on the left, as with components."""
    positive = grid[grid > 0]
    if len(positive) == len(grid):
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(numticks=6))
    elif len(positive):
        axes.set_xscale("symlog", linthresh=positive.min())
        axes.locator_params("x", numticks=6)
    _plain_ticks(axes.xaxis)
    if len(positive) and positive.max() < 30 * positive.min():
        axes.set_xticks(np.unique([grid.min(), grid.max()]))
    axes.invert_xaxis()
    axes.set_xlabel("Penalty λ (less shrinkage to the right)")


def _plain_ticks(axis: Axis) -> None:
    """A log axis would otherwise write its ticks as formulas, which are off."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.4g}".replace("e+0", "e").replace("e-0", "e-")))
    axis.set_minor_formatter(NullFormatter())


def _count_axis(axes: Axes, name: str) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set_xlabel(name)
