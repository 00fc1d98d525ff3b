"""Splitting a batch into steps whose entries share their set-up, fit the cache, and can be timed."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from statbook_kit.arrays import Floats, Indices
from statbook_kit.pace import paced
from tables_api.core.numerics.numbers import Numbers


def by_shape(
    compute: Callable[..., Floats], shape: Sequence[Numbers], others: Sequence[Numbers], step_size: Numbers = 256
) -> Numbers:
    """Call `compute(*shape, *others)` for arguments that broadcast together.

    Each call gets one value of each `shape` parameter, and flat arrays of at most `step_size` of the `others`.
    """
    if all(isinstance(argument, float) for argument in (*shape, *others)):
        return compute(*map(float, shape), *np.array(others)[:, np.newaxis])[0].astype(float)
    if all(np.shape(argument) == (1,) for argument in (*shape, *others)):
        return compute(*(float(key[0]) for key in shape), *others).astype(float)
    *arguments, sizes = np.broadcast_arrays(*shape, *others, step_size)
    result = np.empty(sizes.shape)
    if not result.size:
        return result
    flat = [argument.reshape(-1) for argument in arguments]
    keys, columns = flat[: len(shape)], flat[len(shape) :]
    order, starts = _runs([key for key in keys if (key != key[0]).any()], result.size)
    stops, sizes = np.append(starts[1:], result.size), sizes.reshape(-1)[order[starts]]

    def steps() -> Iterator[Indices]:
        # Shapes differ in cost, and in a shuffled order the first few tell the pace of them all.
        for run in np.random.default_rng(0).permutation(len(starts)) if len(starts) > 1 else [0]:
            for start in range(starts[run], stops[run], sizes[run]):
                yield order[start : min(start + sizes[run], stops[run])]

    total = int(np.ceil((stops - starts) / sizes).sum())
    for at in paced(steps(), total, "Ask for fewer values at a time."):
        result.reshape(-1)[at] = compute(*(key[at[0]].item() for key in keys), *(column[at] for column in columns))
    return result[()]


def _runs(keys: list[Floats], count: int) -> tuple[Indices, Indices]:
    """Return an order that brings equal keys together, and where in it each run of them starts."""
    if not keys:
        return np.arange(count), np.zeros(1, dtype=np.intp)
    order = np.lexsort(keys)
    ordered = np.array([key[order] for key in keys])
    return order, np.flatnonzero(np.append(True, (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)))
