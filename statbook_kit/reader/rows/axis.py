"""A row of wavelengths, wavenumbers or years, which labels the columns and is not an observation."""

import re

import numpy as np

from statbook_kit.arrays import Floats

_FEWEST = 5
_PLAIN = re.compile(r"-?\d+[.,]?\d*([eE][-+]?\d\d?)?", re.ASCII)


@np.errstate(all="ignore")
def is_axis(row: Floats, below: Floats, *, must_be_regular: bool = False) -> bool:
    """It runs one way, and is unlike the rows below: in its even steps, or in its size.

    With `must_be_regular` it needs both, though its steps may be even in its reciprocal, as wavenumbers' are.
    """
    numeric = np.isfinite(row)
    row, below = row[numeric], below[:, numeric]
    if len(row) < _FEWEST or not len(below) or not _runs_one_way(row):
        return False
    data = below[1:] if len(below) > 3 else below  # the first may be another axis
    low, high = np.fmin.reduce(data), np.fmax.reduce(data)
    far = np.mean(np.maximum(low - row, row - high) > 3 * (high - low)) > 0.5
    alone = np.mean([_runs_one_way(other) for other in below]) <= 0.5
    if must_be_regular:
        return bool(far and alone and len(below) >= _FEWEST and (_steps_evenly(row) or _steps_evenly(1 / row)))
    return bool((far and (alone or len(below) > 4)) or (_steps_evenly(row) and not _steps_evenly(below[0])))


@np.errstate(all="ignore")
def restates_header(row: Floats, names: list[str], below: Floats) -> bool:
    """It is the header's axis in another unit, as µm and eV are to nm, and the rows below are not."""
    numeric = np.flatnonzero(np.isfinite(row))
    if len(numeric) < _FEWEST or not _runs_one_way(row[numeric]):
        return False
    header = rough_values([[names[column] for column in numeric]])[0]
    if not _runs_one_way(header):
        return False
    rows = np.vstack([row, below])[:, numeric]
    factors = np.log(np.abs([rows / header, rows * header]))
    scatter = np.ptp(factors, axis=2).min(axis=0) / np.ptp(np.log(np.abs(header)))
    return bool(scatter[0] < 0.02 and np.mean(scatter[1:] > 0.3) > 0.5)


def lists_years(row: Floats, others: Floats) -> bool:
    """It has even steps from year to year, in columns where the other rows have other things."""
    numeric = np.isfinite(row)
    is_year = np.abs(np.vstack([row, others])[:, numeric] - 2000) <= 100
    steps = np.unique(np.diff(row[numeric]))
    return len(steps) == 1 and abs(steps[0]) in (1, 5, 10) and is_year[0].all() and is_year[1:].mean() <= 0.5


def rough_values(rows: list[list[str]]) -> Floats:
    """Good enough to see a trend, before the decimal mark is known."""
    return np.array(
        [[float(cell.replace(",", ".")) if _PLAIN.fullmatch(cell) else np.nan for cell in row] for row in rows]
    )


def _runs_one_way(row: Floats) -> bool:
    steps = np.diff(row)
    return bool((steps > 0).all() or (steps < 0).all())


def _steps_evenly(row: Floats) -> bool:
    steps = np.diff(row)
    return bool((np.abs(steps - steps.mean()) < abs(steps.mean()) / 2).all())
