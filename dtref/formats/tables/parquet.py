"""Parquet files, whose columns bring their own types."""

from json import JSONDecodeError

from dtref.columns.frames import Series, from_frame
from dtref.errors import InputError
from dtref.formats.tables.extras import require
from dtref.formats.tables.sheet import MAX_CELLS


def read_parquet(data: bytes) -> dict[str, Series]:
    """The columns, with pandas' index first as in its CSV files, or left out if it has no name."""
    require("pyarrow", "pyarrow", "Parquet")
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        if file.metadata.num_rows * file.metadata.num_columns > MAX_CELLS:
            raise InputError(
                f"the table is past the limit of {MAX_CELLS:,} cells;"
                " give Table.of a DuckDB relation or a lazy Polars frame instead"
            )
        frame = file.read(use_threads=False)
        index = (frame.schema.pandas_metadata or {}).get("index_columns", ())
    except (pyarrow.ArrowException, OSError, UnicodeError, JSONDecodeError) as error:
        raise InputError(f"this is not a Parquet file that can be read: {error}") from None
    columns = sorted(from_frame(frame) or [], key=lambda column: column.name not in index)
    return {c.name: c for c in columns if not c.name.startswith("__index_level_")}
