"""Least squares with absorbed effects: the fit of what the effects leave of X and y (Frisch, Waugh and Lovell)."""

from dataclasses import replace

import numpy as np

from regression_api.core.algebra.numerics import norms
from regression_api.core.dataset import Dataset
from regression_api.core.fitting.fit import Fit
from regression_api.core.fitting.setup import ways_to_leave_out
from regression_api.core.model import Effects
from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.errors import InputError, quote, quote_all

_SOLVED_TO = 1e-11  # of a column's spread: if the effects leave less of it, that may be their own error


class Within:
    """The data without their absorbed effects, and the way back. `weights` have a mean of 1."""

    def __init__(self, data: Dataset, weights: Floats | None) -> None:
        from regression_api.core.algebra.absorption import Absorption  # scipy.sparse is slow to import

        self._whole, sample = data, data.sample
        self._roots = np.ones(sample.n) if weights is None else np.sqrt(weights)
        self._absorption = Absorption([each.codes for each in data.absorbed], weights)
        self.rank = self._absorption.rank

        found = (sample if weights is None else sample.with_weights(weights)).standardized
        self._centre, self._lengths = found.mean, found.lengths
        rows, self._effects = self._absorption.split(sample.rows - self._centre)
        left = norms(rows if weights is None else rows * self._roots[:, None])
        noise = found.rounding + _SOLVED_TO * found.lengths
        self._require_something_left(left <= noise)
        self.data = replace(data, sample=replace(sample, rows=rows, rounding=noise / left))

    def of_row(self, row: int) -> Floats:
        """Return what the effects leave of a dummy variable for that row, with the weights applied."""
        dummy = np.eye(len(self._roots), 1, -row) / self._roots[row]
        return self._absorption.split(dummy)[0][:, 0] * self._roots

    def rank_beside(self, cluster_of_row: Indices) -> int:
        """Count the effects for clustered errors, where all that are nested in the clusters count as one."""
        rank = self.rank
        for each in self._whole.absorbed:
            cluster_of_level = np.empty(len(each.levels), dtype=np.intp)
            cluster_of_level[each.codes] = cluster_of_row
            if np.array_equal(cluster_of_level[each.codes], cluster_of_row):
                rank -= len(each.levels) - 1
        return max(rank, 1)

    def in_one_cluster(self, cluster_of_row: Indices) -> Mask:
        """Say which features are 0 outside one cluster, which taking out the effects may have hidden."""
        are_set = self._whole.sample.rows[:, : self._whole.sample.n_features].T != 0
        return np.array([not (rows & (cluster_of_row != cluster_of_row[rows.argmax()])).any() for rows in are_set])

    def restored(self, fit: Fit) -> Fit:
        """Put the effects back into the model, and give the figures of the whole fit."""
        p, slopes = self._whole.sample.n_features, fit.model.coefficients
        sets = self._absorption.connected_sets or (None, None)
        effects = [
            Effects(each.column, each.levels, (values[:, p:] - values[:, :p] @ slopes.T).T, connected_sets=of_levels)
            for each, values, of_levels in zip(self._whole.absorbed, self._effects, sets, strict=False)
        ]
        return replace(
            fit,
            model=replace(fit.model, intercepts=self._centre[p:] - slopes @ self._centre[:p], effects=effects),
            r_squared=1 - (fit.rmse / self._lengths[p:]) ** 2 * fit.n_rows,
            standardized_coefficients=slopes * self._lengths[:p] / self._lengths[p:, None],
            fitted=self._whole.sample.rows[:, p:] - fit.residuals,
        )

    def _require_something_left(self, is_explained: Mask) -> None:
        data = self._whole
        explained = np.array([*data.feature_names, *data.target_names])[is_explained].tolist()
        effects = f"the effects of {' and '.join(quote(each.column) for each in data.absorbed)}"
        if is_explained[data.sample.n_features :].any():
            detail = f"The response {quote(explained[-1])} is explained by {effects}, so there is nothing left to fit."
            raise InputError(detail, "absorb", code="constant_response")
        if explained:
            detail = f"These features have no slope of their own, since {effects} explain them: {quote_all(explained)}."
            raise InputError(detail, "absorb", code="dependent_features", remedies=ways_to_leave_out(data, [explained]))
