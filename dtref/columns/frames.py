"""Series and data frames of any library that Narwhals knows."""

from typing import Any

from attrs import frozen

from dtref.columns.column import Array
from dtref.errors import InputError


@frozen(eq=False)
class Series:
    """What a series holds, with no trace of the library that it came from."""

    name: str
    values: Array | list[object]
    categorical: bool
    """Whether its type declares it categorical, whatever its values are."""


def from_series(data: object) -> Series | None:
    """The contents of a pandas, Polars or Arrow series; `None` for anything else."""
    import narwhals as nw

    series = nw.from_native(data, series_only=True, pass_through=True)
    return _contents(series) if isinstance(series, nw.Series) else None


def from_frame(data: object) -> list[Series] | None:
    """The columns of a pandas, Polars or Arrow frame; `None` for anything else."""
    import narwhals as nw

    frame = wrapped(data)
    if isinstance(frame, nw.LazyFrame):
        raise InputError("a lazy frame has no rows to give here; collect it first")
    if not isinstance(frame, nw.DataFrame):
        return None
    return [_contents(series) for series in frame.iter_columns()]


def wrapped(data: Any) -> Any:
    """The Narwhals frame for an object, or else the object."""
    import narwhals as nw

    try:
        return nw.from_native(data, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise InputError(" ".join(str(error).split())) from None


def _contents(series: Any) -> Series:
    import narwhals as nw

    dtype = series.dtype
    # Integers with gaps would come out as floats, which cannot hold the large ones.
    plain = dtype.is_float() or (dtype.is_integer() and not series.null_count())
    name = "" if series.name is None else str(series.name)
    categorical = dtype in (nw.Categorical, nw.Enum)
    return Series(name, series.to_numpy() if plain else series.to_list(), categorical)
