"""Turns blocks of means and covariances into a dataset: each block becomes a few rows with the same moments."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regression_api.core.algebra.numerics import EPSILON
from regression_api.core.algebra.sample import Sample
from regression_api.core.dataset import Dataset
from statbook_kit.arrays import LARGEST_VALUE, Floats
from statbook_kit.errors import InputError, quote, require

_ROUNDING = 1e-7  # of a correlation: what single precision, or eight printed digits, leaves
_RESOLUTION = 2e-7  # a covariance holds the square of a combination, so only half of its digits


class Block(NamedTuple):
    """The covariance has divisor n − 1, and covers the features and then the targets."""

    n: int
    means: Floats
    covariance: Floats


def from_blocks(blocks: Sequence[Block], feature_names: Sequence[str], target_names: Sequence[str] = ()) -> Dataset:
    names = [*feature_names, *target_names]
    if sum(block.n for block in blocks) > 10**12:
        raise InputError("The blocks have more than the limit of 1e12 rows in all.", "blocks", code="too_large")
    rows, ones, resolution = [], [], _RESOLUTION
    for index, block in enumerate(blocks):
        try:
            root, doubt = _root(block, names)
        except InputError as error:
            raise InputError(
                f"In block {index}, {error}", "blocks", index, *error.where, code="invalid_moments"
            ) from None
        resolution = max(resolution, doubt)
        rows.append(np.vstack([math.sqrt(block.n) * block.means, math.sqrt(block.n - 1) * root]))
        ones.append(np.pad([math.sqrt(block.n)], (0, len(root))))
    # A mean summed naively is off by up to n/8 units in its last place, which gives a constant column a variance.
    rounding = EPSILON * min(max(16, max(block.n for block in blocks) / 4), 1e4)
    sample = Sample(np.vstack(rows), np.concatenate(ones), len(feature_names), 0.0, rounding, resolution)
    block_of_row = np.repeat(np.arange(len(blocks)), list(map(len, rows)))
    return Dataset(sample, list(feature_names), list(target_names), block_of_row=block_of_row)


def _root(block: Block, names: list[str]) -> tuple[Floats, float]:
    """Return R such that R′R is the covariance, and the size of a combination that its own errors could hide."""
    size, covariance = len(names), block.covariance
    if block.means.shape != (size,):
        raise InputError(f"means has {len(block.means)} entries for {size} features and targets.", "means")
    if covariance.shape != (size, size):
        raise InputError(f"covariance is {' × '.join(map(str, covariance.shape))}, not {size} × {size}.", "covariance")
    require(np.abs(block.means) <= LARGEST_VALUE, block.means, "means", "values must be within ±1e290")
    variances = covariance.diagonal()
    if variances.min() < 0:
        at = int(variances.argmin())
        raise InputError(f"the covariance gives {quote(names[at])} a negative variance.", "covariance", at, at)
    spread = np.sqrt(variances)
    scale = np.maximum(spread, np.maximum(EPSILON * np.abs(block.means), 1e-300))
    with np.errstate(over="ignore"):
        correlation = np.clip(covariance / scale / scale[:, None], -2, 2)
    if (skew := np.abs(correlation - correlation.T)).max() > _ROUNDING:
        row, column = map(int, np.unravel_index(skew.argmax(), skew.shape))
        detail = f"the covariance is not symmetric: entry {row}, {column} differs from entry {column}, {row}."
        raise InputError(detail, "covariance", row, column)
    eigenvalues, vectors = np.linalg.eigh((correlation + correlation.T) / 2)
    if eigenvalues[0] < -_ROUNDING * math.sqrt(size):
        detail = (
            "the covariance is indefinite, so no data can have it. Compute it from complete rows, in full precision."
        )
        raise InputError(detail, "covariance")
    kept = eigenvalues > 0
    root = (vectors[:, kept] * np.sqrt(eigenvalues[kept])).T * np.where(spread > 0, scale, 0)
    return root, 3 * math.sqrt(max(-eigenvalues[0], 0))
