"""Reading a file to train on, or to predict for."""

import os
from collections.abc import Iterable

from attrs import evolve

from dtref.columns import Column
from dtref.columns.named import find_name, find_names, names_like
from dtref.errors import InputError
from dtref.formats.tables.meaning import Reading
from dtref.formats.tables.sheet import shown
from dtref.formats.tables.source import Source, open_source
from dtref.trees import Table, Tree
from dtref.trees.lazy import routes_of
from dtref.trees.predict import all_channels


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
    """The table in a file, or on standard input if `source` is `"-"`.

    The target is by default the last column that is neither ignored nor the weight. Numbers are
    exactly the decimals written. `missing` replaces the spellings of a missing value, except that
    an empty cell always is one. Whatever could be read in two ways raises `InputError`.

    >>> from dtref import datasets
    >>> table = read_table(datasets.path("playtennis"), ignore=["Day"])
    >>> len(table), table.target.name, table.column("Wind").labels
    (14, 'PlayTennis', ('Strong', 'Weak'))
    """
    with open_source(source, encoding, delimiter, missing, sheet) as file:
        return table_in(file, target, ignore, categorical, weight)


def table_in(
    file: Source,
    target: str | None,
    ignore: Iterable[str],
    categorical: Iterable[str],
    weight: str | None,
    usual_target: str | None = None,
) -> Table:
    """The table in an open file. If `usual_target` is among its columns, that is the default."""
    if len(file.names) < 2:
        raise InputError(
            f"there is only one column, {shown(''.join(file.names))}, and a table needs a"
            " feature and a target; pass --delimiter if it should be split"
        )
    ignored, categories = find_names(ignore, file.names), find_names(categorical, file.names)
    weight = None if weight is None else find_name(weight, file.names)
    names = [name for name in file.names if name not in ignored and name != weight]
    if not names:
        raise InputError("every column is ignored")
    default = usual_target if usual_target in names else names[-1]
    target = default if target is None else find_name(target, file.names)
    if target not in names:
        raise InputError(f"the target {shown(target)} cannot also be ignored or be the weight")
    if weight is not None and file.weights is not None:
        raise InputError("its rows have weights of their own, so --weight cannot be used")
    columns = {
        name: file.column(name, "codes" if name in categories else "detect", name == target)
        for name in names
    }
    weights = file.weights if weight is None else file.column(weight, "numbers", False)
    return Table.of(columns, target, weights, categorical=categories & set(names))


def held_out_in(file: Source, training: Table, weight: str | None) -> Table:
    """The table in an open file, with each column found by name and read as it was in training."""

    def read(like: Column) -> Column:
        worded = any(isinstance(level, str) for level in like.levels[-1:])  # Words sort last.
        reading: Reading = "numbers" if like.kind == "numeric" else "words" if worded else "either"
        return evolve(
            file.column(find_name(like.name, file.names), reading, like is training.target),
            name=like.name,
        )

    weights = (
        file.weights
        if weight is None
        else file.column(find_name(weight, file.names), "numbers", False)
    )
    known = set(file.names)
    present = (c for c in training.features if c.name in known or names_like(c.name, known))
    return Table.of({like.name: read(like) for like in present}, read(training.target), weights)


def read_rows(
    source: str | os.PathLike[str],
    tree: Tree,
    *,
    encoding: str | None = None,
    delimiter: str | None = None,
    missing: Iterable[str] | None = None,
    sheet: str | None = None,
) -> dict[str, Column]:
    """The columns of a file that a tree tests, each read as it was in training, for `predict`.

    They are matched by name, and others may be absent. If the tree tests none, the first column is
    given, so that the rows can be counted.

    >>> from dtref import datasets, fit
    >>> sorted(read_rows(datasets.path("fight"), fit(datasets.load("fight"))))
    ['blood', 'weapon']
    """
    with open_source(source, encoding, delimiter, missing, sheet, blank_rows=True) as file:
        return rows_in(file, tree)


def rows_in(file: Source, tree: Tree) -> dict[str, Column]:
    """The columns of an open file that a tree tests."""
    readings = _readings(tree) or dict.fromkeys(file.names[:1], "words")
    return {
        feature: file.column(find_name(feature, file.names), reading, False)
        for feature, reading in readings.items()
    }


def _readings(tree: Tree) -> dict[str, Reading]:
    """How each tested feature was read, to judge by its kind and by the values in its tests."""
    numeric = {feature.name for feature in tree.features if feature.kind == "numeric"}
    channels = all_channels(tree, routes_of(tree))
    numeric |= {channel.feature for channel in channels if channel.categories is None}
    worded = {c.feature for c in channels if any(isinstance(v, str) for v in c.categories or ())}
    return {
        name: "numbers" if name in numeric else "words" if name in worded else "either"
        for name in (channel.feature for channel in channels)
    }
