"""Series and data frames of any library that Narwhals knows."""

from typing import Any

from attrs import frozen

from dtref.columns.column import Array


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

    frame = nw.from_native(data, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        return None
    return [_contents(series) for series in frame.iter_columns()]


def _contents(series: Any) -> Series:
    import narwhals as nw

    dtype = series.dtype
    # Integers with gaps would come out as floats, which cannot hold the large ones.
    plain = dtype.is_float() or (dtype.is_integer() and not series.null_count())
    name = "" if series.name is None else str(series.name)
    categorical = dtype in (nw.Categorical, nw.Enum)
    return Series(name, series.to_numpy() if plain else series.to_list(), categorical)
