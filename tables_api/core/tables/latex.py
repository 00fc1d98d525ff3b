"""A LaTeX table that needs no packages, and fits the page of the `article` class: in small type, or in parts."""

import math
from typing import NamedTuple


class _Font(NamedTuple):
    command: str
    digit_width: float  # lengths are in points
    line_height: float


_FONTS = (_Font(r"\footnotesize", 4.25, 9.5), _Font(r"\scriptsize", 3.99, 8))
_PAGE_WIDTH, _PAGE_HEIGHT, _CAPTION_HEIGHT = 345, 550, 30
_USABLE_WIDTH = 0.98 * _PAGE_WIDTH  # since the widths of the cells are estimates
_LEAST_PADDING, _USUAL_PADDING = 2, 6  # on each side of a column
_WIDTHS_IN_DIGITS = {".": 0.56, " ": 0.67, "(": 0.78, ")": 0.78, "i": 0.56, "%": 1.67, "=": 1.56, "+": 1.56, "∞": 2}
_FLOATS_AT_ONCE = 10  # LaTeX can hold back only so many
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


class _Part(NamedTuple):
    """The first column holds the rows' labels."""

    header: list[list[str]]  # the lines of each column's label
    rows: list[list[str]]


def float_tables(title: str, heading: str, header: list[list[str]], rows: list[list[str]], note: str) -> str:
    """`heading` spans the columns of values, and `header` has the lines of each column's label."""
    whole = _Part(header, rows)
    fitting = (font for font in _FONTS if _fits_across(whole, font) and len(rows) <= _most_rows(header, note, font))
    font = next(fitting, _FONTS[0])
    parts = [
        _Part(block.header, block.rows[at])
        for block in _blocks_of_columns(whole, font)
        for at in _even_slices(len(rows), _most_rows(header, note, font))
    ]
    lines = list[str]()
    for index, part in enumerate(parts):
        caption = (
            rf"\addtocounter{{table}}{{-1}}\caption[]{{{title} (continued)}}" if index else rf"\caption{{{title}}}"
        )
        lines += [r"\clearpage"] if index and not index % _FLOATS_AT_ONCE else []
        lines += _float(part, font, caption, heading, note if part is parts[-1] else "")
    return "\n".join(lines).translate(_SYMBOLS) + "\n"


def _float(part: _Part, font: _Font, caption: str, heading: str, note: str) -> list[str]:
    padding = min(max(_padding(part, font), _LEAST_PADDING), _USUAL_PADDING)
    stacked = [r"\shortstack{" + r"\\".join(lines) + "}" if len(lines) > 1 else lines[0] for lines in part.header]
    return [
        r"\begin{table}[htbp]",
        rf"\centering{font.command}\setlength{{\tabcolsep}}{{{padding:.1f}pt}}",
        caption,
        rf"\begin{{tabular}}{{{'r' * len(stacked)}}}",
        r"\hline",
        rf" & \multicolumn{{{len(stacked) - 1}}}{{c}}{{{heading}}} \\",
        " & ".join(stacked) + r" \\ \hline",
        *(" & ".join(f"${cell}$" if cell[0] == "-" else cell for cell in row) + r" \\" for row in part.rows),
        r"\hline",
        r"\end{tabular}",
        *([rf"\par\smallskip {note}"] if note else []),
        r"\end{table}",
    ]


def _blocks_of_columns(whole: _Part, font: _Font) -> list[_Part]:
    """Split the columns into blocks that fit across the page, each with the rows' labels."""
    if _fits_across(whole, font):
        return [whole]
    label_width, *widths = (width * font.digit_width + 2 * _LEAST_PADDING for width in _column_widths(whole))
    most = max(int((_USABLE_WIDTH - label_width) / max(widths)), 1)
    pair = 2 if most > 1 and len(widths) % 2 == 0 else 1  # so that dL and dU stay together
    spans = [slice(1 + pair * at.start, 1 + pair * at.stop) for at in _even_slices(len(widths) // pair, most // pair)]
    return [_Part([whole.header[0], *whole.header[at]], [[row[0], *row[at]] for row in whole.rows]) for at in spans]


def _even_slices(count: int, most: int) -> list[slice]:
    """Split `count` items into as few slices of at most `most` as will do, of about equal size."""
    size = math.ceil(count / math.ceil(count / most))
    return [slice(start, start + size) for start in range(0, count, size)]


def _fits_across(part: _Part, font: _Font) -> bool:
    return _padding(part, font) >= _LEAST_PADDING


def _padding(part: _Part, font: _Font) -> float:
    """Return the space on each side of a column that would fill the page's width."""
    return (_USABLE_WIDTH - sum(_column_widths(part)) * font.digit_width) / (2 * len(part.header))


def _most_rows(header: list[list[str]], note: str, font: _Font) -> int:
    other_lines = 1 + max(map(len, header)) + math.ceil(_width(note) * font.digit_width / _PAGE_WIDTH)
    return int((_PAGE_HEIGHT - _CAPTION_HEIGHT) / font.line_height) - other_lines


def _column_widths(part: _Part) -> list[float]:
    columns = zip(part.header, zip(*part.rows, strict=True), strict=True)
    return [max(map(_width, [*label, *cells])) for label, cells in columns]


def _width(text: str) -> float:
    minus_sign = 0.56 * text.startswith("-")
    return minus_sign + sum(_WIDTHS_IN_DIGITS.get(character, 1) for character in text)
