"""Errors side by side: of several methods, or of one fit on its training and its held-out rows."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from regression_api.core.compare import Comparison
from regression_api.core.fitting.fit import Fit
from regression_api.core.trial import BENCHMARKS, Entry
from regression_api.plots.canvas import ACCENT, FAINT_INK, MAIN, SMALL_TEXT, draw
from regression_api.plots.marks import figure_text, list_down, log_ticks
from statbook_kit.arrays import Floats

_HELD_OUT = "cross-validated, ± 1 standard error"
_NAMES = {"mean": "The mean", "last": "The last value", "ridge": "Ridge", "lasso": "Lasso"}
_WIDEST_LINEAR = 8  # the largest error over the smallest


def comparison(found: Comparison, target: str) -> str:
    entries = sorted(found.methods, key=lambda entry: entry.cv_rmse)
    errors, margins = np.array([(entry.cv_rmse, entry.cv_se) for entry in entries]).T
    tested = np.array([entry.test_rmse for entry in entries if entry.test_rmse is not None])

    def panel(axes: Axes, _: int) -> str:
        places, shift = np.arange(float(len(entries))), 0.17 if len(tested) else 0
        axes.axvspan(errors[0], errors[0] + margins[0], color=MAIN, alpha=0.1, linewidth=0)
        _dots(axes, places - shift, errors, margins, MAIN, "o", _HELD_OUT)
        if len(tested):
            _dots(axes, places + shift, tested, 0 * tested, ACCENT, "D", f"on the {len(found.test_rows):,} test rows")
        _error_axes(axes, list(map(_describe, entries)), np.append(errors, tested))
        axes.set_yticks(places[1:] - 0.5, minor=True)
        axes.tick_params(axis="y", which="minor", length=0)
        axes.grid(axis="y", which="minor")
        for benchmark in reversed(BENCHMARKS):
            if any(note.code == f"no_better_than_{benchmark}" for note in found.notes):
                return f"The least error is first, but no method clearly beats {_NAMES[benchmark].lower()}."
        return "The least held-out error is first. The band is one standard error wide."

    return draw("Comparison", panel, [target])


def at_one_setting(fit: Fit) -> str:
    """Draw the training and held-out errors, which take the curve's place when there was no setting to choose."""

    def panel(axes: Axes, target: int) -> str:
        assert fit.cv_rmse is not None
        assert fit.cv_se is not None
        training, held_out = fit.rmse[[target]], fit.cv_rmse[[target]]
        _dots(axes, np.zeros(1), training, np.zeros(1), FAINT_INK, "s", "")
        _dots(axes, np.ones(1), held_out, fit.cv_se[[target]], MAIN, "o", _HELD_OUT)
        _error_axes(axes, ["Training rows", "Held-out rows"], np.append(training, held_out))
        return "There is no setting to choose. The gap between the two is overfitting."

    return draw("Cross-validation", panel, fit.model.target_names)


def _describe(entry: Entry) -> str:
    name, model = _NAMES.get(entry.method, entry.method.upper()), entry.model
    if model.penalty is not None:
        return f"{name}, λ = {figure_text(model.penalty)}"
    return name if model.components is None else f"{name}, {model.components} comp."


def _dots(axes: Axes, places: Floats, errors: Floats, margins: Floats, colour: str, marker: str, meaning: str) -> None:
    axes.hlines(places, errors - margins, errors + margins, colour, linewidth=1.4)
    axes.plot(errors, places, marker, color=colour, markersize=5, label=meaning)
    for place, error, margin in zip(places, errors, margins, strict=True):
        text, end = figure_text(error), (error + margin, place)
        axes.annotate(text, end, (6, 0), textcoords="offset points", va="center", size=SMALL_TEXT, color=colour)


def _error_axes(axes: Axes, names: Sequence[str], errors: Floats) -> None:
    axes.margins(x=0.14)  # for the figures
    list_down(axes, names, "Root mean squared error")
    if errors.max() > _WIDEST_LINEAR * errors.min() > 0:
        axes.set(xscale="log", xlabel="Root mean squared error (log scale)")
        decades = np.log10(errors.max() / errors.min())
        axes.set_xlim(errors.min() / 10 ** (0.1 * decades), 2 * errors.max() * 10 ** (0.15 * decades))
        log_ticks(axes.xaxis, 1.4 * decades)
