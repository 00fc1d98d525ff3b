"""Searches the cells of an Arrow array of text. Its bytes are far quicker to look through than its cells."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from statbook_kit.arrays import Mask


def matches(text: pa.Array, pattern: str, among: Mask | None = None) -> Mask:
    """Find the cells that have a regular expression in them. If `among` is given, no others are searched."""
    if among is None or among.all():
        return as_mask(pc.match_substring_regex(text, pattern))
    found = np.zeros(len(text), dtype=bool)
    if among.any():
        found[among] = matches(text.filter(among), pattern)
    return found


def containing(text: pa.Array, characters: str) -> Mask:
    """Find the cells that have any of a few ASCII characters."""
    found, codes = np.zeros(len(text), dtype=bool), _codes(text)
    for character in characters:
        if ord(character) in codes:
            found |= as_mask(pc.match_substring(text, character))
    return found


def with_byte(text: pa.Array, place: int, wanted: bytes) -> Mask:
    """Find the cells whose byte at `place`, which counts as an index does, is one of `wanted`."""
    codes, bounds = _codes(text), _bounds(text)
    if not len(codes):
        return np.zeros(len(text), dtype=bool)
    is_wanted = np.zeros(256, dtype=bool)
    is_wanted[list(wanted)] = True
    places = (bounds[1:] if place < 0 else bounds[:-1]) + (place - bounds[0])
    return is_wanted.take(codes.take(places, mode="clip")) & (bounds[1:] - bounds[:-1] > max(place, ~place))


def translated(text: pa.Array, old: bytes, new: bytes) -> pa.Array:
    """Replace each ASCII character of `old` by its partner in `new`."""
    validity, offsets, data = pa.concat_arrays([text]).buffers()  # a copy, without the rest of a slice's array
    changed = pa.py_buffer(data.to_pybytes().translate(bytes.maketrans(old, new)))
    return pa.Array.from_buffers(text.type, len(text), [validity, offsets, changed])


def trimmed(text: pa.Array) -> pa.Array:
    """Remove the spaces around each cell."""
    lowest = _codes(text).view(np.int8).min(initial=127)  # as signed bytes, all that is not ASCII is below a space
    return pc.utf8_trim_whitespace(text) if lowest <= ord(" ") else text


def as_mask(truths: pa.Array) -> Mask:
    return (truths.fill_null(False) if truths.null_count else truths).to_numpy(zero_copy_only=False)


def _bounds(text: pa.Array) -> NDArray[np.int64]:
    """Find where each cell of a `large_string` array starts among its bytes, and where the last ends."""
    if not len(text):
        return np.zeros(1, dtype=np.int64)
    return np.frombuffer(text.buffers()[1], np.int64, len(text) + 1, 8 * text.offset)


def _codes(text: pa.Array) -> NDArray[np.uint8]:
    bounds = _bounds(text)
    return np.frombuffer(text.buffers()[2] or b"", np.uint8)[bounds[0] : bounds[-1]]
