"""What a method makes of a training set and a grid: a whole path of models."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.stack import Stack
from statbook_kit.arrays import Floats, Mask

_CELLS_AT_ONCE = 2**17


@dataclass(frozen=True)
class Path:
    """Coefficients in factored form: at step g, B = directions @ weights[:, g]. A leading axis is the training set."""

    directions: Floats | None  # features × components; None for the features themselves
    weights: Floats  # components × steps × responses

    @classmethod
    def filtered(cls, directions: Floats | None, filter_: Floats | Mask, loadings: Floats) -> "Path":
        """Make the path whose steps take the shares in `filter_` (components × steps) of each one's `loadings`."""
        return cls(directions, filter_[..., None] * loadings[..., None, :])

    @property
    def rank(self) -> int:
        return self.weights.shape[-3]

    def coefficients(self) -> Floats:
        """Return the coefficients as features × steps × responses."""
        if self.directions is None:
            return self.weights
        return self._unflattened(self.directions @ self._flat_weights())

    def errors(self, x: Floats, y: Floats) -> Iterator[Floats]:
        """Yield `y` minus its predictions from `x`, as rows × steps × responses, a block of rows at a time."""
        path = Path(None, self.coefficients()) if x.shape[-2] > np.prod(self.weights.shape[-2:]) else self
        weights = path._flat_weights()
        block = max(_CELLS_AT_ONCE // (y[..., 0, 0].size * weights.shape[-1]), 64)
        for start in range(0, x.shape[-2], block):
            some = x[..., start : start + block, :]
            errors = self._unflattened((some if path.directions is None else some @ path.directions) @ weights)
            yield np.subtract(y[..., start : start + block, None, :], errors, out=errors)

    def _flat_weights(self) -> Floats:
        *leading, steps, responses = self.weights.shape
        return self.weights.reshape(*leading, steps * responses)

    def _unflattened(self, flat: Floats) -> Floats:
        return flat.reshape(*flat.shape[:-1], *self.weights.shape[-2:])


@dataclass(frozen=True)
class Forecast:
    """How a stack of training sets predicts its held-out rows."""

    path: Path
    predictors: Floats  # what the path multiplies: the rows' features or, for wide data, their products with other rows
    reliable: Mask  # false for a training set that lost digits, and must go by `Method.path`


@dataclass(frozen=True)
class Method(ABC):
    """A method with its grid of settings, simplest model first."""

    grid: NDArray[Any]

    @abstractmethod
    def path(self, design: Design) -> Path:
        """Fit the whole grid to one training set, however ill-conditioned it is."""

    def can_forecast(self, design: Design) -> bool:
        """Say whether the fast route can serve this design's training sets."""
        return True

    @abstractmethod
    def forecast(self, stack: Stack, held_x: Floats, held_y: Floats) -> Forecast:
        """Fit the whole grid to many training sets at once, by the fast route. All of the stack must be `reliable`."""

    def needs_gram(self, design: Design, sets: int) -> bool:
        """Say whether `forecast` will use the design's X′X, for a stack of that many training sets."""
        return design.tall

    def leave_one_out_filter(self, design: Design) -> Floats | None:
        """If leave-one-out has a closed form, return the share that the fit takes away, as components × steps."""
        return None

    def at(self, step: int) -> Self:
        return replace(self, grid=self.grid[step : step + 1])

    def steps_within(self, rank: int) -> int:
        """Count the steps of the grid that a training set of that rank can take."""
        return len(self.grid)


class CountsComponents(Method):
    """A method whose grid holds numbers of components, fewest first."""

    def steps_within(self, rank: int) -> int:
        return int(np.count_nonzero(self.grid <= rank))

    def summed(self, directions: Floats, loadings: Floats) -> Path:
        """Make the path on which each step takes its number of the leading components."""
        return Path.filtered(directions, np.arange(loadings.shape[-2])[:, None] < self.grid, loadings)
