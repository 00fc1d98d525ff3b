"""Plots of a fit against its data."""

import numpy as np
from matplotlib.axes import Axes

from regression_api.core.curves.ranking import Ranking
from regression_api.core.fitting.fit import Fit
from regression_api.plots.canvas import COLOURS, INK, draw, scatter

_MOST_CURVES = 5


def predicted(fit: Fit) -> str:
    def panel(axes: Axes, target: int) -> None:
        observed = fit.fitted[:, target] + fit.residuals[:, target]
        ends = [observed.min(), observed.max()]
        axes.plot(ends, ends, color=INK, linewidth=0.8, label=f"perfect fit; here R² = {fit.r_squared[target]:.3f}")
        scatter(axes, observed, fit.fitted[:, target])
        axes.set(xlabel="Observed", ylabel="Predicted")
        axes.legend(loc="upper left")

    return draw("Predicted and observed", panel, fit.model.target_names)


def residuals(fit: Fit) -> str:
    def panel(axes: Axes, target: int) -> None:
        axes.axhline(0, color=INK, linewidth=0.8)
        scatter(axes, fit.fitted[:, target], fit.residuals[:, target])
        axes.set(xlabel="Predicted", ylabel="Observed − predicted")

    return draw("Residuals", panel, fit.model.target_names)


def curves(ranking: Ranking) -> str:
    def panel(axes: Axes, _: int) -> None:
        x, y = ranking.data.sample.rows.T
        scatter(axes, x, y, "#555555")
        low, high = y.min() - np.ptp(y) / 5, y.max() + np.ptp(y) / 5
        along = np.linspace(x.min(), x.max(), 300)
        for curve, colour in zip(ranking.curves[:_MOST_CURVES], COLOURS, strict=False):
            values = curve.predict(along)
            values[(values < low) | (values > high)] = np.nan  # a pole must not flatten the rest
            axes.plot(along, values, color=colour, linewidth=1.4, label=f"{curve.family}, R² = {curve.r_squared:.4f}")
        axes.set(xlabel="x", ylabel="y")
        axes.legend(loc="upper left" if y[x.argmax()] > y[x.argmin()] else "upper right")

    return draw("The best-fitting curves" if len(ranking.curves) > _MOST_CURVES else "Fitted curves", panel)
