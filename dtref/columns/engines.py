"""Data that stays in its engine, which hands over only the distinct rows and their counts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dtref.columns.column import Array
from dtref.columns.frames import from_frame, wrapped
from dtref.errors import InputError

MAX_DISTINCT_CELLS = 20_000_000


def lazy_names(data: object) -> list[str] | None:
    """The columns of a DuckDB relation, lazy Polars frame or Spark DataFrame; else `None`."""
    if isinstance(data, list | tuple | Mapping | np.ndarray):
        return None
    import narwhals as nw

    frame = wrapped(data)
    return frame.collect_schema().names() if isinstance(frame, nw.LazyFrame) else None


def distinct_rows(data: object, names: Sequence[str]) -> tuple[dict[str, Any], Array]:
    """The distinct rows of these columns, and how often each occurs.

    The engine counts them first, so that too many are refused before any is collected.
    """
    import narwhals as nw

    if not names:
        raise InputError("every column is ignored")
    count = "n" * (max(map(len, names)) + 1)  # Longer than any name, so it clashes with none.
    grouped = wrapped(data).group_by(list(names)).agg(nw.len().alias(count))
    try:
        size = grouped.select(nw.len()).collect().item()
    except ModuleNotFoundError as error:
        raise InputError(f"collecting needs {error.name}: run `pip install {error.name}`") from None
    if size * len(names) > MAX_DISTINCT_CELLS:
        raise InputError(
            f"{size:,} distinct rows of {len(names)} columns are past the limit of"
            f" {MAX_DISTINCT_CELLS:,} cells; ignore identifiers, and round or bin the numbers"
        )
    *columns, counts = from_frame(grouped.collect()) or []
    return dict(zip(names, columns, strict=True)), np.array(counts.values, dtype=np.int64)
