"""The columns of any kind of table, and finding them by name."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np

from dtref.columns.frames import from_frame
from dtref.errors import InputError


def columns_of(data: Any, names: Sequence[str] | None = None) -> dict[str, Any]:
    """The columns of rows, a mapping, an array or a frame, by name and not yet encoded."""
    columns: list[Any]
    found: list[str] | None = None
    if isinstance(data, Mapping):
        found, columns = list(map(str, data)), list(data.values())
    elif isinstance(data, np.ndarray) and data.dtype.names:
        found, columns = list(data.dtype.names), [data[name] for name in data.dtype.names]
    elif isinstance(data, np.ndarray):
        if data.ndim != 2:
            raise InputError(f"X must have rows and columns, not the shape {data.shape}")
        columns = list(data.T if np.ma.isMaskedArray(data) else np.asarray(data).T)
    elif not isinstance(data, list | tuple) and (frame := from_frame(data)) is not None:
        found, columns = [series.name for series in frame], frame
    else:
        found, columns = _transpose(data)
    found = list(names or found or (f"x{place}" for place in range(len(columns))))
    if len(found) != len(columns) or len(set(found)) < len(found):
        raise InputError(f"{len(columns)} columns need as many different names, not {found}")
    return dict(zip(found, columns, strict=True))


def _transpose(data: Any) -> tuple[list[str] | None, list[Any]]:
    rows = list(data) if isinstance(data, Iterable) else [data]
    if rows and all(isinstance(row, Mapping) for row in rows):
        keys = list(dict.fromkeys(key for row in rows for key in row))
        return list(map(str, keys)), [[row.get(key) for row in rows] for key in keys]
    for number, row in enumerate(rows):
        if not isinstance(row, list | tuple | np.ndarray):
            raise InputError(
                f"X must be rows of values, but row {number} is a {type(row).__name__}"
            )
        if len(row) != len(rows[0]):
            raise InputError(f"row {number} has {len(row)} values, but row 0 has {len(rows[0])}")
    return None, list(zip(*rows, strict=True))


def find_names(typed: Iterable[str], names: Collection[str]) -> set[str]:
    """The columns that several typed names mean. A lone string is one name."""
    return {find_name(name, names) for name in ([typed] if isinstance(typed, str) else typed)}


def _folded(name: object) -> str:
    return unicodedata.normalize("NFC", str(name)).strip().casefold()


def names_like(name: str, names: Iterable[str]) -> list[str]:
    """The names that differ from this one at most in letter case and in spaces around it."""
    folded = _folded(name)
    return [other for other in names if _folded(other) == folded]


def find_name(name: str, names: Iterable[str]) -> str:
    """The column that a typed name means. Letter case may differ if only one column fits.

    >>> find_name("outlook", ["Outlook", "Wind"])
    'Outlook'
    """
    if name in names:
        return name
    names = list(names)
    fitting = names_like(name, names)
    if len(fitting) == 1:
        return fitting[0]
    folded = {_folded(other): other for other in names}
    near = fitting or [folded[match] for match in get_close_matches(_folded(name), folded, n=1)]
    listed = ", ".join(map(repr, names[:12])) + ", …" * (len(names) > 12)
    hint = f"did you mean {' or '.join(map(repr, near))}?" if near else f"the columns are {listed}"
    raise InputError(f"there is no column {name!r}; {hint}")
