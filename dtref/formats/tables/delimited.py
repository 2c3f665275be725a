"""CSV and its kin: from text to columns of cells."""

import csv
import io
import re
from collections.abc import Iterator

from dtref.errors import InputError
from dtref.formats.tables.regular import split_regular
from dtref.formats.tables.sheet import MAX_CELL, Row, Texts, find_header, gather

DELIMITERS = ",;\t|"

_NAMED = {"tab": "\t", "\\t": "\t", "space": " "}
_DECLARED = re.compile(rb'"?sep=([ -~\t])"?[,;\t]*(?=\n)', re.IGNORECASE)
_SAMPLE_BYTES = 1 << 14
_LARGE_BYTES = 1 << 16
_LONGEST_LINE = 32 << 20


def read_delimited(data: bytes, delimiter: str | None) -> tuple[list[Texts], int, str]:
    """The columns of UTF-8 text whose lines end in a line feed, its header's row and delimiter."""
    if declared := _DECLARED.match(data):
        data, delimiter = data[declared.end() :], delimiter or declared[1].decode()
    delimiter = _NAMED.get(delimiter, delimiter) if delimiter else _detect(data)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"the delimiter must be one character, or 'tab', not {delimiter!r}")
    number, names = find_header(rows_of(data, delimiter))
    if len(names) == 1 and b'\n""\n' in data:  # How pandas writes a lone missing cell.
        return read_delimited(re.sub(rb'(?<=\n)""(?=\n)', b"?", data), delimiter)
    sheet = split_regular(data, delimiter, number, names) if len(data) > _LARGE_BYTES else None
    body = (row for row in rows_of(data, delimiter) if row[0] > number)
    return sheet or gather(names, body), number, delimiter


def _detect(data: bytes) -> str:
    sample = data[:_SAMPLE_BYTES].decode(errors="ignore")
    sample = sample.rpartition("\n")[0] or sample
    present = [delimiter for delimiter in DELIMITERS if delimiter in sample] or [","]
    if len(present) == 1:
        return present[0]
    from clevercsv import Detector

    dialect = Detector().detect(sample, delimiters=present)
    if dialect is None or not dialect.delimiter:
        choices = " or ".join(map(repr, present))
        raise InputError(f"cannot tell whether the delimiter is {choices}; pass --delimiter")
    return str(dialect.delimiter)


def rows_of(data: bytes, delimiter: str) -> Iterator[Row]:
    """Each row, numbered by the line on which it ends. An empty line has one empty cell."""
    if b'"' in data and b'" ' in data and delimiter != " ":
        # Strict reading catches a quote left open, but allows no space after a closing one.
        edge = re.escape(delimiter.encode()) + b"\n"
        data = re.sub(rb'((?<![^%b]) *+"(?:[^"]++|"")*+") *+' % edge, rb"\1", data)
    file = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="\n")
    reader = csv.reader(_lines(file), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 0
    try:
        for cells in reader:
            number = reader.line_num
            yield number, cells or [""]
    except csv.Error as error:
        cause = (
            f"a cell is past the limit of {MAX_CELL:,} characters, or a quote is left open"
            if "limit" in str(error)
            else 'a quoted cell is not closed, or text follows it; write "" for a quote inside one'
        )
        raise InputError(f"row {number + 1}: {cause}") from None


def _lines(file: io.TextIOBase) -> Iterator[str]:
    while line := file.readline(_LONGEST_LINE):
        if len(line) == _LONGEST_LINE:
            raise InputError(f"a line is past the limit of {_LONGEST_LINE >> 20} MB")
        yield line
