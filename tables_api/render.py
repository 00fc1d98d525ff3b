"""A table as text: plain, CSV, Markdown, LaTeX or HTML, each with its title and a line on how to read it."""

import csv
import html
import io
import textwrap
from collections.abc import Callable
from typing import Literal

from tabulate import tabulate

from tables_api.core.tables import Table

Format = Literal["plain", "csv", "markdown", "latex", "html"]
Rows = list[list[str]]

_TRUSTED_DIGITS = 12
_LATEX = str.maketrans(
    {"%": r"\%", "∞": r"$\infty$", "χ": r"$\chi$", "²": "$^2$", "Φ": r"$\Phi$", "≤": r"$\le$", "|": "$|$"}
)


def render(table: Table, text_format: Format) -> str:
    rows = [
        [label, *(_rounded(value, table.digits) for value in values)]
        for label, values in zip(table.row_labels, table.values.tolist(), strict=True)
    ]
    return _WRITERS[text_format](table, [table.row_heading, *table.column_labels], rows)


def _rounded(value: float, digits: int) -> str:
    """Never more significant digits than are known to be right."""
    if abs(value) >= 10.0**_TRUSTED_DIGITS:
        return f"{value:.{min(digits, _TRUSTED_DIGITS - 1)}e}"
    whole_digits = len(str(int(abs(value))))
    return f"{value:z.{min(digits, _TRUSTED_DIGITS - whole_digits)}f}"


def _aligned(header: list[str], rows: Rows, style: str) -> str:
    return tabulate(rows, header, tablefmt=style, disable_numparse=True, stralign="right")


def _two_lines(label: str) -> list[str]:
    """A t column's two-sided level, then its one-sided level."""
    return label.replace(") ", ")\n").split("\n")


def _plain(table: Table, header: list[str], rows: Rows) -> str:
    body = _aligned(["\n".join(_two_lines(label)) for label in header], rows, "simple")
    width = max(map(len, body.splitlines()))
    heading = table.column_heading.center(width).rstrip()
    return (
        f"{table.title}\n\n{heading}\n{body}\n\n{textwrap.fill(table.note, max(width, 60), break_on_hyphens=False)}\n"
    )


def _csv(table: Table, header: list[str], rows: Rows) -> str:
    """Only the cells, header first, so that any program can read it."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()


def _markdown(table: Table, header: list[str], rows: Rows) -> str:
    body = _aligned(header, rows, "pipe")
    return f"### {table.title}\n\nColumns: {_lowered(table.column_heading)}.\n\n{body}\n\n{table.note}\n"


def _lowered(heading: str) -> str:
    return heading[0].lower() + heading[1:]


def _latex(table: Table, header: list[str], rows: Rows) -> str:
    columns = len(header) - 1
    stacked = [r"\shortstack{" + r"\\".join(_two_lines(label)) + "}" if ") " in label else label for label in header]
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\footnotesize",
        rf"\caption{{{table.title}}}",
        rf"\begin{{tabular}}{{{'r' * (columns + 1)}}}",
        r"\hline",
        rf" & \multicolumn{{{columns}}}{{c}}{{{table.column_heading}}} \\",
        " & ".join(stacked) + r" \\ \hline",
        *(" & ".join(f"${cell}$" if cell[0] == "-" else cell for cell in row) + r" \\" for row in rows),
        r"\hline",
        r"\end{tabular}",
        rf"\par\smallskip {table.note}",
        r"\end{table}",
    ]
    return "\n".join(lines).translate(_LATEX) + "\n"


def _html(table: Table, header: list[str], rows: Rows) -> str:
    columns = len(header) - 1
    heads = "".join(f'<th scope="col">{"<br/>".join(map(html.escape, _two_lines(label)))}</th>' for label in header)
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


_WRITERS: dict[Format, Callable[[Table, list[str], Rows], str]] = {
    "plain": _plain,
    "csv": _csv,
    "markdown": _markdown,
    "latex": _latex,
    "html": _html,
}
