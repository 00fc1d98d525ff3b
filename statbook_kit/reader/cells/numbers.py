"""Reads numbers as people write them: 1,200.5, 1.200,5, $40, (40) and 12.5%."""

import re
import string
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from statbook_kit.arrays import Floats
from statbook_kit.reader.cells.scanning import matches, translated, with_byte

DecimalMark = Literal["point", "comma"]

MISSING = frozenset(
    spelling
    for word in ("", "null", "NA", "N/A", "#N/A", "#NULL!", "NaN", ".", "..")
    for spelling in (word, word.lower(), word.upper())
)
BOUND = r"^([<>]=?|[≤≥]) ?"
SPOILT_NUMBER = re.compile(r"[<>≤≥] ?[\d.,]|[-–—?]+$|-?0[.,]\w")  # like <0.001, a dash, or 0.o5

# Spelled out, not as Unicode classes, so that Python's engine and Arrow's both take the patterns.
_SPACES = " \u00a0\u2000-\u200a\u202f\u205f\u3000"
_CURRENCIES = "$¢-¥֏؋৲৳૱௹฿៛\u20a0-\u20c0﷼﹩＄￠￡￥￦"
_PLAIN = r"^[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?$"
_COULD_BE_NUMBER = r"^(?:[A-Z]{1,2}[^\w ])?[^A-Za-z]*\d[^a-df-z]*$"
_LETTERS = b"abcdfghijklmnopqrstuvwxyz"  # that no number has
_TRIAL = 64


def _grammar(mark: str, grouping: str) -> str:
    space, sign, currency = f"[{_SPACES}]*", "[-+−]", f"(?:[A-DF-Z]{{0,2}}[{_CURRENCIES}])"
    in_threes = rf"[1-9]\d{{0,2}}(?:[{grouping}'’{_SPACES}]\d{{3}})+"
    in_lakhs = rf"[1-9]\d?(?:{grouping}\d\d)+{grouping}\d{{3}}"
    digits = rf"(?:(?:\d+|{in_threes}|{in_lakhs})(?:{mark}\d*)?|{mark}\d+)"
    unsigned = rf"(?:{digits}(?:[eE][-+]?\d+)?(?:{space}{currency})?|{digits}{space}%)"
    money = rf"(?:{currency}{space})?"
    return rf"^(?:(?:{sign}{space})?{money}{unsigned}|{money}{sign}{space}{unsigned}|{money}\({money}{unsigned}\))$"


_GRAMMARS = {"point": _grammar(r"\.", ","), "comma": _grammar(",", r"\.")}
_EITHER = re.compile("|".join(_GRAMMARS.values()), re.ASCII)


def is_number(cell: str) -> bool:
    """Tell whether a cell is a number with either decimal mark."""
    return len(cell) < 100 and _EITHER.match(cell) is not None


def shortest(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")


def read_numbers(text: pa.Array, mark: DecimalMark) -> Floats:
    """Give NaN where a cell is not a number with that decimal mark. Words and plain numbers skip the full grammar."""
    values = _cast_all(_with_points(text, mark))
    if values is None:
        is_word = with_byte(text, 1, _LETTERS) | with_byte(text, -1, _LETTERS)
        is_word |= with_byte(text, 0, string.ascii_letters.encode()) & with_byte(text, 1, string.digits.encode())  # F01
        values, is_candidate = np.full(len(text), np.nan), matches(text, _COULD_BE_NUMBER, among=~is_word)
        if is_candidate.any():
            values[is_candidate] = _read_candidates(text.filter(is_candidate), mark)
    return np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values


def _with_points(text: pa.Array, mark: DecimalMark) -> pa.Array:
    """Write decimal marks as the points that Arrow reads. Beside decimal commas, a number with a point is not plain."""
    return text if mark == "point" else translated(text, b".,", b"_.")


def _read_candidates(text: pa.Array, mark: DecimalMark) -> Floats:
    plain = _with_points(text, mark)
    if (values := _cast_all(plain)) is None:
        values, is_plain = np.empty(len(text)), matches(plain, _PLAIN)
        values[is_plain] = _cast(plain.filter(is_plain))
        values[~is_plain] = _read_dressed(text.filter(~is_plain), mark)
    return values


def _read_dressed(text: pa.Array, mark: DecimalMark) -> Floats:
    values, valid = np.full(len(text), np.nan), matches(text, _GRAMMARS[mark])
    if valid.any():
        digits = pc.replace_substring(text.filter(valid), "," if mark == "point" else ".", "")
        for old, new in ((",", "."), ("−", "-"), ("(", "-"), ("%", "e-2")):  # e-2 keeps 12.3% the nearest double
            digits = pc.replace_substring(digits, old, new)
        values[valid] = _cast(pc.replace_substring_regex(digits, r"[^-+.\deE]+", ""))
    return values


def _cast_all(text: pa.Array) -> Floats | None:
    try:
        if len(text) > _TRIAL:  # a failing cast words an error for every cell, so try a few first
            _cast(text.take(np.arange(0, len(text), len(text) // _TRIAL | 1)))
        return _cast(text)
    except pa.ArrowInvalid:
        return None


def _cast(text: pa.Array) -> Floats:
    return text.cast(pa.float64()).to_numpy(zero_copy_only=False)
