"""Weka's ARFF files, dense or sparse, with declared categories and row weights."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Literal, TypeAlias

from attrs import evolve, frozen

from dtref.columns import Column
from dtref.errors import InputError
from dtref.formats.tables.meaning import as_numbers, as_words
from dtref.formats.tables.numerals import non_numbers
from dtref.formats.tables.regular import split_regular
from dtref.formats.tables.sheet import Row, Texts, check_size, gather, shown

OPENING = re.compile(rb"(?:\s++|%[^\n]*+)*+@relation\b", re.IGNORECASE)

Type: TypeAlias = Literal["numeric", "text"] | tuple[str, ...]
"""A tuple lists the categories."""

# Text has no zero byte, so one tells the syntax from a quoted value that is spelt like it.
_MISSING, _OPEN, _CLOSE = "\0?", "\0{", "\0}"
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*|[{}'"]|[^\s,{}%'"][^\s,{}%]*+""")
_NOT_BARE = re.compile(r"""[\s{}'"%?]|,,|^,|,$""")
_NOT_PLAIN = re.compile(r"[\s}]")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_TYPES: dict[str, Type] = {
    **dict.fromkeys(("numeric", "real", "integer"), "numeric"),
    **dict.fromkeys(("string", "date"), "text"),
}


@frozen(eq=False)
class Attribute:
    """A column of cells and the type that the header declares for it."""

    cells: Texts
    type: Type

    def column(self, missing: frozenset[str], *, spelt: bool) -> Column:
        cells, absent = self.cells, missing | {_MISSING}
        if self.type == "numeric":
            if words := non_numbers(cells, ".") - absent:
                raise InputError(f"{cells.first(words)} is not a number; write ? if it is missing")
            return as_numbers(cells, absent, ".", spelt=spelt)
        if isinstance(self.type, str):
            return as_words(cells, absent)
        if strangers := set(cells.texts) - set(self.type) - absent:
            raise InputError(f"{cells.first(strangers)} is not among the values declared for it")
        declared = tuple(value for value in self.type if value not in absent)
        return evolve(as_words(cells, absent), declared=declared)


def read_arff(data: bytes) -> tuple[dict[str, Attribute], Attribute | None]:
    """The attributes, and the rows' weights if any row has one."""
    lines = enumerate(map(bytes.decode, io.BytesIO(data)), 1)
    rows = (
        (number, tokens)
        for number, line in lines
        if (tokens := _tokens(number, line.removesuffix("\n")))
    )
    types = _header(rows)
    check_size(data.count(b"\n") - len(types), len(types))
    first = list(islice(rows, 1))
    if first and (plain := _plain_columns(data, first[0][0], list(types))):
        return {cells.name: Attribute(cells, types[cells.name]) for cells in plain}, None
    zeros = [kind[0] if isinstance(kind, tuple) else "0" for kind in types.values()]
    body = ((number, _cells(number, tokens, zeros)) for number, tokens in chain(first, rows))
    *columns, weights = gather([*types, "{weight}"], body)
    if not len(weights.codes):
        raise InputError("there is no data after @data")
    attributes = {cells.name: Attribute(cells, types[cells.name]) for cells in columns}
    return attributes, None if weights.texts == ["1"] else Attribute(weights, "numeric")


def _plain_columns(data: bytes, first_row: int, names: list[str]) -> list[Texts] | None:
    """The columns, split all at once, if the rows hold nothing but bare values and commas."""
    body = data.split(b"\n", first_row - 1)[-1]
    if any(mark in body for mark in (b'"', b"'", b"{", b"%", b" ")):
        return None
    columns = []
    for cells in split_regular(data, ",", first_row - 1, names) or ():
        texts = list(cells.texts)
        if "?" in texts:
            texts[texts.index("?")] = _MISSING
        if "" in texts or _NOT_PLAIN.search("".join(texts)):
            return None
        columns.append(evolve(cells, texts=texts))
    return columns


def _tokens(number: int, line: str) -> Sequence[str]:
    if line and not _NOT_BARE.search(line):
        return line.split(",")
    tokens = []
    for token in _TOKEN.findall(line):
        if token in ("'", '"'):
            raise InputError(f"row {number}: a quote is left open")
        if token[0] in "'\"":
            tokens.append(re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), token[1:-1]))
        elif token[0] != "%":
            tokens.append("\0" + token if token in ("?", "{", "}") else token)
    return tokens


def _header(rows: Iterator[Row]) -> dict[str, Type]:
    types: dict[str, Type] = {}
    for number, (keyword, *rest) in rows:
        match keyword.lower(), rest:
            case "@relation", _:
                continue
            case "@data", [] if types:
                return types
            case "@attribute", [name, *_] if name in types:
                raise InputError(f"row {number}: a second attribute is called {shown(name)}")
            case "@attribute", [name, kind, *_] if kind.lower() in _TYPES:
                types[name] = _TYPES[kind.lower()]
            case "@attribute", [name, first, *values, last] if (first, last) == (_OPEN, _CLOSE):
                if not values or len(set(values)) < len(values) or "\0" in "".join(values):
                    raise InputError(f"row {number}: {shown(name)} must list each value once")
                types[name] = tuple(values)
            case _:
                raise InputError(
                    f"row {number}: expected @data, or @attribute with a name and then numeric,"
                    " string, date or {a list of values}"
                )
    raise InputError("there is no @data line")


def _cells(number: int, tokens: Sequence[str], zeros: Sequence[str]) -> list[str]:
    """A row's values and then its weight. Those that a sparse row leaves out are `zeros`."""
    weight = "1"
    if len(tokens) > 3 and (tokens[-3], tokens[-1]) == (_OPEN, _CLOSE):
        tokens, weight = tokens[:-3], tokens[-2]
    if (tokens[0], tokens[-1]) == (_OPEN, _CLOSE):
        places, values, tokens = tokens[1:-1:2], tokens[2:-1:2], list(zeros)
        valid = {int(p) for p in places if p.isdecimal() and len(p) < 9 and int(p) < len(zeros)}
        if not len(valid) == len(places) == len(values):
            raise InputError(
                f"row {number}: a sparse row needs pairs of an index below {len(zeros)} and a value"
            )
        for place, value in zip(places, values, strict=True):
            tokens[int(place)] = value
    if len(tokens) != len(zeros) or _OPEN in tokens or _CLOSE in tokens:
        raise InputError(
            f"row {number} does not have one value for each of {len(zeros)} attributes;"
            " write ? for a missing value, and quote any that holds a space or a brace"
        )
    return [*tokens, weight]
