"""Steps that turn the columns as they were measured into the features that are fitted.

Each uses only its own row, so folds need no refit, and a stored model can repeat it on new rows.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Annotated, ClassVar, Literal, Self

import numpy as np

from regression_api.core.algebra.numerics import EPSILON, norms
from regression_api.core.options import Option
from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError, Remedy, require

Kind = Literal["snv", "savgol", "log", "polynomial"]

COLUMNS = Option(
    "The features to transform, by name or as `first:last`. By default these are the numeric ones, but `snv` and "
    "`savgol` take only the spectrum if there is one."
)
WINDOW = Option("The odd number of columns that `savgol` fits each polynomial to. It has no default.", least=3)
ORDER = Option("The degree of the polynomials that `savgol` fits. It has no default.", least=0, most=20)
DERIVATIVE = Option("The derivative that `savgol` takes. The default, 0, only smooths.", least=0, most=20)
DEGREE = Option("The highest power that `polynomial` adds. It is 2 by default.", least=1, most=20)
INTERACTIONS = Option("Whether `polynomial` adds each pair's product, as it does by default.")


@dataclass(frozen=True)
class Transform(ABC):
    """A step that makes features from some columns."""

    columns: Annotated[Sequence[str] | None, COLUMNS] = field(default=None, kw_only=True)

    kind: ClassVar[Kind]
    runs_along_the_row: ClassVar[bool] = False  # if so, it makes sense only for columns that are in one unit
    failure: ClassVar[str] = "its result in {column} is beyond a double"  # why a row can't be transformed

    @abstractmethod
    def apply(self, x: Floats) -> Floats:
        """Return what takes these columns' places, and then any new ones. A row with no result is not finite."""

    def names(self, columns: list[str]) -> list[str]:
        return columns

    def width(self, count: int) -> int:
        """Return how many columns the step makes of `count`."""
        return count

    def check(self, count: int) -> None:  # noqa: B027
        """Refuse options that don't suit each other, or don't suit `count` columns."""

    def settled(self, x: Floats, columns: list[str]) -> Self:
        """Return the step as a model stores it, with nothing left that depends on the data."""
        return replace(self, columns=columns)


@dataclass(frozen=True)
class Snv(Transform):
    """The standard normal variate: each row less its mean, over its standard deviation (divisor p − 1)."""

    kind = "snv"
    runs_along_the_row = True
    failure = "its columns from {column} on are all the same"

    def check(self, count: int) -> None:
        if count < 2:
            raise InputError("The transform snv needs at least 2 columns.", "columns", code="transform_failed")

    def apply(self, x: Floats) -> Floats:
        mean = x.mean(axis=1, keepdims=True)
        centred = x - mean
        deviation = norms(centred.T)[:, None] / np.sqrt(x.shape[1] - 1)
        centred /= np.where(deviation > 8 * EPSILON * np.abs(mean), deviation, np.nan)
        return centred


@dataclass(frozen=True)
class SavitzkyGolay(Transform):
    """Along each row, the value or `derivative` of a polynomial of that `order`, fitted to a moving `window`.

    The columns count as one unit apart. Near either end, the first or last whole window's polynomial serves.
    """

    window: Annotated[int, WINDOW]
    order: Annotated[int, ORDER]
    derivative: Annotated[int, DERIVATIVE] = 0

    kind = "savgol"
    runs_along_the_row = True

    def check(self, count: int) -> None:
        if self.window % 2 == 0 or self.window > count:
            longest = count - 1 + count % 2
            windows = sorted({min(self.window + change, longest) for change in (-1, 1)})
            usable = [window for window in windows if window > max(self.order, 2)]
            remedies = [Remedy(f"Use a window of {window}", {"window": window}) for window in usable]
            if self.window > count:
                detail = f"The window is {self.window}, but there are only {count} columns. Use a shorter one."
                raise InputError(detail, "window", code="transform_failed", remedies=remedies)
            detail = f"The window is {self.window}, but it must be odd, so that it has a middle."
            raise InputError(detail, "window", remedies=remedies)
        require(self.order < self.window, self.order, "order", f"it must be less than the window of {self.window}")
        require(
            self.derivative <= self.order, self.derivative, "derivative", f"it can be at most the order, {self.order}"
        )

    def apply(self, x: Floats) -> Floats:
        from scipy.ndimage import correlate1d

        # scipy.signal fits in raw powers, which loses every digit for a long window of high order.
        window, half, order = self.window, self.window // 2, self.order
        places, legendre = np.linspace(-1, 1, window), np.polynomial.legendre
        to_coefficients = np.linalg.pinv(legendre.legvander(places, order))
        to_values = legendre.legval(places, legendre.legder(np.eye(order + 1), self.derivative, 1 / half))
        result = correlate1d(x, to_values[:, half] @ to_coefficients, axis=1)
        result[:, :half] = x[:, :window] @ to_coefficients.T @ to_values[:, :half]
        result[:, -half:] = x[:, -window:] @ to_coefficients.T @ to_values[:, -half:]
        return result


@dataclass(frozen=True)
class Log(Transform):
    """The natural logarithm, `log(a)`, in place of each column `a`."""

    kind = "log"
    failure = "{column} is not above 0"

    def names(self, columns: list[str]) -> list[str]:
        return [f"log({name})" for name in columns]

    def apply(self, x: Floats) -> Floats:
        return np.log(x)


@dataclass(frozen=True)
class Polynomial(Transform):
    """The columns, their powers `a^2` … up to `degree` and, with `interactions`, each pair's product `a*b`.

    The columns in `without_powers` have only products. By default they are those with two values.
    """

    degree: Annotated[int, DEGREE] = 2
    interactions: Annotated[bool, INTERACTIONS] = True
    without_powers: Sequence[str] | None = field(default=None, kw_only=True)

    kind = "polynomial"

    def settled(self, x: Floats, columns: list[str]) -> Self:
        two_valued = ((x == x.min(axis=0)) | (x == x.max(axis=0))).all(axis=0)
        found = [name for name, has_two in zip(columns, two_valued, strict=True) if has_two]
        plain = found if self.without_powers is None else list(self.without_powers)
        return replace(self, columns=columns, without_powers=plain)

    def width(self, count: int) -> int:
        return count + len(self._raised) * len(self._powers) + self.interactions * count * (count - 1) // 2

    def names(self, columns: list[str]) -> list[str]:
        powers = [f"{columns[column]}^{power}" for power in self._powers for column in self._raised]
        products = [f"{first}*{second}" for first, second in combinations(columns, 2)] if self.interactions else []
        return columns + powers + products

    def apply(self, x: Floats) -> Floats:
        parts, raised, power = [x], x[:, self._raised], x[:, self._raised]
        for _ in self._powers:
            parts.append(power := power * raised)
        if self.interactions:
            parts += [x[:, first, None] * x[:, first + 1 :] for first in range(x.shape[1] - 1)]
        return np.hstack(parts)

    @property
    def _powers(self) -> range:
        return range(2, self.degree + 1)

    @property
    def _raised(self) -> list[int]:
        plain = set(self.without_powers or ())
        return [place for place, name in enumerate(self.columns or ()) if name not in plain]


KINDS: dict[Kind, type[Transform]] = {step.kind: step for step in (Snv, SavitzkyGolay, Log, Polynomial)}
