"""scikit-learn's lasso solvers, with every answer checked.

Coordinate descent goes first. Where it stalls, as on collinear or wide data, least-angle regression names the nonzero
coefficients. A candidate's signs then give its exact values, and the optimality conditions confirm or refuse it.
"""

import numpy as np

from regression_api.core.design import Design
from regression_api.core.numerics import EPSILON, Floats, squares
from tables_api.core import work
from tables_api.core.errors import InputError

TOLERANCE = 1e-9  # on the duality gap, over y′y
_MOST_SWEEPS = 1000
_STEPS_AT_ONCE = 20


def solve_path(design: Design, target: int, penalties: Floats, certify_last: bool) -> Floats:
    """Features × steps: the minimisers of ‖y − Xb‖² + λ‖b‖₁ in the design's units, for falling λ."""
    path = _descend(design, target, penalties)
    unsure = np.isnan(path[0])
    if certify_last and not unsure[-1]:
        path[:, -1] = _certified(design, target, penalties[-1], path[:, -1])
        unsure[-1] = np.isnan(path[0, -1])
    if unsure.any():
        path[:, unsure] = _least_angle(design, target, penalties[unsure])
    if np.isnan(path[0]).any():
        raise InputError("The lasso did not converge at so small a penalty. Use larger penalties, or ridge.", "penalty")
    return path


def _descend(design: Design, target: int, penalties: Floats) -> Floats:
    """NaN from the first step that does not converge."""
    from sklearn import config_context
    from sklearn.linear_model import lasso_path  # over a second to import

    x, y, cross = np.asfortranarray(design.x), design.y[:, target].copy(), design.cross[:, target].copy()
    path, start = np.full((design.p, len(penalties)), np.nan), np.zeros(design.p)
    for first in range(0, np.count_nonzero(penalties), _STEPS_AT_ONCE):
        some = penalties[penalties > 0][first : first + _STEPS_AT_ONCE]
        with config_context(skip_parameter_validation=True):
            _, found, gaps = lasso_path(
                x,
                y,
                alphas=np.minimum(some, 1e300) / (2 * len(y)),
                precompute=design.gram if design.tall else False,
                Xy=cross,
                coef_init=start.copy(),
                check_input=False,
                tol=TOLERANCE,
                max_iter=_MOST_SWEEPS,
            )
        # The gap must also be small beside the objective, or at a tiny penalty any exact fit would pass.
        objective = np.maximum(y @ y - cross @ found + some / 2 * np.abs(found).sum(axis=0), 0)
        converged = np.logical_and.accumulate(gaps * len(y) <= np.minimum(TOLERANCE * (y @ y), 1e-5 * objective))
        path[:, first + np.flatnonzero(converged)] = found[:, converged]
        if not converged.all():
            break
        start = found[:, -1]
    return path


def _least_angle(design: Design, target: int, penalties: Floats) -> Floats:
    from sklearn.linear_model import lars_path

    most = design.most_components
    work.announce(most * (design.x.size * 3e-9 + 2e-4) + len(penalties) * most**3 * 1e-9, "Use larger penalties.")
    alphas = penalties / (2 * len(design.x))
    boost = 1 / max(alphas[-1], 1e-12)  # LARS has absolute tolerances on alpha
    knots, _, coefficients = lars_path(
        design.x, design.y[:, target] * boost, method="lasso", alpha_min=alphas[-1] * boost, max_iter=20 * most + 100
    )
    # Between two knots the signs are those of the midpoint.
    after = np.clip(np.searchsorted(-knots, -alphas * boost), 0, len(knots) - 1)
    guesses = coefficients[:, after] + coefficients[:, np.maximum(after - 1, 0)]
    guesses[np.abs(guesses) <= 8 * EPSILON * np.abs(coefficients).max(axis=1, keepdims=True)] = 0  # dropped at a knot
    return np.column_stack([_certified(design, target, *each) for each in zip(penalties, guesses.T, strict=True)])


def _certified(design: Design, target: int, penalty: float, guess: Floats) -> Floats:
    """The exact solution with the signs of `guess`, or NaN if it is not the minimum."""
    y, lengths = design.y[:, target], np.sqrt(design.squares[: design.p])
    signs, bound = np.sign(guess) if penalty else np.ones(design.p), penalty / 2
    for _ in range(3):  # a feature on the verge of entering or leaving may be guessed wrong
        active, solution = np.flatnonzero(signs), np.zeros(design.p)
        left, values, right = np.linalg.svd(design.x[:, active] / lengths[active], full_matrices=False)
        real = values > values[:1] * 1e-13
        pull = right[real] @ (bound * signs[active] / lengths[active]) / values[real]
        solution[active] = right[real].T @ ((left[:, real].T @ y - pull) / values[real]) / lengths[active]
        correlations = (y - design.x @ solution) @ design.x
        slack = 1e-9 * bound + 16 * EPSILON * lengths * (np.sqrt(squares(y[:, None])) + lengths @ np.abs(solution))
        leaving = solution * signs < 0 if penalty else np.zeros(design.p, dtype=bool)
        entering = (signs == 0) & (np.abs(correlations) > bound + slack)
        if not (leaving.any() or entering.any()):
            stationary = (np.abs(correlations - bound * signs) <= slack)[active].all()
            # If rounding swamps the penalty, the conditions hold for any exact fit, and prove only a unique one.
            decisive = (slack < 1e-3 * bound)[signs == 0].all() and (real.all() or slack.max() < 1e-3 * bound)
            if stationary and decisive and (len(active) <= design.most_components or slack.max() < 1e-3 * bound):
                return solution
            break
        signs[leaving], signs[entering] = 0, np.sign(correlations[entering])
    return np.full(design.p, np.nan)
