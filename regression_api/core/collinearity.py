"""How collinear the features are, which of them cause it, and which to drop (He, chapter 6)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from regression_api.core.algebra.dependence import Dependence, find_dependence
from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import squares
from regression_api.core.dataset import Dataset
from regression_api.core.fitting.setup import Setup
from regression_api.core.options import Option
from regression_api.core.pca import signs
from statbook_kit.arrays import Floats
from statbook_kit.notes import Note

Severity = Literal["weak", "strong", "severe"]

MAX_VIF = Option("Features are eliminated until no variance inflation factor is above this.", least=1)
DEFAULT_MAX_VIF = 10

_STRONG, _SEVERE = 100, 1000
_LEAST_WEIGHT = 0.1  # of the largest in its near-dependency
_MOST_DEPENDENCIES = 100


@dataclass(frozen=True)
class Dependency:
    """A weighted sum of standardised features that is nearly 0. Its variance is `eigenvalue`."""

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


@np.errstate(all="ignore")
def diagnose(data: Dataset, max_vif: float = DEFAULT_MAX_VIF) -> Collinearity:
    """Measure the collinearity, and list the features to drop so that no VIF is above `max_vif`."""
    max_vif = MAX_VIF.checked_number(max_vif, ("max_vif",))
    setup = Setup(data)
    design, notes = setup.design, setup.notes
    spectrum = design.spectrum
    eigenvalues = np.pad(spectrum.values**2 / design.divisor, (0, design.p - spectrum.rank))
    vif, condition = squares(_inverse_root(design).T), np.inf
    exact = find_dependence(design, spectrum) if spectrum.rank < design.p else None
    if exact:
        vif[exact.involved] = np.inf
        notes = [*notes, Note("dependent_features", "Some features are exactly dependent: their VIFs are infinite.")]
    else:
        condition = eigenvalues[0] / eigenvalues[-1]
    dependencies, cut = _dependencies(setup, eigenvalues, exact)
    return Collinearity(
        vif=design.pad_constants(vif, np.nan),
        mean_vif=float(vif.mean()),
        eigenvalues=eigenvalues,
        condition_number=condition,
        severity="weak" if condition < _STRONG else "strong" if condition <= _SEVERE else "severe",
        dependencies=dependencies,
        elimination=_eliminate(setup, exact, max_vif),
        notes=notes + cut,
    )


def _inverse_root(design: Design) -> Floats:
    """Return B with BB′ the inverse of the correlation matrix, so that a row's squared length is its feature's VIF."""
    return design.spectrum.directions / design.spectrum.values * np.sqrt(design.divisor)


def _dependencies(setup: Setup, eigenvalues: Floats, exact: Dependence | None) -> tuple[list[Dependency], list[Note]]:
    """List the exact dependencies, and then each eigenvector with under 1% of the largest eigenvalue."""
    design, found = setup.design, []

    def add(eigenvalue: float, weights: Floats, least: float) -> None:
        weights = weights * signs(weights[None]) / np.linalg.norm(weights)
        members = np.flatnonzero(np.abs(weights) > least * np.abs(weights).max())
        found.append(Dependency(eigenvalue, [setup.kept_names[column] for column in members], weights[members]))

    if exact:
        for column, combination in zip(exact.redundant[:_MOST_DEPENDENCIES], exact.weights.T, strict=False):
            weights = np.zeros(design.p)
            weights[exact.basis], weights[column] = combination, -1
            add(0.0, weights, 0)
    small = np.flatnonzero(eigenvalues[: design.spectrum.rank] * _STRONG <= eigenvalues[0])[::-1]
    for component in small[: _MOST_DEPENDENCIES - len(found)]:
        add(eigenvalues[component], design.spectrum.directions[:, component], _LEAST_WEIGHT)
    if (count := len(small) + design.p - design.spectrum.rank) > len(found):
        return found, [Note("dependencies_cut", f"Only the tightest {len(found)} of {count} dependencies are listed.")]
    return found, []


def _eliminate(setup: Setup, exact: Dependence | None, max_vif: float) -> list[tuple[str, float]]:
    """Drop the feature with the largest VIF, the last of any that tie, until all pass."""
    design, names, dropped = setup.design, setup.kept_names, []
    while exact:
        dropped += [(names[column], np.inf) for column in exact.redundant[::-1]]
        names = [names[column] for column in exact.basis]
        design = design.of_columns(exact.basis, np.arange(0))
        exact = find_dependence(design, design.spectrum) if design.spectrum.rank < design.p else None
    root, names = _inverse_root(design), list(names)
    while len(names) > 1 and (vif := squares(root.T)).max() > max_vif * (1 + 1e-12):
        worst = int(np.flatnonzero(vif >= vif.max() * (1 - 1e-10))[-1])
        dropped.append((names.pop(worst), float(vif[worst])))
        gone, root = root[worst] / np.sqrt(vif[worst]), np.delete(root, worst, axis=0)
        root -= np.outer(root @ gone, gone)  # the inverse without that feature
    return dropped
