"""How a distribution declares its printed table."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from statbook_kit.arrays import Floats
from tables_api.core.parameters import Parameter

USUAL_LEVELS = (0.10, 0.05, 0.01)
TWO_SIDED_LEVELS = (0.10, 0.05, 0.02, 0.01)
ONE_TO_THIRTY = tuple(range(1, 31))


@dataclass(frozen=True, repr=False)
class Cells:
    row_labels: list[str]
    column_labels: list[str]
    values: Floats  # NaN where a cell doesn't exist


@dataclass(frozen=True, repr=False)
class CaptionedCells(Cells):
    """All that is needed to print a table."""

    title: str
    setting: str  # what holds for every cell, such as "5% level"
    row_heading: str
    column_heading: str
    note: str
    digits: int


@dataclass(frozen=True, kw_only=True)
class Page:
    """How one table is computed and captioned.

    `defaults` holds the book's own values: a tuple for a parameter that makes rows or columns, and one value for the
    others. `cells` gets them by name, as arrays and as single values. `setting` names the single ones, in braces.
    A parameter whose default is None may be left out. If it is given, it is added to the setting.
    """

    name: str
    label: str
    aliases: tuple[str, ...] = ()  # beside those of the distribution of the same name
    title: str
    setting: str = ""
    row_heading: str
    column_heading: str = "Significance level"
    note: str
    cells: Callable[..., Cells]
    defaults: dict[Parameter, tuple[float, ...] | float | str | None]
    digits: int = 2
    count_cells: Callable[..., int] = lambda **chosen: math.prod(map(np.size, chosen.values()))


def labels(values: Iterable[float]) -> list[str]:
    return ["∞" if value == math.inf else f"{value:.15g}" for value in values]


def percent(level: float, digits: int = 12) -> str:
    return f"{100 * level:.{digits}g}%"


def confidence(level: float) -> str:
    """Write 1 − level as a percentage, unless that would round to 100%."""
    return percent(1 - level) if level >= 1e-9 else f"1 - {level:.12g}"


def percents(levels: Iterable[float]) -> list[str]:
    return list(map(percent, levels))


def two_sided(levels: Iterable[float]) -> list[str]:
    return [f"{percent(level)} (2-sided)" for level in levels]


def both_sides(levels: Iterable[float]) -> list[str]:
    return [f"{percent(level)} (2-sided) {percent(level / 2)} (1-sided)" for level in levels]


def down(values: Floats) -> Floats:
    """Return the same values as a column, to broadcast against a row."""
    return values[:, np.newaxis]
