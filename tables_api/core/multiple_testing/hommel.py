"""Hommel's adjusted p-values in the time of a sort.

After Meijer, Krebs and Goeman (2019), "Hommel's procedure in linear time". With h(α) the size of the largest set of
hypotheses that Simes' test does not reject, p is rejected when h(α)·p ≤ α.
"""

import numpy as np

from statbook_kit.arrays import Floats


def simes_of_largest(p: Floats, tests: int) -> Floats:
    """Return Simes' p-value of all tests but the c smallest, for c = 0 … n − 1.

    It is (tests − c) times the least p_j/(j − c) over j > c. That minimum is the slope of the tangent from (c, 0) to
    the lower convex hull of the points (j, p_j).
    """
    from scipy.optimize import isotonic_regression

    hull = isotonic_regression(np.diff(p)).blocks if len(p) > 1 else np.zeros(1, dtype=int)
    ranks, heights = hull + 1.0, p[hull]
    with np.errstate(all="ignore"):
        run_back = heights[:-1] / np.diff(heights) * np.diff(ranks)
    edge_meets_axis = np.where(np.diff(heights) > 0, ranks[:-1] - run_back, -np.inf)
    left_out = np.arange(len(p), dtype=float)
    tangent = np.searchsorted(np.maximum.accumulate(edge_meets_axis), left_out, side="right")
    simes = (tests - left_out) / (ranks[tangent] - left_out) * heights[tangent]
    return np.maximum.accumulate(np.minimum(simes, 1))


def adjust(p: Floats, simes: Floats, tests: int) -> Floats:
    """Adjust sorted p to the least over c of max(simes[c − 1], (tests − c)·p), where the two terms cross."""
    remaining = tests - np.arange(1.0, len(p) + 1)
    crossing = np.divide(simes, remaining, out=np.full(len(p), np.inf), where=remaining > 0)
    c = np.searchsorted(crossing, p)
    return np.minimum(np.append(simes, 1.0)[c], (tests - c) * p)
