"""Finding repeated measurements of one sample, which would leak from training sets into their held-out rows."""

import numpy as np
from scipy import special

from core_kit.pace import paced
from regression_api.core.algebra.numerics import Floats, Indices, squares

_PROBES = 48  # rows whose neighbours are examined
_MOST_SCANS = 30  # of one sample
_FAR_NEARER = 0.6  # a cluster's reach, over the distance to the nearest row outside it
_TIGHT_BY_CHANCE = 0.02  # among p features, chance gives a ratio r to about a share rᵖ of the rows
_FEWEST_SAMPLES = 4
_BY_CHANCE = 1e-3
_ROWS_AT_ONCE = 64


def find_replicates(x: Floats, y: Floats) -> Indices | None:
    """Each row's sample, numbered from 0, if some rows have the same response and are far nearer than other rows."""
    first_response = np.sort(y[:, 0])
    if len(y) <= _FEWEST_SAMPLES or not (first_response[1:] == first_response[:-1]).any():
        return None
    response = np.unique(y[:, 0] if y.shape[1] == 1 else y, axis=0, return_inverse=True)[1]
    reach = _reach_of_replicates(x, response)
    if reach is None:
        return None
    sample_of_row = _link(x, response, reach)
    scans = np.bincount(sample_of_row)
    # A few large clusters are classes. Holding out a whole class would ask a different question.
    return sample_of_row if len(scans) >= max(_FEWEST_SAMPLES, scans.max()) else None


def _reach_of_replicates(x: Floats, response: Indices) -> float | None:
    """The distance within which rows are one sample. None unless tight clusters share a response beyond chance."""
    tied = np.flatnonzero(np.bincount(response)[response] > 1)
    if not len(tied):
        return None
    probes = tied[np.linspace(0, len(tied) - 1, min(len(tied), _PROBES)).astype(int)]
    each = np.arange(len(probes))
    squared = _squared_distances(x[probes], x)
    squared[each, probes] = np.inf
    if np.count_nonzero(response[squared.argmin(axis=1)] == response[probes]) < len(probes) / 5:
        return None  # the usual case, which needs no sorting

    count = min(_MOST_SCANS, len(x) // 2)
    neighbours = np.argpartition(squared, count, axis=1)[:, :count]
    neighbours = np.take_along_axis(neighbours, np.take_along_axis(squared, neighbours, 1).argsort(axis=1), 1)
    distances = np.sqrt(np.maximum(np.take_along_axis(squared, neighbours, 1), 1e-12 * squares(x).mean()))
    alike = response[neighbours] == response[probes, None]

    # A probe's cluster ends at the widest gap among its neighbours.
    last = (distances[:, :-1] / distances[:, 1:]).argmin(axis=1)
    inside, outside = distances[each, last], distances[each, last + 1]
    first_member = np.minimum(probes, np.minimum.accumulate(neighbours, axis=1)[each, last])
    counted = np.isin(each, np.unique(first_member, return_index=True)[1])  # once, if several probes are in it
    ratio = min(_FAR_NEARER, _TIGHT_BY_CHANCE ** (1 / x.shape[1]))
    tight = counted & (inside < ratio * outside)
    replicated = tight & np.logical_and.accumulate(alike, axis=1)[each, last]
    chance = (1 + np.count_nonzero(alike[each, last + 1])) / (2 + len(probes))
    clusters, hits = np.count_nonzero(tight), np.count_nonzero(replicated)
    if (
        not hits
        or clusters - hits > clusters * (1 - chance) / 4
        or special.bdtrc(hits - 1, clusters, chance) > _BY_CHANCE
    ):
        return None
    return float(max(1.5 * np.median(inside[replicated]), ratio * np.median(outside[replicated])))


def _link(x: Floats, response: Indices, reach: float) -> Indices:
    """Each row joins the earliest row within `reach` that has its response, and so that row's sample."""
    rows = np.argsort(response, kind="stable")
    rows = rows[np.bincount(response)[response[rows]] > 1]
    x_tied, response_tied, leader = x[rows], response[rows], np.arange(len(x))
    starts = range(0, len(rows), _ROWS_AT_ONCE)
    for start in paced(starts, len(starts), "Give cv, so that replicates need not be looked for."):
        block = slice(start, start + _ROWS_AT_ONCE)
        earlier = slice(np.searchsorted(response_tied, response_tied[start]), block.stop)
        near = _squared_distances(x_tied[block], x_tied[earlier]) <= reach**2
        near &= response_tied[block, None] == response_tied[earlier]
        near[:, start - earlier.start :] |= np.eye(len(near), dtype=bool)  # rounding can put a row far from itself
        leader[rows[block]] = rows[earlier][near.argmax(axis=1)]
    while (leader[leader] != leader).any():
        leader = leader[leader]
    return np.unique(leader, return_inverse=True)[1]


def _squared_distances(some: Floats, rows: Floats) -> Floats:
    squared = -2 * some @ rows.T
    squared += squares(rows.T)
    squared += squares(some.T)[:, None]
    return squared
