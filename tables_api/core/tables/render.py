"""A table as text: plain, CSV, Markdown, LaTeX or HTML, each with its title and a line on how to read it."""

import csv
import html
import io
import math
import textwrap
from collections.abc import Callable
from typing import Literal

from tabulate import tabulate

from tables_api.core.page import CaptionedCells
from tables_api.core.tables import latex

Format = Literal["plain", "csv", "markdown", "latex", "html"]
Rows = list[list[str]]

TRUSTED_DIGITS = 12
# A spreadsheet would garble the first, and read the second as the 0 in the next row.
_SPREADSHEET_LABELS = {"∞": "inf", "-0.0": "z = -0.0"}


def render(table: CaptionedCells, text_format: Format) -> str:
    rows = [
        [label, *(_rounded(value, table.digits) for value in values)]
        for label, values in zip(table.row_labels, table.values.tolist(), strict=True)
    ]
    return _WRITERS[text_format](table, [table.row_heading, *table.column_labels], rows)


def _rounded(value: float, digits: int) -> str:
    """Write a cell with no more significant digits than it can hold, or as a dash if it does not exist."""
    if math.isnan(value):
        return "-"
    if abs(value) >= 10.0**TRUSTED_DIGITS:
        return f"{value:.{min(digits, TRUSTED_DIGITS - 1)}e}"
    whole_digits = len(str(int(abs(value))))
    return f"{value:z.{min(digits, TRUSTED_DIGITS - whole_digits)}f}"


def _aligned(header: list[str], rows: Rows, style: str) -> str:
    return tabulate(rows, header, tablefmt=style, disable_numparse=True, stralign="right")


def _lines(label: str) -> list[str]:
    """A column's label breaks after a bracket, as between a two-sided level and its one-sided level."""
    return label.replace(") ", ")\n").split("\n")


def _plain(table: CaptionedCells, header: list[str], rows: Rows) -> str:
    body = _aligned(["\n".join(_lines(label)) for label in header], rows, "simple")
    width = max(map(len, body.splitlines()))
    heading = table.column_heading.center(width).rstrip()
    return (
        f"{table.title}\n\n{heading}\n{body}\n\n{textwrap.fill(table.note, max(width, 60), break_on_hyphens=False)}\n"
    )


def _csv(table: CaptionedCells, header: list[str], rows: Rows) -> str:
    """Write only the header and the cells, in ASCII, for any program to read. The corner stands in for the title."""
    corner = f"{header[0]} ({table.setting.replace(',', ';')})" if table.setting else header[0]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [_SPREADSHEET_LABELS.get(cell, cell) for cell in row] for row in [[corner, *header[1:]], *rows]
    )
    return text.getvalue()


def _markdown(table: CaptionedCells, header: list[str], rows: Rows) -> str:
    body = _aligned(header, rows, "pipe")
    return f"### {table.title}\n\nColumns: {_lowered(table.column_heading)}.\n\n{body}\n\n{table.note}\n"


def _lowered(heading: str) -> str:
    return heading[0].lower() + heading[1:]


def _latex(table: CaptionedCells, header: list[str], rows: Rows) -> str:
    return latex.float_tables(table.title, table.column_heading, list(map(_lines, header)), rows, table.note)


def _html(table: CaptionedCells, header: list[str], rows: Rows) -> str:
    columns = len(header) - 1
    heads = "".join(f'<th scope="col">{"<br/>".join(map(html.escape, _lines(label)))}</th>' for label in header)
    lines = [
        "<table>",
        f"<caption>{html.escape(table.title)}</caption>",
        f'<thead>\n<tr><td></td><th scope="colgroup" colspan="{columns}">{table.column_heading}</th></tr>',
        f"<tr>{heads}</tr>\n</thead>\n<tbody>",
        *(
            f'<tr><th scope="row">{html.escape(label)}</th>{"".join(f"<td>{cell}</td>" for cell in cells)}</tr>'
            for label, *cells in rows
        ),
        f'</tbody>\n<tfoot><tr><td colspan="{columns + 1}">{html.escape(table.note)}</td></tr></tfoot>',
        "</table>",
    ]
    return "\n".join(lines) + "\n"


_WRITERS: dict[Format, Callable[[CaptionedCells, list[str], Rows], str]] = {
    "plain": _plain,
    "csv": _csv,
    "markdown": _markdown,
    "latex": _latex,
    "html": _html,
}
