"""Writes times that a file stores as counts, such as quarters since 1960, as the text that people know."""

import numpy as np
import pyarrow as pa

from statbook_kit.reader.cells.grid import TEXT, dates_as_text

_PARTS_OF_A_YEAR = {"H": 2, "Q": 4, "W": 52}


def period_labels(counts: pa.Array, unit: str, start: str = "1970") -> pa.Array:
    """`unit` is one of numpy's, or H, Q or W for a year's 2, 4 or 52 parts. Count 0 is the period at `start`."""
    encoded = counts.cast(pa.int64(), safe=False).dictionary_encode()
    distinct = encoded.dictionary.to_numpy()
    if parts := _PARTS_OF_A_YEAR.get(unit):
        labels = [f"{int(start) + count // parts}{unit}{count % parts + 1}" for count in distinct.tolist()]
    else:
        labels = [label.replace("T", " ") for label in (np.array(start, f"M8[{unit}]") + distinct).astype(str)]
    return dates_as_text(pa.array(labels, TEXT)).take(encoded.indices)
