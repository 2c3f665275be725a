"""Opening a table file, whose content says what format it is in."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from attrs import frozen

from dtref.columns import Column, encode
from dtref.errors import InputError
from dtref.formats.tables import arff
from dtref.formats.tables.delimited import read_delimited
from dtref.formats.tables.layout import data_columns
from dtref.formats.tables.meaning import Notation, Reading, interpret
from dtref.formats.tables.parquet import read_parquet
from dtref.formats.tables.sheet import Texts, tidy

MAX_FILE_BYTES = 1 << 30

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "gb18030"),
)
"""Each further one would make a small file in one of these easier to mistake."""


@frozen(eq=False)
class Source:
    """A file's columns. Each is interpreted only if it is asked for."""

    names: tuple[str, ...]
    column: Callable[[str, Reading, bool], Column]
    """From a name, how to read the column, and whether its numbers keep their spelling."""
    weights: Column | None = None
    """Those that the format itself gives the rows."""


@contextmanager
def open_source(
    path: str | os.PathLike[str],
    encoding: str | None,
    delimiter: str | None,
    missing: Iterable[str] | None,
    sheet: str | None,
    blank_rows: bool = False,
) -> Iterator[Source]:
    """Read a file once. Its name goes before the message of any error inside the block.

    With `blank_rows`, a blank row that data follows is a row of missing values.
    """
    name = "standard input" if path == "-" else os.fspath(path)
    try:
        yield _parsed(_read(path), encoding, delimiter, missing, sheet, blank_rows)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None


def _parsed(
    data: bytes,
    encoding: str | None,
    delimiter: str | None,
    missing: Iterable[str] | None,
    sheet: str | None,
    blank_rows: bool,
) -> Source:
    given = [missing] if isinstance(missing, str) else missing
    absent = None if given is None else frozenset(tidy(given))

    def of_cells(cells: list[Texts], header_row: int, delimiter: str = "") -> Source:
        columns = data_columns(cells, header_row, blank_rows)
        notation = Notation(columns.values(), absent, semicolons=delimiter == ";")
        return Source(
            tuple(columns),
            lambda name, reading, spelt: interpret(columns[name], notation, reading, spelt=spelt),
        )

    if data.startswith(_WORKBOOKS):
        from dtref.formats.tables.workbook import read_workbook

        return of_cells(*read_workbook(data, sheet))
    if sheet is not None:
        raise InputError("--sheet is for workbooks, and this is not one")
    if data.startswith(b"PAR1") and b"\0" in data:
        if absent:
            raise InputError("--missing is not for Parquet, which marks its own missing values")
        series = read_parquet(data)
        return Source(tuple(series), lambda name, _, __: encode(series[name], name))
    if encoding or not data.isascii() or b"\0" in data:
        data = _as_utf8(data, encoding)
    data = _with_line_feeds(data)
    if arff.OPENING.match(data):
        attributes, weights = arff.read_arff(data)
        return Source(
            tuple(attributes),
            lambda name, _, spelt: attributes[name].column(absent or frozenset(), spelt=spelt),
            weights.column(frozenset(), spelt=False) if weights else None,
        )
    return of_cells(*read_delimited(data, delimiter))


def _read(path: str | os.PathLike[str]) -> bytes:
    """The bytes of a file, or of standard input for `-`."""
    if path == "-":
        data = _bounded(sys.stdin.buffer.read)
    elif os.path.getsize(path) > MAX_FILE_BYTES:
        data = None
    else:
        with open(path, "rb") as file:
            data = file.read() if os.path.isfile(path) else _bounded(file.read)
    if data is None:
        raise InputError(
            f"it is past the limit of {MAX_FILE_BYTES >> 30} GB for a table file;"
            " give Table.of a DuckDB relation or a lazy Polars frame instead"
        )
    return data


def _bounded(read: Callable[[int], bytes]) -> bytes | None:
    pieces = []
    while piece := read(1 << 20):
        pieces.append(piece)
        if len(pieces) > MAX_FILE_BYTES >> 20:
            return None
    return b"".join(pieces)


def _as_utf8(data: bytes, encoding: str | None) -> bytes:
    if encoding is None:
        import chardet

        found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
        encoding = found["encoding"]
    try:
        text = data.decode(encoding) if encoding else "\0"
    except LookupError:
        raise InputError(f"there is no encoding called {encoding!r}") from None
    except UnicodeError as error:
        raise InputError(f"it is not {encoding} text ({error}); pass --encoding") from None
    if "\0" in text:
        raise InputError(
            "it holds zero bytes or other binary data, and is neither a workbook nor Parquet;"
            " unpack it if it is packed, or pass --encoding"
        )
    return text.lstrip("\ufeff").encode(errors="replace")


def _with_line_feeds(data: bytes) -> bytes:
    """The text with each line, even the last, ended by one line feed."""
    if b"\r" in data:  # Python's csv module on Windows may double the carriage return.
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = data.removesuffix(b"\x1a")
    return data if data.endswith(b"\n") else data + b"\n"
