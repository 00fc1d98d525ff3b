"""The plot of curves through points, with their forecasts."""

import numpy as np
from matplotlib.axes import Axes

from regression_api.core.curves.ranking import Ranking
from regression_api.plots.canvas import COLOURS, FAINT_INK, MAIN, draw, label
from regression_api.plots.marks import scatter, share_text
from statbook_kit.arrays import LARGEST_VALUE

_MOST_CURVES = 5
_MOST_FORECASTS = 200
_STEPS = 300


def fitted_curves(ranking: Ranking) -> str:
    x, y = ranking.data.sample.rows.T
    best, x_new = ranking.best, ranking.x_new[:: len(ranking.x_new) // _MOST_FORECASTS + 1]
    forecasts, others = best.predict(x_new), [curve for curve in ranking.curves if curve is not best]
    can_be_drawn = np.maximum(np.abs(x_new), np.abs(forecasts)) < LARGEST_VALUE
    x_new, forecasts = x_new[can_be_drawn], forecasts[can_be_drawn]
    across, heights = np.append(x, x_new), np.append(y, forecasts)
    low, high = heights.min() - np.ptp(heights) / 5, heights.max() + np.ptp(heights) / 5
    along = np.union1d(np.linspace(x.min(), x.max(), _STEPS), np.linspace(across.min(), across.max(), _STEPS))
    within = (along >= x.min()) & (along <= x.max())

    def panel(axes: Axes, _: int) -> str | None:
        scatter(axes, x, y, FAINT_INK)
        for curve, colour in zip([best, *others][:_MOST_CURVES], COLOURS, strict=False):
            values = curve.predict(along)
            values[(values < low) | (values > high)] = np.nan  # a pole must not flatten the rest
            name = f"{curve.family}, R² = {share_text(curve.r_squared, 4)}"
            axes.plot(along[within], values[within], color=colour, linewidth=1.4, label=name)
            if not within.all():
                axes.plot(along, np.where(within, np.nan, values), "--", color=colour, linewidth=1)
        if len(x_new):
            axes.plot(x_new, forecasts, "D", color=MAIN, markersize=5, label=f"{best.family} forecast")
        if (x == x.round()).all():  # such as years
            axes.locator_params(axis="x", integer=True)
            axes.ticklabel_format(axis="x", useOffset=False)
        axes.set(xlabel=label(ranking.data.feature_names[0], 50), ylabel=label(ranking.data.target_names[0], 30))
        return None if within.all() else "The dashed parts run beyond the data, where no curve has been tested."

    return draw("The best-fitting curves" if len(ranking.curves) > _MOST_CURVES else "Fitted curves", panel)
