"""What the estimators show: warnings, tables and plots."""

import base64
import html
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from statbook_kit.errors import InputError, Remedy, clip, quote
from statbook_kit.notes import Note

_MOST_ROWS_SHOWN = 40


class StatbookWarning(UserWarning):
    """Something to know about a result. `code` and `remedies` are as in the service's `warnings`."""

    code: str
    remedies: list[Remedy]


def warn(notes: Iterable[Note], depth: int = 1) -> None:
    """`depth` counts our own calls between the user's line and this one."""
    for note in notes:
        warning = StatbookWarning("\n".join([note.message, *map(as_keywords, note.remedies)]))
        warning.code, warning.remedies = note.code, list(note.remedies)
        warnings.warn(warning, stacklevel=depth + 2)


def as_keywords(remedy: Remedy) -> str:
    keywords = ", ".join(f"{name}={clip(repr(value))}" for name, value in remedy.fields.items())
    return f"- {remedy.description}: {keywords}"


class Columns(dict[str, np.ndarray]):
    """A table, as a dict of arrays that prints as one. `pandas.DataFrame` and `polars.DataFrame` take it as it is."""

    def __init__(self, columns: Mapping[str, Any], caption: str = "") -> None:
        super().__init__({name: np.asarray(values) for name, values in columns.items()})
        self.caption = caption

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.caption, *self._formatted("simple")]))

    def _repr_html_(self) -> str:
        table, remark = self._formatted("html")
        return f"<p>{html.escape(self.caption)}</p>{table}<p>{remark}</p>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """IPython would otherwise print it as any other dict."""
        printer.text(repr(self))

    def _formatted(self, style: str) -> tuple[str, str]:
        from tabulate import tabulate

        cells = {name: list(map(_cell, values[:_MOST_ROWS_SHOWN])) for name, values in self.items()}
        sides = ["left" if values.dtype.kind == "U" else "right" for values in self.values()]
        unshown = max(map(len, self.values()), default=0) - _MOST_ROWS_SHOWN
        table = tabulate(cells, "keys", style, colalign=sides, disable_numparse=True)
        return table, f"… and {unshown:,} more rows" if unshown > 0 else ""


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"
    return "" if value is None else str(value)


@dataclass(frozen=True, repr=False)
class Plot:
    """A notebook shows it. `svg` is its text."""

    name: str
    svg: str

    def save(self, path: str | PathLike[str]) -> None:
        """Write it to an SVG file."""
        if Path(path).suffix.lower() != ".svg":
            raise InputError(f"A plot is saved as SVG, so the name {quote(str(path))} must end in .svg.", "path")
        Path(path).write_text(self.svg, encoding="utf-8")

    def __repr__(self) -> str:
        return f"Plot({self.name!r})"

    def _repr_svg_(self) -> str:
        return self.svg


class Plots(dict[str, Plot]):
    """Plots by name. A notebook shows them side by side."""

    def _repr_html_(self) -> str:
        # As images, so that one plot's ids and styles can't reach another, or the page.
        encoded = {name: base64.b64encode(plot.svg.encode()).decode() for name, plot in self.items()}
        image = '<img alt="{}" style="display:inline-block" src="data:image/svg+xml;base64,{}">'
        return "".join(image.format(name, data) for name, data in encoded.items())
