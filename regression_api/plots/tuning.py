"""The plots that a setting is chosen by: the trace, the cross-validation curve and the scree plot."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from regression_api.core.dataset import Dataset
from regression_api.core.fitting.fit import Fit
from regression_api.core.lasso import LassoFit
from regression_api.core.pca import Components
from regression_api.core.tuning.rules import ErrorCurves
from regression_api.core.tuning.trace import Trace
from regression_api.plots.canvas import ACCENT, COLOURS, GREY, INK, MAIN, draw
from regression_api.plots.marks import figure_text, log_ticks, name_at_edge, plain_ticks, share_text
from statbook_kit.arrays import Floats, Indices

_MOST_LINES, _MOST_STEPS, _MOST_EIGENVALUES, _MOST_DOTS = 60, 200, 40, 30
_WIDEST_LINEAR = 5  # the largest error shown over the smallest
_LEAST, _ONE_SE = "least error", "one-SE rule"


def trace(along: Trace, fit: Fit, data: Dataset) -> str:
    steps, features = _some_steps(len(along.penalties)), data.feature_names

    def panel(axes: Axes, target: int) -> str:
        grid, paths = along.penalties[steps], along.standardized_coefficients[target][steps]
        penalty, chosen = _setting(fit, target), np.abs(fit.standardized_coefficients[target])
        # Stop where near-singular fits explode, or everything near the chosen penalty would be a flat line.
        calm = np.logical_and.accumulate(np.abs(paths).max(axis=1) <= (4 * chosen.max() or np.inf))
        count = max(int(calm.sum()), min(len(grid), 2))
        grid, paths = grid[:count], paths[:count]
        ranked = np.lexsort((-np.abs(paths).max(axis=0), -chosen))
        named, others = ranked[: len(COLOURS)], ranked[len(COLOURS) : _MOST_LINES]
        _penalty_axis(axes, np.append(grid, penalty))
        axes.axhline(0, color=INK, linewidth=0.5)
        lines = [np.column_stack([grid, paths[:, feature]]) for feature in others]
        axes.add_collection(LineCollection(lines, color=GREY, linewidth=0.6))
        for feature, colour in zip(named, COLOURS, strict=False):
            axes.plot(grid, paths[:, feature], color=colour, linewidth=1.6, marker="o" if len(grid) == 1 else "")
        axes.axvline(penalty, color=INK, linestyle="--", linewidth=1, label=f"used: {figure_text(penalty)}")
        axes.margins(x=0)
        axes.set_ylabel("Standardised coefficient")
        name_at_edge(axes, paths[-1, named], [features[feature] for feature in named], COLOURS)
        cut = f" Largest {_MOST_LINES} of {len(features):,}." if len(features) > _MOST_LINES else ""
        return f"How each coefficient grows as the penalty falls.{cut}"

    return draw("Lasso path" if isinstance(fit, LassoFit) else "Ridge trace", panel, data.target_names)


def cross_validation(curves: ErrorCurves, fit: Fit) -> str:
    def panel(axes: Axes, target: int) -> str:
        assert fit.cv_rmse is not None
        settings = {"used": _setting(fit, target)}
        for name, step in ((_LEAST, curves.choose("min", target)), (_ONE_SE, curves.choose("one_se", target))):
            if curves.grids[step, target] not in settings.values():
                settings[name] = curves.grids[step, target]
        steps = _telling_steps(curves, target, list(settings.values()))
        grid, mse, se = curves.grids[steps, target], curves.mse[steps, target], curves.se[steps, target]
        errors, low, high = np.sqrt([mse, np.maximum(mse - se, 0), mse + se])
        axes.fill_between(grid, low, high, color=MAIN, alpha=0.18, linewidth=0, label="± 1 standard error")
        axes.plot(grid, errors, color=MAIN, marker="o" if len(grid) <= _MOST_DOTS else "", markersize=3.5)
        for name, setting in settings.items():
            colour, style = {"used": (ACCENT, "-"), _LEAST: (INK, "--"), _ONE_SE: (INK, ":")}[name]
            axes.axvline(setting, color=colour, linestyle=style, linewidth=1.1, label=f"{name}: {figure_text(setting)}")
        if fit.model.penalty is None:
            _count_axis(axes, "Components")
        else:
            _penalty_axis(axes, grid)
        axes.set_ylabel("Held-out root mean squared error")
        if 0 < _WIDEST_LINEAR * errors.min() < errors.max():  # or the minimum would lie flat on the axis
            axes.set(yscale="log", ylim=(errors.min() / 1.5, 1.1 * high.max()), ylabel="Held-out RMSE (log scale)")
            log_ticks(axes.yaxis, np.log10(high.max() / errors.min()))
        return f"In the response's own unit, the error at the setting used is {figure_text(fit.cv_rmse[target])}."

    return draw("Cross-validation", panel, fit.model.target_names)


def scree(components: Components) -> str:
    def panel(axes: Axes, _: int) -> str:
        eigenvalues, kept = components.eigenvalues[:_MOST_EIGENVALUES], len(components.weights)
        numbers, total = np.arange(1, len(eigenvalues) + 1), len(components.eigenvalues)
        axes.plot(numbers, eigenvalues, "o-", color=GREY, markersize=4)
        axes.plot(numbers[:kept], eigenvalues[:kept], "o", color=MAIN, markersize=5, label="kept")
        _count_axis(axes, "Component" if len(numbers) == total else f"Component (first {len(numbers)} of {total:,})")
        axes.set_ylabel("Eigenvalue")
        share = share_text(components.cumulative[kept - 1] if kept else 0, 1, "%")
        return f"{kept:,} kept: {share} of the variance."

    return draw("Scree plot", panel)


def _setting(fit: Fit, target: int) -> float:
    if isinstance(fit, LassoFit):
        return float(fit.target_penalties[target])
    return fit.model.penalty or fit.model.components or 0


def _telling_steps(curves: ErrorCurves, target: int, marked: list[float]) -> Indices:
    """Choose the marked steps and a spread of others, up to where the error is far past the simplest fit's."""
    must_show, mse = np.flatnonzero(np.isin(curves.grids[:, target], marked)), curves.mse[:, target]
    last = np.flatnonzero(mse <= 4 * max(mse[0], mse[must_show].max()))[-1]
    return np.union1d(_some_steps(min(last + 2, len(mse))), must_show)


def _some_steps(count: int) -> Indices:
    return np.linspace(0, count - 1, min(count, _MOST_STEPS)).round().astype(np.intp)


def _penalty_axis(axes: Axes, grid: Floats) -> None:
    """Put the simplest model on the left, as it is on an axis of components."""
    positive = grid[grid > 0]
    if len(positive) == len(grid):
        axes.set_xscale("log")
        log_ticks(axes.xaxis, np.ptp(np.log10(grid)))
    elif len(positive):
        axes.set_xscale("symlog", linthresh=positive.min())
        axes.locator_params("x", numticks=6)
        plain_ticks(axes.xaxis)
    if len(positive) and positive.max() < 5 * positive.min():
        axes.set_xticks(np.unique([grid.min(), grid.max()]))
    axes.xaxis.set_inverted(True)
    axes.autoscale(axis="x")
    axes.set_xlabel("Penalty λ (less shrinkage to the right)")


def _count_axis(axes: Axes, name: str) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axes.set_xlabel(name)
