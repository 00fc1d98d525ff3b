"""The tables at the back of Stock & Watson, computed for the book's rows and columns or for any others."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core_kit.errors import InputError, refuse_given
from tables_api.core.distributions import Tail, check_alpha, checked_df, critical_value, p_value
from tables_api.core.log_f import Floats

TableName = Literal["normal", "t", "chi2", "f-infinity", "f", "large-sample"]
Axis = Sequence[float]

_SMALL_DF = tuple(range(1, 31))
_ALL_DF = (*_SMALL_DF, 60, 90, 120, math.inf)
_LEVELS = (0.10, 0.05, 0.01)


@dataclass(frozen=True)
class Cells:
    row_labels: list[str]
    column_labels: list[str]
    values: Floats


@dataclass(frozen=True)
class Table(Cells):
    name: str
    title: str
    row_heading: str
    column_heading: str
    note: str
    digits: int


@dataclass(frozen=True)
class Page:
    """How one table is computed and captioned. `axes` holds the book's own rows and columns."""

    title: str
    row_heading: str
    column_heading: str
    note: str
    cells: Callable[..., Cells]
    axes: dict[str, Axis]
    digits: int = 2


def _normal() -> Cells:
    rows = [(-1, tenths) for tenths in range(29, -1, -1)] + [(1, tenths) for tenths in range(30)]
    z = np.array([[sign * (10 * tenths + digit) / 100 for digit in range(10)] for sign, tenths in rows])
    labels = [f"{'-' if sign < 0 else ''}{tenths / 10:.1f}" for sign, tenths in rows]
    return Cells(labels, list("0123456789"), p_value("normal", z, "lower").p)


def _t(df: Floats, alpha: Floats) -> Cells:
    headers = [f"{_percent(level)} (2-sided) {_percent(level / 2)} (1-sided)" for level in alpha]
    return Cells(_df_labels(df), headers, critical_value("t", alpha, df=df[:, None]).value)


def _chi2(df: Floats, alpha: Floats) -> Cells:
    return Cells(_df_labels(df), list(map(_percent, alpha)), critical_value("chi2", alpha, df=df[:, None]).value)


def _f_infinity(df: Floats, alpha: Floats) -> Cells:
    values = critical_value("f", alpha, df1=df[:, None], df2=math.inf).value
    return Cells(_df_labels(df), list(map(_percent, alpha)), values)


def _f(df1: Floats, df2: Floats, alpha: Floats) -> Cells:
    if len(alpha) > 1:
        raise InputError(f"The F table has one alpha, not {len(alpha)}. Ask for one table a level.", "alpha")
    return Cells(_df_labels(df2), _df_labels(df1), critical_value("f", alpha, df1=df1, df2=df2[:, None]).value)


def _large_sample(alpha: Floats) -> Cells:
    tails: list[Tail] = ["two-sided", "upper", "lower"]
    values = np.array([critical_value("normal", alpha, tail).value for tail in tails])
    return Cells(list(tails), list(map(_percent, alpha)), values)


PAGES: dict[TableName, Page] = {
    "normal": Page(
        "The cumulative standard normal distribution, Φ(z)",
        "z",
        "Second decimal of z",
        "Each cell is Pr(Z ≤ z). The row gives z to one decimal and the column adds the second: "
        "row -1.5, column 3 is z = -1.53.",
        _normal,
        axes={},
        digits=4,
    ),
    "t": Page(
        "Critical values of Student's t distribution",
        "df",
        "Significance level",
        "A two-sided test rejects when |t| exceeds the cell. A one-sided test rejects when t exceeds it, "
        "or for the lower tail when t is below its negative.",
        _t,
        axes={"df": _ALL_DF, "alpha": (0.20, 0.10, 0.05, 0.02, 0.01)},
    ),
    "chi2": Page(
        "Critical values of the χ² distribution",
        "df",
        "Significance level",
        "Reject when the statistic exceeds the cell. The column is the probability above that value.",
        _chi2,
        axes={"df": _SMALL_DF, "alpha": _LEVELS},
    ),
    "f-infinity": Page(
        "Critical values of the F(m, ∞) distribution",
        "m",
        "Significance level",
        "For a large-sample test of m restrictions, reject when F exceeds the cell, which is χ²(m)/m.",
        _f_infinity,
        axes={"df": _SMALL_DF, "alpha": _LEVELS},
    ),
    "f": Page(
        "Critical values of the F(df1, df2) distribution",
        "df2",
        "Numerator degrees of freedom, df1",
        "Reject when F exceeds the cell. The row is the denominator's degrees of freedom.",
        _f,
        axes={"df1": tuple(range(1, 11)), "df2": _ALL_DF, "alpha": (0.05,)},
    ),
    "large-sample": Page(
        "Large-sample critical values of the t statistic",
        "Test",
        "Significance level",
        "Two-sided: reject when |t| exceeds the cell. Upper: when t exceeds it. Lower: when t is below it.",
        _large_sample,
        axes={"alpha": _LEVELS},
    ),
}


def table(name: TableName, *, digits: int | None = None, **axes: Axis | None) -> Table:
    """The book's table, or the same table over other `df`, `df1`, `df2` or `alpha`."""
    page, chosen = PAGES[name], choose_axes(name, **axes)
    for field, values in chosen.items():
        if field == "alpha":
            check_alpha(values)
        else:
            chosen[field] = checked_df(values, field, may_be_infinite=name != "chi2")
    return Table(
        **vars(page.cells(**chosen)),
        name=name,
        title=page.title + (f" at the {_percent(chosen['alpha'][0])} level" if name == "f" else ""),
        row_heading=page.row_heading,
        column_heading=page.column_heading,
        note=page.note,
        digits=page.digits if digits is None else digits,
    )


def choose_axes(name: TableName, **axes: Axis | None) -> dict[str, Floats]:
    """The axes that were given, and the book's for the rest."""
    chosen = {
        field: np.array(book if (given := axes.pop(field, None)) is None else given, dtype=float)
        for field, book in PAGES[name].axes.items()
    }
    refuse_given(f"to the {name} table", **axes)
    return chosen


def _df_labels(df: Iterable[float]) -> list[str]:
    return ["∞" if value == math.inf else f"{value:.15g}" for value in df]


def _percent(level: float) -> str:
    return f"{100 * level:.12g}%"
