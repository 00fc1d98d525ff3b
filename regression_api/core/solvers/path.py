"""What a method makes of a training set and a grid: a whole path of models."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import Floats, Mask, squares
from regression_api.core.algebra.spectrum import Spectrum
from regression_api.core.algebra.stack import Stack

_CELLS_AT_ONCE = 2**17


@dataclass(frozen=True)
class Path:
    """Coefficients in factored form: at step g, B = directions @ weights[:, g]. A leading axis is the training set."""

    directions: Floats | None  # features × components; None for the features themselves
    weights: Floats  # components × steps × responses

    @classmethod
    def filtered(cls, directions: Floats, filter_: Floats | Mask, loadings: Floats) -> "Path":
        """`filter_` (components × steps) says how much of each component's `loadings` each step takes."""
        return cls(directions, filter_[..., None] * loadings[..., None, :])

    @property
    def rank(self) -> int:
        return self.weights.shape[-3]

    def coefficients(self) -> Floats:
        """Features × steps × responses."""
        *stack, components, steps, responses = self.weights.shape
        if self.directions is None:
            return self.weights
        flat = self.directions @ self.weights.reshape(*stack, components, steps * responses)
        return flat.reshape(*flat.shape[:-1], steps, responses)

    def squared_errors(self, rows: Floats) -> Floats:
        """Steps × responses: the sums of squared errors in predicting `rows`, which are [x, y]."""
        path = Path(None, self.coefficients()) if rows.shape[-2] > self.rank else self
        *stack, components, steps, responses = path.weights.shape
        weights = path.weights.reshape(*stack, components, steps * responses)
        total = np.zeros((*stack, steps * responses))
        block = max(_CELLS_AT_ONCE // total.size, 64)
        for start in range(0, rows.shape[-2], block):
            x, y = rows[..., start : start + block, :-responses], rows[..., start : start + block, -responses:]
            errors = (x if path.directions is None else x @ path.directions) @ weights
            errors -= y if responses == 1 else np.tile(y, steps)
            total += squares(errors)
        return total.reshape(*stack, steps, responses)


@dataclass(frozen=True)
class Method(ABC):
    """A method with its grid of settings, simplest model first."""

    grid: NDArray[Any]

    @abstractmethod
    def path(self, design: Design) -> Path:
        """For one training set, by whatever route keeps the digits."""

    def at(self, step: int) -> Self:
        return replace(self, grid=self.grid[step : step + 1])

    def steps_within(self, rank: int) -> int:
        """How many of the grid's steps a training set of that rank can take."""
        return len(self.grid)


class CountsComponents(Method):
    """The grid holds numbers of components, fewest first."""

    def steps_within(self, rank: int) -> int:
        return int(np.count_nonzero(self.grid <= rank))


@runtime_checkable
class Stackable(Protocol):
    """A method that needs only cross-products, and so can fit many training sets at once."""

    def stack_cells(self, design: Design, held_rows: float) -> int | None:
        """The cells that one training set takes in `stack_path`. None if that route is no use here."""

    def stack_path(self, stack: Stack) -> tuple[Path, Mask]:
        """The paths, and for which training sets they are sound."""


class SpectralMethod(Method):
    """Ridge and PCR: B = V·diag(f(s))·U′Y, with one decomposition for the whole grid."""

    @abstractmethod
    def filter(self, values: Floats, design: Design) -> Floats:
        """From singular values (… × 1) to f (… × steps)."""

    def path(self, design: Design) -> Path:
        return self._filtered(design.spectrum, design)

    def stack_cells(self, design: Design, held_rows: float) -> int | None:
        if not (design.tall and design.n - held_rows > design.p and design.fast_spectrum):
            return None
        p, outputs = design.p, len(self.grid) * design.q
        return p * (p + outputs)

    def stack_path(self, stack: Stack) -> tuple[Path, Mask]:
        spectrum, sound = stack.spectrum()
        return self._filtered(spectrum, stack.design), sound

    def _filtered(self, spectrum: Spectrum, design: Design) -> Path:
        return Path.filtered(spectrum.directions, self.filter(spectrum.values[..., None], design), spectrum.projections)
