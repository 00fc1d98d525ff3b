"""The tables at the back of the books, computed for the printed rows and columns or for any others."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from statbook_kit.errors import InputError, check_choice, checked_count
from tables_api.core.distributions.registry import page_named
from tables_api.core.page import CaptionedCells, Page, confidence, percent
from tables_api.core.parameters import Parameter, refuse_others, spell
from tables_api.core.tables.render import TRUSTED_DIGITS, Format, render


@dataclass(frozen=True, repr=False)
class Table(CaptionedCells):
    """A table holds unrounded `values` with their labels. It prints as text, and shows as HTML in a notebook."""

    name: str

    def text(self, format: Format = "plain") -> str:
        """Write the table, rounded to its `digits`, as "plain", "csv", "markdown", "latex" or "html"."""
        check_choice(str(format), Format, "format")
        return render(self, format)

    def __repr__(self) -> str:
        return self.text().rstrip()

    def _repr_html_(self) -> str:
        return self.text("html")


def table(name: str, *, digits: int | None = None, **parameters: Any) -> Table:
    """Compute a table as the books print it or, with parameters, for other rows, columns and levels.

    name: the table. Its rows and columns are set by the parameters in brackets, each a number or a list:
        "normal", "large-sample" (alpha), "t", "chi2", "f-infinity", "correlation" (df, alpha), "f" (df2, df1),
        "studentized-range" (df, groups), "dunnett" (df, comparisons), "durbin-watson" (n, k),
        "qlr" (restrictions, alpha), "mann-whitney" (n1, n2), "binomial" (probability), "poisson" (x, mean),
        "dickey-fuller", "wilcoxon", "kolmogorov-smirnov", "grubbs", "dixon" (n, alpha), "mandel-h" (groups, alpha),
        "cochran", "mandel-k" (groups, df), "tolerance" (n, coverage), "control-chart" (n),
        "sample-size" (effect, power), for one `test` with its parameters, as in `power`.
    digits: the decimals to print, from 0 to 12. `values` is never rounded, and is NaN where a cell doesn't exist.
    parameters: as in `critical_value`. Those that make no rows or columns take one value, such as `alpha` (0.05) for
        "f", `tail` for "dunnett" and "tolerance", `ratio` for "dixon", and `n` for "binomial".
    """
    page = page_named(name)
    return _computed(page, _chosen(page, parameters), checked_count(digits, "digits", most=TRUSTED_DIGITS))


def count_cells(name: str, **parameters: Any) -> int:
    """Count the cells that `table` would compute."""
    page = page_named(name)
    return page.count_cells(**_chosen(page, parameters))


def _computed(page: Page, chosen: dict[str, Any], digits: int | None) -> Table:
    single = {field: spell(value) for field, value in chosen.items() if np.ndim(value) == 0}
    if "alpha" in single:
        single |= {"alpha": percent(chosen["alpha"]), "confidence": confidence(chosen["alpha"])}
    optional = [each.name for each, default in page.defaults.items() if default is None and each.name in chosen]
    setting = page.setting.format_map(single) + "".join(f", {name} {single[name]}" for name in optional)
    return Table(
        **vars(page.cells(**chosen)),
        name=page.name,
        title=page.title + (f" at the {setting}" if "{alpha}" in page.setting else f" ({setting})" if setting else ""),
        setting=setting,
        row_heading=page.row_heading,
        column_heading=page.column_heading,
        note=page.note,
        digits=page.digits if digits is None else digits,
    )


def _chosen(page: Page, given: dict[str, Any]) -> dict[str, Any]:
    """Check the parameters that were given, and take the book's for the rest. This empties `given`."""
    chosen = {
        parameter.name: _checked(parameter, value, default, page.name)
        for parameter, default in page.defaults.items()
        if (value := given.pop(parameter.name, None)) is not None or default is not None
    }
    refuse_others(given, f"the {page.name} table", page.defaults)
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
