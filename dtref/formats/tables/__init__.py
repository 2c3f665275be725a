"""Tables from files."""

import csv
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from attrs import evolve

from dtref.columns import Column, encode
from dtref.errors import InputError
from dtref.exact import exact
from dtref.trees import Table, Tree


def read_table(
    source: str | os.PathLike[str],
    target: str | None = None,
    *,
    ignore: Iterable[str] = (),
    categorical: Iterable[str] = (),
    weight: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    missing: Iterable[str] | None = None,
    sheet: str | None = None,
) -> Table:
    """The table in a file."""
    columns = _columns(source)
    return Table.of(
        columns, target or list(columns)[-1], weight, ignore=ignore, categorical=categorical
    )


def read_rows(
    source: str | os.PathLike[str],
    tree: Tree,
    *,
    encoding: str | None = None,
    delimiter: str | None = None,
    missing: Iterable[str] | None = None,
    sheet: str | None = None,
) -> dict[str, Column]:
    """The columns of a file that a tree reads."""
    return _columns(source)


def _columns(source: str | os.PathLike[str]) -> dict[str, Column]:
    try:
        text = sys.stdin.read() if source == "-" else Path(source).read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from None
    columns = {}
    for name, *cells in zip(*filter(None, csv.reader(text.splitlines())), strict=True):
        words = [None if cell in ("", "?") else cell for cell in cells]
        try:
            spelt = {exact(word): word for word in words if word}
            column = encode([word and exact(word) for word in words], name)
            columns[name] = evolve(column, spellings=tuple(spelt[n] for n in sorted(spelt)))
        except InputError:
            columns[name] = encode(words, name)
    return columns
