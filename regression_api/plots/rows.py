"""Plots with a point for each row."""

import numpy as np
from matplotlib.axes import Axes

from regression_api.core.dataset import Dataset
from regression_api.core.fitting.fit import Fit
from regression_api.core.fitting.regions import Calibration
from regression_api.plots.canvas import INK, draw, label
from regression_api.plots.marks import figure_text, name_rows, plain_ticks, say_no_components, scatter, share_text
from statbook_kit.arrays import Floats, Indices

_MOST_NAMED_ROWS = 8
_FAR = 8  # times the limit: past this, the other rows would be squeezed into a corner


def predicted(fit: Fit, data: Dataset) -> str:
    def panel(axes: Axes, target: int) -> str:
        _against_observed(axes, _observed(data, target), fit.fitted[:, target], "Fitted")
        figures = f"R² {share_text(fit.r_squared[target], 3)}, RMSE {figure_text(fit.rmse[target])}"
        return f"{figures}. The model has seen these rows; expect more error on new ones."

    return draw("Training fit", panel, data.target_names)


def held_out(fit: Fit, data: Dataset) -> str:
    def panel(axes: Axes, target: int) -> str:
        assert fit.held_out is not None
        assert fit.outlying_rows is not None
        assert fit.cv_rmse is not None
        observed, predictions = _observed(data, target), fit.held_out[:, target]
        held, numbers = ~np.isnan(predictions), fit.outlying_rows[target]
        _against_observed(axes, observed[held], predictions[held], "Predicted when held out")
        odd = np.searchsorted(data.row_numbers, numbers)
        _mark_rows(axes, observed[odd], predictions[odd], data, numbers, "outlying")
        return f"RMSE {figure_text(fit.cv_rmse[target])}. Each row is predicted by a fit that left it out."

    return draw("Held-out predictions", panel, data.target_names)


def residuals(fit: Fit) -> str:
    def panel(axes: Axes, target: int) -> str:
        axes.axhline(0, color=INK, linewidth=0.8)
        scatter(axes, fit.fitted[:, target], fit.residuals[:, target])
        axes.set(xlabel="Fitted", ylabel="Observed − fitted")
        return "These are from the training fit. A bend or a funnel means that the model misses something."

    return draw("Residuals", panel, fit.model.target_names)


def distances(found: Calibration, data: Dataset) -> str:
    region, to_t2 = found.region, data.sample.n - 1
    t2, t2_limit = found.held_out.leverage * to_t2, region.leverage_limit * to_t2
    q, q_limit = found.held_out.q, region.q_limit or np.inf

    def panel(axes: Axes, _: int) -> str:
        if not len(region.rotations):
            return say_no_components(axes)
        odd = np.flatnonzero(region.excludes(found.held_out))
        odd = odd[np.argsort(-np.maximum(t2[odd] / t2_limit, q[odd] / q_limit), kind="stable")]
        axes.axvline(t2_limit, color=INK, linestyle="--", linewidth=0.9, label="limit")
        axes.set_xlabel("T²: distance within the components")
        _squeeze_far_values(axes, "x", t2, t2_limit)
        if len(region.rotations) < len(region.features):
            heights = q
            axes.axhline(q_limit, color=INK, linestyle="--", linewidth=0.9)
            axes.set_ylabel("Q: distance from the components")
            _squeeze_far_values(axes, "y", q, q_limit)
        else:
            heights = _row_positions(data)
            axes.set_ylabel("Row (Q is 0, since every component is kept)")
        scatter(axes, t2, heights)
        _mark_rows(axes, t2[odd], heights[odd], data, data.row_numbers[odd], "past a limit")
        return f"From fits that left each row out. Past a limit: {len(odd):,} of {len(t2):,}. Chance gives about 1%."

    return draw("T² and Q", panel)


def scores(values: Floats, shares: Floats, data: Dataset) -> str:
    """`shares` are the components' shares of the features' variance."""

    def panel(axes: Axes, _: int) -> str:
        names = [
            f"Component {index + 1} ({share_text(share, 1, '%')} of the variance)"
            for index, share in enumerate(shares[:2])
        ]
        if not names:
            return say_no_components(axes)
        if len(names) == 1:
            scatter(axes, _row_positions(data), values[:, 0])
            axes.set(xlabel="Row", ylabel=names[0])
        else:
            scatter(axes, values[:, 0], values[:, 1])
            axes.set(xlabel=names[0], ylabel=names[1])
        return "Each row's place along the leading components."

    return draw("Scores", panel)


def _mark_rows(axes: Axes, x: Floats, y: Floats, data: Dataset, numbers: Indices, meaning: str) -> None:
    """Name the first few rows as messages do, and by their labels too. `numbers` count from 0 among the rows sent."""
    source, named = data.source, numbers[:_MOST_NAMED_ROWS].tolist()
    if source and source.lines is not None:
        names = [source.place(row) for row in named]
    else:
        names, meaning = [str(row) for row in named], f"{meaning} (rows count from 0)"
    if source and named and (labels := source.labels()):
        cells = [label(labels[1][row], 18) for row in named]
        names = [f"{name}: {cell}" if cell else name for name, cell in zip(names, cells, strict=True)]
    name_rows(axes, x, y, names, meaning)


def _row_positions(data: Dataset) -> Floats:
    """Place rows along an axis by their lines in a text or a sheet, or else by their numbers from 0."""
    lines = data.source.lines if data.source else None
    return (data.row_numbers if lines is None else lines[data.row_numbers]).astype(float)


def _observed(data: Dataset, target: int) -> Floats:
    return data.sample.rows[:, data.sample.n_features + target]


def _against_observed(axes: Axes, observed: Floats, predictions: Floats, quantity: str) -> None:
    ends = [observed.min(), observed.max()]
    axes.plot(ends, ends, color=INK, linewidth=0.8, label="no error")
    scatter(axes, observed, predictions)
    axes.set(xlabel="Observed", ylabel=quantity)


def _squeeze_far_values(axes: Axes, direction: str, values: Floats, limit: float) -> None:
    """Make the axis linear up to the limit and logarithmic beyond it, if some rows are far beyond."""
    if values.max() > _FAR * limit > 0:
        decade = 10 ** np.ceil(np.log10(limit))
        getattr(axes, f"set_{direction}scale")("symlog", linthresh=decade, linscale=2)
        axes.locator_params(direction, numticks=6)  # type: ignore[arg-type]
        axis = getattr(axes, f"{direction}axis")
        axis.set_label_text(f"{axis.get_label_text()} (log scale)")
        plain_ticks(axis)
