"""The benchmark that a forecast must beat beside the mean: "the same as last time"."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from regression_api.core.algebra.numerics import length_of
from regression_api.core.dataset import Dataset, Factor
from regression_api.core.folds.scheme import Scheme
from regression_api.core.model import Effects, Model
from statbook_kit.arrays import Floats, Indices
from statbook_kit.errors import Remedy, quote
from statbook_kit.notes import Note


def could_be_entities(level_of_row: Indices, scheme: Scheme) -> bool:
    """Whether rows share their periods, and no two of one level do, as is so for a panel's firms."""
    periods = scheme.groups(rows := len(level_of_row))
    span = int(periods.max()) + 1
    return span < rows == len(np.unique(level_of_row * span + periods))


def note_on(entities: Factor) -> Note:
    name = quote(entities.column)
    message = f"Each {name} has one row in a period, as in a panel, so the last value is that of the same {name}."
    return Note("entity_found", message, [Remedy(f"Take {name} as the entity", {"entity_column": entities.column})])


def errors(data: Dataset, scheme: Scheme) -> Floats:
    """Return each row's response less the latest one that is over `gap` periods older, or NaN if there is none.

    The latest is the entity's own if it has one, and otherwise the mean of that period.
    """
    response, periods = data.sample.rows[:, -1], scheme.groups(data.sample.n)
    latest = _latest_means(response, periods, np.zeros_like(periods), before=periods - scheme.gap)
    if data.entities:
        own = _latest_means(response, periods, data.entities.codes, before=periods - scheme.gap)
        latest = np.where(np.isnan(own), latest, own)
    return response - latest


def model(mean: Model, data: Dataset, scheme: Scheme) -> Model:
    """Make, from the mean's model, one that predicts the last of these rows' responses."""
    response, periods = data.sample.rows[:, -1], scheme.groups(data.sample.n)
    overall, effects = response[periods == periods.max()].mean(keepdims=True), []
    if entities := data.entities:
        own = np.empty((1, len(entities.levels)))
        own[0, entities.codes] = _latest_means(response, periods, entities.codes, before=periods.max() + 1)
        effects = [Effects(entities.column, entities.levels, own - overall, takes_unseen_levels=True)]
    # The mean's intervals are not those of the last value.
    changes: dict[str, Any] = {
        "intercepts": overall,
        "intercept_remainders": np.zeros(1),
        "effects": effects,
        "uncertainty": None,
    }
    return replace(mean, method="last", **changes)


def rmse_and_se(held_out_errors: Floats, fold_of_error: Indices) -> tuple[float, float]:
    """Return the root mean squared error, and its standard error from the spread of the folds' own."""
    if not (rmse := length_of(held_out_errors) / math.sqrt(len(held_out_errors))):
        return 0.0, 0.0
    sizes = np.bincount(fold_of_error)
    relative_mse = np.bincount(fold_of_error, (held_out_errors / rmse) ** 2)[sizes > 0] / sizes[sizes > 0]
    variance = np.average((relative_mse - 1) ** 2, weights=sizes[sizes > 0]) / max(len(relative_mse) - 1, 1)
    return rmse, rmse * math.sqrt(variance) / 2


def _latest_means(response: Floats, periods: Indices, entities: Indices, before: Indices) -> Floats:
    span = int(periods.max()) + 1
    # Number the cells of the table of entities × periods, so that one search finds each entity's latest.
    cells, cell_of_row = np.unique(entities * span + periods, return_inverse=True)
    means = np.bincount(cell_of_row, response) / np.bincount(cell_of_row)
    latest = cells.searchsorted(entities * span + before) - 1
    return np.where((latest >= 0) & (cells[latest] // span == entities), means[latest], np.nan)
