"""Finding repeated measurements of one sample, which would leak from training sets into their held-out rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import special

from regression_api.core.algebra.numerics import squares
from statbook_kit.arrays import Floats, Indices
from statbook_kit.pace import paced
from statbook_kit.times import ranks_of

_PROBES = 48  # rows whose neighbours are examined
_MOST_SCANS = 30  # of one sample
_FAR_NEARER = 0.6  # a cluster's reach, over the distance to the nearest row outside it
_TIGHT_BY_CHANCE = 0.02  # among p features, chance gives a ratio r to about a share rᵖ of the rows
_DRIFTS = 3  # ways in which scans of one sample may differ: an offset, a slope and a gain
_FEWEST_FEATURES_WITH_DRIFTS = 12
_FEWEST_SAMPLES = 4
_BY_CHANCE = 1e-3
_ROWS_AT_ONCE = 64


class _Evidence(NamedTuple):
    """What a few probed rows show of the replicates."""

    response: Indices  # each row's place among the distinct responses
    drifts: Floats  # the directions that are ignored in measuring distances
    reach: float  # the distance within which rows are one sample
    pairs: Indices  # two rows of numbers: some rows, and a replicate of each


def find_replicates(x: Floats, y: Floats, may_merge_samples: bool = True) -> Indices | None:
    """Return a group for each row, from 0, if some rows have the same response and are far nearer than other rows.

    Each sample's rows are in one group, which with `may_merge_samples` may hold others with that response too.
    """
    if (found := _probe(x, y)) is None:
        return None
    if may_merge_samples and _are_many(found.response):  # keeping each response whole misses no stray scan
        return found.response
    groups = _link(x - x @ found.drifts @ found.drifts.T, found.response, found.reach)
    return groups if _are_many(groups) else None


def sample_of_replicates(x: Floats, y: Floats) -> Indices | None:
    """Return a few rows and, beneath each, one of its replicates. This takes far less time than finding them all."""
    found = _probe(x, y)
    return None if found is None else found.pairs


def _probe(x: Floats, y: Floats) -> _Evidence | None:
    first_response = np.sort(y[:, 0])
    if len(y) <= _FEWEST_SAMPLES or not (first_response[1:] == first_response[:-1]).any():
        return None
    response = np.unique(y[:, 0] if y.shape[1] == 1 else y, axis=0, return_inverse=True)[1]
    tied = np.flatnonzero(np.bincount(response)[response] > 1)
    if not len(tied):
        return None
    probes = tied[np.linspace(0, len(tied) - 1, min(len(tied), _PROBES)).astype(int)]
    for drifts, squared in _ways_to_measure(x, probes, with_drifts=2 * len(tied) > len(x)):
        if found := _reach_and_pairs(squared, probes, response, x.shape[1]):
            return _Evidence(response, drifts, *found)
    return None


def _are_many(groups: Indices) -> bool:
    """A few large groups are classes, and holding out a whole class would ask a different question."""
    sizes = np.bincount(groups)
    return len(sizes) >= max(_FEWEST_SAMPLES, sizes.max())


def _ways_to_measure(x: Floats, probes: Indices, with_drifts: bool) -> Iterator[tuple[Floats, Floats]]:
    """Yield the directions to ignore and the probes' squared distances to every row, with and then without drifts.

    Drifts between scans can be larger than what tells samples apart, but then they are the leading components.
    """
    squared = _squared_distances(x[probes], x)
    squared[np.arange(len(probes)), probes] = np.inf
    yield np.empty((x.shape[1], 0)), squared
    if with_drifts and min(x.shape[1], len(probes)) >= _FEWEST_FEATURES_WITH_DRIFTS:
        some = x[probes] - x[probes].mean(axis=0)
        drifts = np.linalg.qr(some.T @ np.linalg.eigh(some @ some.T)[1][:, -_DRIFTS:])[0]
        along = x @ drifts
        yield drifts, squared - _squared_distances(along[probes], along)


def _reach_and_pairs(
    squared: Floats, probes: Indices, response: Indices, features: int
) -> tuple[float, Indices] | None:
    """Return those fields of `_Evidence` if tight clusters share a response more often than chance allows."""
    if np.count_nonzero(response[squared.argmin(axis=1)] == response[probes]) < len(probes) / 8:
        return None  # the usual case, which needs no sorting

    each, count = np.arange(len(probes)), min(_MOST_SCANS, len(response) // 2)
    neighbours = np.argpartition(squared, count, axis=1)[:, :count]
    neighbours = np.take_along_axis(neighbours, np.take_along_axis(squared, neighbours, 1).argsort(axis=1), 1)
    distances = np.sqrt(np.maximum(np.take_along_axis(squared, neighbours, 1), 1e-12))  # under that is rounding
    alike = response[neighbours] == response[probes, None]

    # A probe's cluster ends at the widest gap among its neighbours.
    last = (distances[:, :-1] / distances[:, 1:]).argmin(axis=1)
    inside, outside = distances[each, last], distances[each, last + 1]
    first_member = np.minimum(probes, np.minimum.accumulate(neighbours, axis=1)[each, last])
    counted = np.isin(each, np.unique(first_member, return_index=True)[1])  # once, if several probes are in it
    one_response = np.logical_and.accumulate(alike, axis=1)[each, last]
    chance = (1 + np.count_nonzero(alike[each, last + 1])) / (2 + len(probes))

    loosest = min(_FAR_NEARER, _TIGHT_BY_CHANCE ** (1 / features))
    for ratio in (loosest, loosest / 3):  # a few replicates may stand out only among the tightest
        tight = counted & (inside < ratio * outside)
        clusters, hits = np.count_nonzero(tight), np.count_nonzero(replicated := tight & one_response)
        nearly_all = clusters - hits <= clusters * (1 - chance) / 4
        if hits and nearly_all and special.bdtrc(hits - 1, clusters, chance) <= _BY_CHANCE:
            reach = max(1.5 * np.median(inside[replicated]), loosest * np.median(outside[replicated]))
            return float(reach), np.stack([probes, neighbours[each, last]])[:, replicated]
    return None


def _link(x: Floats, response: Indices, reach: float) -> Indices:
    """Put each row in the sample of the earliest row within `reach` that has the same response."""
    rows = np.argsort(response, kind="stable")
    rows = rows[np.bincount(response)[response[rows]] > 1]
    x_tied, response_tied, leader = x[rows], response[rows], np.arange(len(x))
    starts = range(0, len(rows), _ROWS_AT_ONCE)
    for start in paced(starts, len(starts), "Choose the kind of folds, so that replicates need not be gathered."):
        block = slice(start, start + _ROWS_AT_ONCE)
        earlier = slice(np.searchsorted(response_tied, response_tied[start]), block.stop)
        near = _squared_distances(x_tied[block], x_tied[earlier]) <= reach**2
        near &= response_tied[block, None] == response_tied[earlier]
        near[:, start - earlier.start :] |= np.eye(len(near), dtype=bool)  # rounding can put a row far from itself
        leader[rows[block]] = rows[earlier][near.argmax(axis=1)]
    while (leader[leader] != leader).any():
        leader = leader[leader]
    return ranks_of(leader)


def _squared_distances(some: Floats, rows: Floats) -> Floats:
    squared = -2 * some @ rows.T
    squared += squares(rows.T)
    squared += squares(some.T)[:, None]
    return squared
