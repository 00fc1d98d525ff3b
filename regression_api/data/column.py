"""One column of a user's table, and the numbers in its cells as people write them."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from propcache import cached_property

from regression_api.core.algebra.numerics import Floats, Mask

DecimalMark = Literal["point", "comma"]

MISSING = {
    spelling for word in ("", "null", "NA", "N/A", "#N/A", "NaN") for spelling in (word, word.lower(), word.upper())
}
_MISSING = pa.array(sorted(MISSING))
_SAMPLE = 200


def _number_pattern(mark: str, grouping: str) -> str:
    space, sign, currency = r"[\s\p{Zs}]*", "[-+−]", r"(?:[A-DF-Z]{0,2}\p{Sc})"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{grouping}'’\p{{Zs}}]\d{{3}})+|[1-9]\d?(?:{grouping}\d\d)+{grouping}\d{{3}})"
    digits = rf"(?:{whole}(?:{mark}\d*)?|{mark}\d+)"
    unsigned = rf"(?:{digits}(?:[eE][-+]?\d+)?(?:{space}{currency})?|{digits}{space}%)"
    money = rf"(?:{currency}{space})?"
    return rf"^(?:{sign}?{money}{unsigned}|{currency}{space}{sign}{unsigned}|{money}\({money}{unsigned}\))$"


_PATTERNS = {"point": _number_pattern(r"\.", ","), "comma": _number_pattern(",", r"\.")}


class Column:
    """`cells` is an Arrow array of strings, or a numpy array if the cells came as numbers, with NaN for missing."""

    def __init__(self, name: str, cells: pa.Array | Floats) -> None:
        self.name, self._cells = name, cells
        self._numbers = dict[DecimalMark, Floats]()

    @cached_property
    def text(self) -> pa.Array:
        """Trimmed, with null for missing."""
        text = pc.utf8_trim_whitespace(self._cells)
        if pc.any(pc.starts_with(text, '"')).as_py():  # quotes after a space are not taken as quotes
            text = pc.replace_substring_regex(text, '^"(.*)"$', r"\1")
        return pc.if_else(pc.is_in(text, _MISSING), pa.scalar(None, pa.string()), text)

    @cached_property
    def plain(self) -> Floats | None:
        """The values, if every cell is missing or a number as a program writes it."""
        if isinstance(self._cells, np.ndarray):
            return self._cells
        return values if (values := _cast(self._cells)) is not None else _cast(self.text)

    @property
    def came_as_numbers(self) -> bool:
        return isinstance(self._cells, np.ndarray)

    @cached_property
    def missing(self) -> Mask:
        return np.isnan(self.plain) if self.plain is not None else self.text.is_null().to_numpy(zero_copy_only=False)

    def numbers(self, mark: DecimalMark) -> Floats:
        """NaN where a cell is missing, or is not a number with that decimal mark."""
        if self.plain is not None and (mark == "point" or self.came_as_numbers):
            return self.plain
        if mark not in self._numbers:  # finding the mark reads the column too
            self._numbers[mark] = _read(self.text, mark)
        return self._numbers[mark]

    @cached_property
    def evident_mark(self) -> DecimalMark | None:
        """The decimal mark, if some cells can be read only with it, or are dollars or pounds like $1,200."""
        if self.came_as_numbers:
            return None
        for text in (self.text[:_SAMPLE], self.text):
            if _contains(text, ",") or _contains(text, "."):
                unread = {mark: np.isnan(_read(text, mark)).sum() for mark in ("point", "comma")}
                if unread["point"] != unread["comma"]:
                    return "point" if unread["point"] < unread["comma"] else "comma"
                if pc.any(pc.match_substring_regex(text, r"^-?[$£]\d+,\d{3}$")).as_py():
                    return "point"
        return None

    @cached_property
    def certain_mark(self) -> DecimalMark | None:
        """The evident mark, if with it every cell is a number."""
        mark = self.evident_mark
        return mark if mark and (np.isnan(self.numbers(mark)) == self.missing).all() else None

    @cached_property
    def first_ambiguous(self) -> int | None:
        """The first cell, like 1,234, whose value depends on the decimal mark."""
        if self.came_as_numbers or not (_contains(self.text, ",") or _contains(self.text, ".")):
            return None
        differs = np.abs(self.numbers("point") - self.numbers("comma")) > 0
        return int(differs.argmax()) if differs.any() else None

    def has_comma(self) -> bool:
        return self.plain is None and _contains(self.text, ",")

    def has_bare_integer(self) -> bool:
        return bool(pc.any(pc.match_substring_regex(self.text, r"^-?[1-9]\d*$")).as_py())

    def cell(self, row: int) -> str:
        return str(self._cells[row]).strip()


def _contains(text: pa.Array, character: str) -> bool:
    return bool(pc.any(pc.match_substring(text, character)).as_py())


def _cast(text: pa.Array) -> Floats | None:
    try:
        if len(text) > _SAMPLE:  # a failing cast words an error for every cell, so try a few first
            text[:_SAMPLE].cast(pa.float64())
        values = text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return None if np.isinf(values).any() else values


def _read(text: pa.Array, mark: DecimalMark) -> Floats:
    if mark == "comma" and not _contains(text, "."):
        values = _cast(pc.replace_substring(text, ",", "."))
        if values is not None:
            return values
    valid = pc.match_substring_regex(text, _PATTERNS[mark]).fill_null(False)
    text = text.filter(valid)
    digits = pc.replace_substring(text, "," if mark == "point" else ".", "")
    for old, new in ((",", "."), ("−", "-"), ("(", "-"), ("%", "e-2")):  # an exponent keeps 12.3% the nearest double
        digits = pc.replace_substring(digits, old, new) if _contains(digits, old) else digits
    digits = pc.replace_substring_regex(digits, r"[^-+.\deE]+", "")
    values = np.full(len(valid), np.nan)
    values[valid.to_numpy(zero_copy_only=False)] = digits.cast(pa.float64()).to_numpy()
    return np.where(np.isinf(values), np.nan, values)
