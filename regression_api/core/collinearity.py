"""How collinear the features are, which of them cause it, and which to drop (He, chapter 6)."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from regression_api.core.algebra.dependence import Dependence, find_dependence
from regression_api.core.algebra.design import Design, FullDesign
from regression_api.core.algebra.numerics import Floats, squares
from regression_api.core.dataset import Dataset, Note
from regression_api.core.pca import signs

Severity = Literal["weak", "strong", "severe"]

_STRONG, _SEVERE = 100, 1000
_LEAST_WEIGHT = 0.1  # of the largest in its near-dependency
_MOST_DEPENDENCIES = 100


@dataclass(frozen=True)
class Dependency:
    """Σ weight · standardised feature ≈ 0, with variance `eigenvalue`."""

    eigenvalue: float
    features: list[str]
    weights: Floats


@dataclass(frozen=True)
class Collinearity:
    """A VIF is infinite for a dependent feature, and NaN for a constant one."""

    vif: Floats
    mean_vif: float
    eigenvalues: Floats
    condition_number: float
    severity: Severity
    dependencies: list[Dependency]
    elimination: list[tuple[str, float]]
    notes: list[Note]


def diagnose(data: Dataset, max_vif: float = 10) -> Collinearity:
    design = FullDesign(data)
    spectrum = design.spectrum
    eigenvalues = np.pad(spectrum.values**2 / design.divisor, (0, design.p - spectrum.rank))
    vif, condition = squares(_inverse_root(design).T), np.inf
    exact = find_dependence(design, spectrum) if spectrum.rank < design.p else None
    if exact:
        vif[exact.involved] = np.inf
        design.notes.append(Note("dependent_features", "Some features are exactly dependent: their VIFs are infinite."))
    else:
        condition = eigenvalues[0] / eigenvalues[-1]
    return Collinearity(
        vif=design.spread_over_features(vif, np.nan),
        mean_vif=float(vif.mean()),
        eigenvalues=eigenvalues,
        condition_number=condition,
        severity="weak" if condition < _STRONG else "strong" if condition <= _SEVERE else "severe",
        dependencies=_dependencies(design, eigenvalues, exact),
        elimination=_eliminate(design, exact, max_vif),
        notes=design.notes,
    )


def _inverse_root(design: Design) -> Floats:
    """B with BB′ the inverse of the correlation matrix, so that a row's squared length is its feature's VIF."""
    return design.spectrum.directions / design.spectrum.values * np.sqrt(design.divisor)


def _dependencies(design: FullDesign, eigenvalues: Floats, exact: Dependence | None) -> list[Dependency]:
    """The exact ones, then each eigenvector with under 1% of the largest eigenvalue, tightest first."""
    found = []

    def add(eigenvalue: float, weights: Floats, least: float) -> None:
        weights = weights * signs(weights[None]) / np.linalg.norm(weights)
        members = np.flatnonzero(np.abs(weights) > least * np.abs(weights).max())
        found.append(Dependency(eigenvalue, [design.kept_names[column] for column in members], weights[members]))

    if exact:
        for column, combination in zip(exact.redundant[:_MOST_DEPENDENCIES], exact.weights.T, strict=False):
            weights = np.zeros(design.p)
            weights[exact.basis], weights[column] = combination, -1
            add(0.0, weights, 0)
    small = np.flatnonzero(eigenvalues[: design.spectrum.rank] * _STRONG <= eigenvalues[0])[::-1]
    for component in small[: _MOST_DEPENDENCIES - len(found)]:
        add(eigenvalues[component], design.spectrum.directions[:, component], _LEAST_WEIGHT)
    if (count := len(small) + design.p - design.spectrum.rank) > len(found):
        design.notes.append(Note("dependencies_cut", f"Only the tightest {len(found)} of {count} are listed."))
    return found


def _eliminate(full: FullDesign, exact: Dependence | None, max_vif: float) -> list[tuple[str, float]]:
    """Drop the feature with the largest VIF, the last of any that tie, until all pass."""
    design: Design = full
    names, dropped = full.kept_names, []
    while exact:
        dropped += [(names[column], np.inf) for column in exact.redundant[::-1]]
        names = [names[column] for column in exact.basis]
        rows = design.sample.rows[:, design.kept[exact.basis]]
        design = Design(replace(design.sample, rows=rows, n_features=len(names)))
        exact = find_dependence(design, design.spectrum) if design.spectrum.rank < design.p else None
    root, names = _inverse_root(design), list(names)
    while len(names) > 1 and (vif := squares(root.T)).max() > max_vif * (1 + 1e-12):
        worst = int(np.flatnonzero(vif >= vif.max() * (1 - 1e-10))[-1])
        dropped.append((names.pop(worst), float(vif[worst])))
        gone, root = root[worst] / np.sqrt(vif[worst]), np.delete(root, worst, axis=0)
        root -= np.outer(root @ gone, gone)  # the inverse without that feature
    return dropped
