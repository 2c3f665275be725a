"""Turning a list, array or series into a `Column`."""

import numbers
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from typing import Any

import numpy as np

from dtref.columns.column import Array, Column, Label
from dtref.columns.frames import Series, from_series
from dtref.errors import InputError
from dtref.exact import exact


def encode(values: object, name: str = "") -> Column:
    """A column from any sequence. `None` and NaN are missing.

    It is numeric if every value is a number, and otherwise categorical. Truth values are
    categories, and so is all text, even `"1"` or `"None"`.

    >>> column = encode(["b", "a", None, "b"])
    >>> column.labels, column.codes.tolist()
    (('a', 'b'), [1, 0, 2, 1])
    """
    if isinstance(values, Column):
        return values
    if isinstance(values, Series):
        column = encode(values.values, name)
        return column.as_categorical() if values.categorical else column
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise InputError(f"column {name!r} must be a sequence, not {type(values).__name__}")
    if not isinstance(values, np.ndarray | list | tuple) and (series := from_series(values)):
        return encode(series, name)
    if not isinstance(values, np.ndarray):
        return _from_objects(values if isinstance(values, list) else list(values), name)
    if values.ndim != 1:
        raise InputError(f"column {name!r} must have one dimension, not shape {values.shape}")
    if values.dtype.kind in "iuf" and not isinstance(values, np.ma.MaskedArray):
        return _from_numbers(np.ascontiguousarray(values), name)
    if values.dtype.kind in "mM":
        raise InputError(f"column {name!r} holds dates or times; turn them into numbers or text")
    return _from_objects(values.tolist(), name)


def _from_numbers(values: Array, name: str) -> Column:
    if len(values) and values.dtype.kind in "iu":
        least, most = int(values.min()), int(values.max())
        if most - least <= len(values) and most < 1 << 63:  # Counting beats sorting.
            offsets = values.astype(np.intp, copy=False) - least
            used = np.bincount(offsets) > 0
            if not used.all():
                offsets = (np.cumsum(used) - 1).take(offsets)
            return Column(name, "numeric", np.flatnonzero(used) + least, offsets.astype(np.int32))
    known = len(values)
    if values.dtype.kind == "f" and not (finite := np.isfinite(values)).all():
        if np.isinf(values).any():
            raise InputError(f"column {name!r} holds an infinite number")
        # NumPy sorts ten times as fast without NaN.
        values, known = np.where(finite, values, np.inf), int(np.count_nonzero(finite))
    order = values.argsort()
    ascending = values.take(order)
    fresh = np.ones(len(values), dtype=bool)
    np.not_equal(ascending[1:], ascending[:-1], out=fresh[1:])
    codes = np.empty(len(values), dtype=np.int32)
    codes[order] = fresh.cumsum(dtype=np.int32) - 1
    return Column(name, "numeric", ascending[:known][fresh[:known]], codes)


def _from_objects(values: list[Any], name: str) -> Column:
    types = set(map(type, values)) - {type(None)}
    if types and types <= {float, np.float64}:
        return _from_numbers(np.array(values, dtype=float), name)
    truths = types & {bool, np.bool_}
    numerals = {kind for kind in types - truths if issubclass(kind, numbers.Real | Decimal)}
    if len(numerals) > 1:  # 0.1 and Fraction(1, 10) are one number, though not one dict key.
        values = [_exact(v, name) if type(v) in numerals and v == v else v for v in values]
    if truths and any(type(v) in numerals and v == v for v in values):
        raise InputError(f"column {name!r} mixes numbers with True and False; use one or the other")
    try:
        labels = {value: _label(value, name) for value in dict.fromkeys(values)}
    except TypeError:
        raise InputError(f"column {name!r} holds a list or other container, not values") from None
    levels = sorted({label for label in labels.values() if label is not None}, key=sort_key)
    place = {label: code for code, label in enumerate([*levels, None])}
    code_of = {value: place[label] for value, label in labels.items()}
    codes = np.fromiter(map(code_of.__getitem__, values), np.int32, len(values))
    numeric = not any(isinstance(level, str | bool) for level in levels)
    return Column(name, "numeric" if numeric else "categorical", np.array(levels, object), codes)


def _label(value: Any, name: str) -> Label | None:
    if isinstance(value, str):
        return str.__str__(value) if type(value) is not str else value
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, numbers.Real | Decimal):
        return _exact(value, name) if value == value else None
    raise InputError(f"column {name!r} holds a {type(value).__name__}; give numbers or text")


def _exact(value: object, name: str) -> Label:
    try:
        return exact(value)
    except InputError as error:
        raise InputError(f"column {name!r}: {error}") from None


def sort_key(label: Label) -> tuple[bool, Label]:
    """The order of categories and classes: numbers by value, then text by code point."""
    return isinstance(label, str), label
