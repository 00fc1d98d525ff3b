"""The tables at the back of the books, computed for the printed rows and columns or for any others."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from statbook_kit.errors import InputError, check_choice, checked_count, refuse_given
from tables_api.core.distributions.registry import PAGES, TableName
from tables_api.core.page import Cells, percent
from tables_api.core.parameters import Parameter, spell
from tables_api.core.render import TRUSTED_DIGITS, Format, render


@dataclass(frozen=True, repr=False)
class Table(Cells):
    """Unrounded `values` with their labels and captions. It prints as text, and shows as HTML in a notebook."""

    name: str
    title: str
    setting: str  # what holds for every cell, such as "5% level"
    row_heading: str
    column_heading: str
    note: str
    digits: int

    def text(self, format: Format = "plain") -> str:
        """The table rounded to its `digits`, as "plain", "csv", "markdown", "latex" or "html"."""
        check_choice(str(format), Format, "format")
        return render(self, format)

    def __repr__(self) -> str:
        return self.text().rstrip()

    def _repr_html_(self) -> str:
        return self.text("html")


def table(name: str, *, digits: int | None = None, **parameters: Any) -> Table:
    """A table as the books print it or, with parameters, for other rows, columns and levels.

    name: the table. Its rows and columns are set by the parameters in brackets, each a number or a list:
        "normal", "large-sample" (alpha), "t", "chi2", "f-infinity", "correlation" (df, alpha), "f" (df2, df1),
        "studentized-range" (df, groups), "dunnett" (df, comparisons), "durbin-watson" (n, k),
        "qlr" (restrictions, alpha), "dickey-fuller", "wilcoxon" (n, alpha), "mann-whitney" (n1, n2).
    digits: the decimals to print, from 0 to 12. `values` is never rounded, and is NaN where a cell doesn't exist.
    parameters: as in `critical_value`. Those that make no rows or columns take one value: `alpha` (0.05), Dunnett's
        `tail` and `correlation`, QLR's `trim`, and Dickey–Fuller's `trend` and `variables`.
    """
    chosen = choose_parameters(name, **parameters)
    page, digits = PAGES[name], checked_count(digits, "digits", most=TRUSTED_DIGITS)
    single = {field: value for field, value in chosen.items() if np.ndim(value) == 0}
    setting = page.setting.format_map(
        {field: percent(value) if field == "alpha" else spell(value) for field, value in single.items()}
    )
    return Table(
        **vars(page.cells(**chosen)),
        name=name,
        title=page.title + (f" at the {setting}" if "alpha" in single else f" ({setting})" if setting else ""),
        setting=setting,
        row_heading=page.row_heading,
        column_heading=page.column_heading,
        note=page.note,
        digits=page.digits if digits is None else digits,
    )


def choose_parameters(name: str, /, **given: Any) -> dict[str, Any]:
    """The parameters that were given, checked, and the book's for the rest."""
    check_choice(str(name), TableName, "name")
    chosen = {
        parameter.name: _checked(parameter, given.pop(parameter.name, None), default, name)
        for parameter, default in PAGES[name].defaults.items()
    }
    refuse_given(f"to the {name} table", **given)
    return chosen


def _checked(parameter: Parameter, given: Any, default: Any, table_name: str) -> Any:
    field, values = parameter.name, np.atleast_1d(parameter.checked(default if given is None else given))
    if values.ndim > 1 or not values.size:
        raise InputError(f"{field} must be a number, or a flat list of one or more.", field)
    if isinstance(default, tuple):
        return values
    if len(values) > 1:
        raise InputError(f"The {table_name} table has one {field}, not {len(values)}. Ask for a table for each.", field)
    return values.item()
