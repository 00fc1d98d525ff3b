"""How many training sets to stack, for the cache and the cores. Nothing here is part of a method's formula."""

from typing import NamedTuple

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.normal_equations import count_unknowns
from regression_api.core.solvers.lasso import LassoMethod
from regression_api.core.solvers.path import Method
from regression_api.core.solvers.pcr import PcrMethod
from regression_api.core.solvers.pls import PlsMethod

CACHE_CELLS = 2**21
_WORTH_A_CORE = 80  # unknowns, from which one decomposition is long enough to be worth another core


class Workload(NamedTuple):
    cells_per_set: int  # the numbers that `Method.forecast` holds for one training set
    cells_per_stack: int  # the most that it should hold at once


def workload(method: Method, design: Design, left_out: float) -> Workload:
    """Size up the training sets that lack `left_out` of the design's rows."""
    p, outputs, unknowns = design.p, len(method.grid) * design.q, count_unknowns(design, left_out)
    match method:
        case PcrMethod():
            return Workload(2 * unknowns**2 + int(method.grid[-1]) * (p + outputs), CACHE_CELLS // 4)
        case PlsMethod():  # wide training sets share each pass over the rows
            return Workload(max(int(method.grid[-1]), 1) * (3 * p + outputs), CACHE_CELLS * (1 if design.tall else 4))
        case LassoMethod():  # the training sets share the calls at each knot
            return Workload(p * (2 * p + outputs + 10 * len(method.grid)), 4 * CACHE_CELLS)
    per_stack = CACHE_CELLS // (2 if design.most_components >= _WORTH_A_CORE else 1)
    return Workload(3 * unknowns**2 + (2 * unknowns + p) * outputs, per_stack)
