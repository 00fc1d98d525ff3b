"""The total of any run of rows, in constant time."""

import numpy as np

from statbook_kit.arrays import Floats, Indices, Mask


class RunningTotals:
    """Of `values`, which are columns × rows with NaN for missing."""

    def __init__(self, values: Floats) -> None:
        self._n_rows, is_gap = values.shape[1], np.isnan(values)
        self._totals = _running(np.where(is_gap, 0, values) if is_gap.any() else values)
        self._gaps = _running(is_gap) if is_gap.any() else None

    def between(self, starts: Indices, stops: Indices) -> tuple[Floats, Floats]:
        """The total and the count of each column's values, from each start up to its stop."""
        gaps = 0.0 if self._gaps is None else self._gaps.take(stops, axis=1) - self._gaps.take(starts, axis=1)
        return self._totals.take(stops, axis=1) - self._totals.take(starts, axis=1), stops - starts - gaps

    def between_from_below(self, starts: Indices, stops: Indices) -> tuple[Floats, Floats]:
        return self.between(self._n_rows - stops, self._n_rows - starts)


def _running(values: Floats | Mask) -> Floats:
    sums = np.zeros((len(values), values.shape[1] + 1))
    np.cumsum(values, axis=1, out=sums[:, 1:])
    return sums
