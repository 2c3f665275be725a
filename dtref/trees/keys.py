"""Grouping by small integer keys."""

import numpy as np

from dtref.columns import Array


def distinct_keys(keys: Array, size: int) -> tuple[Array, Array]:
    """`np.unique` with its inverse, by counting where the keys are dense enough."""
    if size > 8 * len(keys) + 4096:
        present, inverse = np.unique(keys, return_inverse=True)
        return present, inverse
    seen = np.zeros(size, dtype=bool)
    seen[keys] = True
    present = seen.nonzero()[0]
    place = np.empty(size, dtype=np.intp)
    place[present] = np.arange(len(present))
    return present, place.take(keys)


def sum_by(keys: Array, amounts: Array, size: int) -> Array:
    """The exact sum of the integer amounts for each key below `size`."""
    sums = np.zeros(size, dtype=amounts.dtype)
    np.add.at(sums, keys, amounts)
    return sums


def places_by(keys: Array, size: int) -> list[Array]:
    """Where each key from 0 to `size - 1` occurs."""
    if size <= 8:
        return [(keys == key).nonzero()[0] for key in range(size)]
    order = keys.argsort(kind="stable")
    return np.split(order, keys[order].searchsorted(np.arange(size + 1)))[1:-1]


def ranges(starts: Array, sizes: Array) -> Array:
    """The ranges of these sizes from these starts, one after another."""
    places: Array = (starts - sizes.cumsum() + sizes).repeat(sizes)
    places += np.arange(len(places))
    return places
