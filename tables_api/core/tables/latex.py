"""A LaTeX table that needs no packages, in the largest type that fits a page of the `article` class."""

import math
from typing import NamedTuple


class _Font(NamedTuple):
    command: str
    digit_width: float  # lengths are in points
    line_height: float


_FONTS = (_Font(r"\footnotesize", 4.25, 9.5), _Font(r"\scriptsize", 3.99, 8), _Font(r"\tiny", 3.41, 6))
_PAGE_WIDTH, _PAGE_HEIGHT, _CAPTION_HEIGHT = 345, 550, 30
_LEAST_PADDING, _USUAL_PADDING = 2, 6  # on each side of a column
_WIDTHS_IN_DIGITS = {".": 0.56, " ": 0.67, "(": 0.78, ")": 0.78, "i": 0.56, "%": 1.67, "=": 1.56, "∞": 2}
_SYMBOLS = str.maketrans(
    {
        "%": r"\%",
        "∞": r"$\infty$",
        "χ": r"$\chi$",
        "²": "$^2$",
        "Φ": r"$\Phi$",
        "≤": r"$\le$",
        "|": "$|$",
        "−": "$-$",
        "–": "--",
        "±": r"$\pm$",
        "·": r"$\cdot$",
        "√": r"$\surd$",
    }
)


def float_table(title: str, heading: str, header: list[list[str]], rows: list[list[str]], note: str) -> str:
    """`heading` spans the columns of values, and `header` has the lines of each column's label."""
    font, padding = _fitting_font(header, rows, note)
    stacked = [r"\shortstack{" + r"\\".join(lines) + "}" if len(lines) > 1 else lines[0] for lines in header]
    lines = [
        r"\begin{table}[htbp]",
        rf"\centering{font.command}\setlength{{\tabcolsep}}{{{padding:.1f}pt}}",
        rf"\caption{{{title}}}",
        rf"\begin{{tabular}}{{{'r' * len(header)}}}",
        r"\hline",
        rf" & \multicolumn{{{len(header) - 1}}}{{c}}{{{heading}}} \\",
        " & ".join(stacked) + r" \\ \hline",
        *(" & ".join(f"${cell}$" if cell[0] == "-" else cell for cell in row) + r" \\" for row in rows),
        r"\hline",
        r"\end{tabular}",
        rf"\par\smallskip {note}",
        r"\end{table}",
    ]
    return "\n".join(lines).translate(_SYMBOLS) + "\n"


def _fitting_font(header: list[list[str]], rows: list[list[str]], note: str) -> tuple[_Font, float]:
    """The font, and the columns' padding. A table too large for any font gets the smallest."""
    columns = zip(header, zip(*rows, strict=True), strict=True)
    digits_across = sum(max(map(_width, [*label, *cells])) for label, cells in columns)
    for font in _FONTS:
        padding = (0.98 * _PAGE_WIDTH - digits_across * font.digit_width) / (2 * len(header))
        lines = 1 + max(map(len, header)) + len(rows) + math.ceil(_width(note) * font.digit_width / _PAGE_WIDTH)
        if padding >= _LEAST_PADDING and _CAPTION_HEIGHT + lines * font.line_height <= _PAGE_HEIGHT:
            break
    return font, min(max(padding, _LEAST_PADDING), _USUAL_PADDING)


def _width(text: str) -> float:
    minus_sign = 0.56 * text.startswith("-")
    return minus_sign + sum(_WIDTHS_IN_DIGITS.get(character, 1) for character in text)
