"""Library solvers for the lasso, with every answer checked.

scikit-learn's coordinate descent goes first. Where it stalls, as on collinear or wide data, least-angle regression
takes over, and where ties defeat that, scipy's NNLS. An answer passes by its duality gap. Failing that, its signs give
exact values, which the optimality conditions confirm or refuse.
"""

import numpy as np

from core_kit.errors import InputError
from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import EPSILON, Floats, Mask, squares

_TOLERANCE = 1e-9  # on the duality gap, over y′y
_MOST_SWEEPS = 500
_STEPS_AT_ONCE = 20


def solve_path(design: Design, target: int, penalties: Floats, certify_last: bool) -> Floats:
    """Features × steps: the minimisers of ‖y − Xb‖² + λ‖b‖₁ in the design's units, for falling λ."""
    penalties = np.minimum(penalties, 1e150)  # far past where every coefficient is 0
    path, unsolved = np.zeros((design.p, len(penalties))), np.arange(len(penalties))
    for solver in (_by_descent, _by_least_angle, _by_least_distance):
        path[:, unsolved] = solver(design, target, penalties[unsolved])
        solved = _converged(design, target, penalties[unsolved], path[:, unsolved])
        doubtful = ~solved | (certify_last & (unsolved == len(penalties) - 1))
        for place in np.flatnonzero(doubtful & ~np.isnan(path[0, unsolved])):
            step = unsolved[place]
            path[:, step] = _certified(design, target, penalties[step], path[:, step])
            solved[place] = not np.isnan(path[0, step])
        if not len(unsolved := unsolved[~solved]):
            return path
    raise InputError("The lasso did not converge at so small a penalty. Use larger penalties, or ridge.", "penalty")


def _by_descent(design: Design, target: int, penalties: Floats) -> Floats:
    """NaN from the first step that does not converge."""
    from sklearn import config_context
    from sklearn.linear_model import lasso_path

    x, y, cross = np.asfortranarray(design.x), design.y[:, target].copy(), design.cross[:, target].copy()
    path, start = np.full((design.p, len(penalties)), np.nan), np.zeros(design.p)
    for first in range(0, np.count_nonzero(penalties), _STEPS_AT_ONCE):
        some = penalties[penalties > 0][first : first + _STEPS_AT_ONCE]
        with config_context(skip_parameter_validation=True):
            _, found, _ = lasso_path(
                x,
                y,
                alphas=some / (2 * len(y)),
                precompute=design.gram if design.tall else False,
                Xy=cross,
                coef_init=start.copy(),
                check_input=False,
                tol=_TOLERANCE,
                max_iter=_MOST_SWEEPS,
            )
        converged = np.logical_and.accumulate(_converged(design, target, some, found))
        path[:, first + np.flatnonzero(converged)] = found[:, converged]
        if not converged.all():
            break
        start = found[:, -1]
    return path


def _converged(design: Design, target: int, penalties: Floats, found: Floats) -> Mask:
    """By the duality gap, which bounds the squared error of the fitted values, and so must be small beside RSS too."""
    total, cross = design.targets.squares[target], design.cross[:, target]
    correlations = cross[:, None] - (design.gram @ found if design.tall else design.x.T @ (design.x @ found))
    shared, charge = (correlations * found).sum(axis=0), penalties * np.abs(found).sum(axis=0)
    rss = np.maximum(total - cross @ found - shared, 0)
    feasible = penalties / np.maximum(2 * np.abs(correlations).max(axis=0), penalties)
    gap = (1 - feasible) ** 2 * rss + charge - 2 * feasible * shared
    return gap <= np.minimum(3 * _TOLERANCE * total, 1e-6 * (rss - 1e-9 * total))  # a smaller RSS is mostly rounding


def _by_least_angle(design: Design, target: int, penalties: Floats) -> Floats:
    from sklearn.linear_model import lars_path

    most = design.most_components
    alphas = penalties / (2 * len(design.x))
    boost = 1 / max(alphas[-1], 1e-12)  # LARS has absolute tolerances on alpha
    knots, _, coefficients = lars_path(
        design.x, design.y[:, target] * boost, method="lasso", alpha_min=alphas[-1] * boost, max_iter=10 * most + 100
    )
    coefficients[np.abs(coefficients) <= 8 * EPSILON * np.abs(coefficients).max(axis=1, keepdims=True)] = 0
    position = np.interp(-alphas * boost, -knots, np.arange(len(knots)))  # the path is straight between knots
    before, part = position.astype(int), position % 1
    return (coefficients[:, before] * (1 - part) + coefficients[:, np.ceil(position).astype(int)] * part) / boost


def _by_least_distance(design: Design, target: int, penalties: Floats) -> Floats:
    """The lasso's dual is the shortest fit with |X′(y − fit)| ≤ λ/2, which NNLS solves (Lawson and Hanson, 1974).

    Only the signs of the result mean anything.
    """
    from scipy.optimize import nnls

    x, cross = np.hstack([design.x, -design.x]), np.outer([1, -1], design.cross[:, target]).ravel()
    lengths, y_length = np.sqrt(squares(x)), np.sqrt(design.targets.squares[target])
    goal = np.append(np.zeros(len(x)), 1)
    guesses, tie_breaks = [], 1 + 1e-10 * np.cos(np.arange(2 * design.p) ** 2)
    for penalty in penalties:
        system = np.vstack([x, (cross - penalty / 2 * tie_breaks) / y_length]) / lengths
        try:
            parts = nnls(system, goal, maxiter=20 * design.p)[0]
        except RuntimeError:  # out of iterations
            parts = np.zeros(2 * design.p)
        guesses.append(parts[: design.p] - parts[design.p :])
    return np.column_stack(guesses)


def _certified(design: Design, target: int, penalty: float, guess: Floats) -> Floats:
    """The exact solution with the signs of `guess`, or NaN if it is not the minimum."""
    y, lengths = design.y[:, target], np.sqrt(design.features.squares)
    signs, bound = np.sign(guess) if penalty else np.ones(design.p), penalty / 2
    for _ in range(3):  # a feature on the verge of entering or leaving may be guessed wrong
        active, solution = np.flatnonzero(signs), np.zeros(design.p)
        left, values, right = np.linalg.svd(design.x[:, active] / lengths[active], full_matrices=False)
        real = values > values[:1] * 1e-13
        pull = right[real] @ (bound * signs[active] / lengths[active]) / values[real]
        solution[active] = right[real].T @ ((left[:, real].T @ y - pull) / values[real]) / lengths[active]
        correlations = (y - design.x @ solution) @ design.x
        slack = 1e-9 * bound + 16 * EPSILON * lengths * (np.sqrt(squares(y[:, None])) + lengths @ np.abs(solution))
        leaving = (solution * signs < 0) & (penalty > 0)
        entering = (signs == 0) & (np.abs(correlations) > bound + slack)
        if not (leaving.any() or entering.any()):
            stationary = (np.abs(correlations - bound * signs) <= slack)[active].all()
            # If rounding swamps the penalty, the conditions hold for any best fit, so they prove only a unique one.
            if stationary and (real.sum() == design.p or slack.max() < 1e-2 * bound):
                return solution
            break
        signs[leaving], signs[entering] = 0, np.sign(correlations[entering])
    return np.full(design.p, np.nan)
