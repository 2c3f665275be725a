"""Sending many rows through a tree's tests at once. Floats decide wherever they can be sure."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np
from attrs import frozen

from dtref.columns import Array, Column, Label
from dtref.errors import InputError
from dtref.exact import exact
from dtref.exact.real import approximate
from dtref.trees.keys import ranges
from dtref.trees.sample import UNKNOWN, UNSEEN
from dtref.trees.tree import Cut, Node


@frozen
class Channel:
    """A feature as tests read it: as a number, or as a place in a list of categories."""

    feature: str
    categories: tuple[Label, ...] | None = None


@frozen(eq=False)
class Cells:
    """Rows to be routed. Channel `c` of row `r` is `floats[r * step + offsets[c]]`, or NaN."""

    floats: Array
    step: int
    offsets: Array
    size: int
    precision: type
    """The coarsest type of float that any of the numbers came in."""
    faithful: bool
    """Whether different numbers are different floats."""
    value: Callable[[int, int], Label | None]
    """The exact value of a row and channel."""

    @staticmethod
    def of_columns(
        columns: Mapping[str, Column], channels: Sequence[Channel], size: int, loosely: bool = True
    ) -> "Cells":
        """Unless `loosely`, a category matches only itself, as it does while a tree is grown."""
        floats = np.empty((len(channels), size))
        read = [
            columns[c.feature].as_numeric() if c.categories is None else columns[c.feature]
            for c in channels
        ]
        precisions, faithful = [np.dtype(float)], True
        for line, channel, column in zip(floats, channels, read, strict=True):
            if channel.categories is not None:
                levels = matching(column, channel.categories, loosely)
            elif column.kind == "numeric":
                levels = column.floats
                faithful &= bool((levels[1:] != levels[:-1]).all())
                precisions.append(levels.dtype)
            else:
                shown = next((v for v in column.labels if _loose(v) is v), column.labels[0])
                raise InputError(
                    f"the tree compares {column.name!r} with a number, but it holds {shown!r}"
                )
            np.append(levels.astype(float), np.nan).take(column.codes, out=line, mode="clip")

        def value(row: int, place: int) -> Label | None:
            categories, cell = channels[place].categories, floats[place, row]
            if categories is not None and cell >= 0:
                return categories[int(cell)]
            return read[place].value(read[place].codes[row])

        offsets = np.arange(len(channels)) * size
        return Cells(floats.ravel(), 1, offsets, size, min(precisions).type, faithful, value)

    @staticmethod
    def of_floats(matrix: Array, places: Sequence[int]) -> "Cells":
        """Rows of floats, read where they are. Channel `c` is the column `places[c]`."""

        def value(row: int, place: int) -> Label | None:
            number = matrix[row, places[place]]
            return None if number != number else exact(number)

        flat, offsets = np.ascontiguousarray(matrix).ravel(), np.array(places, dtype=np.intp)
        return Cells(flat, matrix.shape[1], offsets, len(matrix), matrix.dtype.type, True, value)


def matching(column: Column, values: Sequence[Label], loosely: bool = True) -> Array:
    """The place in `values` of each level of a column, or -1.

    Files and JSON blur types, so `loosely`, text matches the number or truth value that it spells.
    """
    same = {(isinstance(value, bool), value): place for place, value in enumerate(values)}
    alike = {(isinstance(value, str), _loose(value)): place for place, value in enumerate(values)}

    def place(code: int) -> int:
        level = column.value(code)
        assert level is not None
        for form in (column.labels[code], level):
            if (key := (isinstance(form, bool), form)) in same:
                return same[key]
        if not loosely:
            return -1
        if isinstance(level, str):
            return alike.get(
                (False, _loose(level)), same.get((False, unicodedata.normalize("NFC", level)), -1)
            )
        return alike.get((True, _loose(level)), alike.get((False, _loose(level)), -1))

    return np.array([place(code) for code in range(len(column.levels))], dtype=np.intp)


def _loose(value: Label) -> Label:
    if isinstance(value, bool) or str(value).lower() in ("true", "false"):
        return str(value).lower()
    try:
        return exact(value)
    except InputError:
        return value


@frozen(eq=False)
class Routes:
    """A tree's tests as arrays, with an entry for each node."""

    channels: tuple[Channel, ...]
    channel: Array
    """Which one a node reads; -1 for a leaf."""
    limit: Array
    """A cut's threshold, nearly."""
    slack: Array
    """How nearly. It is infinite for a test of groups."""
    missing: Array
    arities: Array
    children: Array
    """Those of each node in turn."""
    members: Array
    """Three lines: a node, a place among its channel's categories, and the branch for that."""

    @staticmethod
    def of(nodes: Sequence[Node]) -> "Routes":
        places: dict[tuple[str, bool], int] = {}
        categories: dict[int, dict[Label, int]] = {}
        entries, members = [], []
        for place, node in enumerate(nodes):
            if (test := node.test) is None:
                entries.append((-1, 0.0, UNKNOWN))
                continue
            channel = places.setdefault((test.feature, isinstance(test, Cut)), len(places))
            limit = np.nan
            if isinstance(test, Cut):
                limit = (
                    test.threshold
                    if isinstance(test.threshold, float)
                    else approximate(test.threshold)
                )
            else:
                known = categories.setdefault(channel, {})
                for branch, group in enumerate(test.groups):
                    members += [(place, known.setdefault(v, len(known)), branch) for v in group]
            entries.append((channel, limit, UNKNOWN if test.missing is None else test.missing))
        reads, limits, missing = map(np.array, zip(*entries, strict=True))
        return Routes(
            tuple(
                Channel(name, None if cut else tuple(categories[c]))
                for (name, cut), c in places.items()
            ),
            reads,
            limits,
            np.where(np.isnan(limits), np.inf, rounding_error(limits, np.float64)),
            missing,
            np.array([len(node.children) for node in nodes]),
            np.array([child for node in nodes for child in node.children], dtype=np.intp),
            np.array(members, dtype=np.intp).reshape(-1, 3).T,
        )

    @cached_property
    def firsts(self) -> Array:
        """Where each node's children begin."""
        firsts: Array = self.arities.cumsum() - self.arities
        return firsts

    def children_of(self, places: Array, arities: Array) -> Array:
        """The first `arities` children of each of these nodes, one node after another."""
        return self.children.take(ranges(self.firsts.take(places), arities))

    @cached_property
    def _lookup(self) -> Callable[[Array, Array], Array]:
        """The branch for a node and a category, from a full table if that is small."""
        node, category, branch = self.members
        width = max((len(c.categories or ()) for c in self.channels), default=0) + 1
        keys = node * width + category + 1  # The place -1, of an unseen category, has a key too.
        if (size := len(self.channel) * width) <= 64 * len(keys) + (1 << 16):
            table = np.full(size, UNSEEN, dtype=np.int32)
            table[keys] = branch
            return lambda nodes, places: table.take(nodes * width + places + 1)
        order = keys.argsort()
        keys, branch = keys.take(order), branch.take(order)

        def search(nodes: Array, places: Array) -> Array:
            wanted = nodes * width + places + 1
            found = keys.searchsorted(wanted).clip(max=len(keys) - 1)
            return np.where(keys.take(found) == wanted, branch.take(found), UNSEEN)

        return search

    def router(self, nodes: Sequence[Node], cells: Cells) -> Callable[[Array, Array], Array]:
        """A function from inner nodes and their rows to branches, or `UNKNOWN` or `UNSEEN`."""
        slack = self.slack + rounding_error(self.limit, cells.precision)
        offsets = np.append(cells.offsets, 0).take(self.channel)
        grouped = np.isnan(self.limit)

        def exactly(place: int, row: int) -> int:
            test = nodes[place].test
            assert isinstance(test, Cut)
            return test.branch(cells.value(row, self.channel[place])) or 0

        def route(places: Array, rows: Array) -> Array:
            values = cells.floats.take(rows * cells.step + offsets.take(places))
            with np.errstate(all="ignore"):
                gap = values - self.limit.take(places)
            branches: Array = (gap > 0).astype(np.intp)
            sure = np.abs(gap, out=gap) > slack.take(places)
            if sure.all():
                return branches
            lacking, by_group = np.isnan(values), grouped.take(places)
            branches[lacking] = self.missing.take(places[lacking])
            chosen = (by_group & ~lacking).nonzero()[0]
            branches[chosen] = self._lookup(
                places.take(chosen), values.take(chosen).astype(np.intp)
            )
            close = (~(sure | lacking | by_group)).nonzero()[0]
            cases = places.take(close) + 1j * (
                np.nan_to_num(values) if cells.faithful else rows
            ).take(close)
            _, firsts, which = np.unique(cases, return_index=True, return_inverse=True)
            answers = [exactly(places[i], rows[i]) for i in close.take(firsts)]
            branches[close] = np.array(answers, dtype=np.intp).take(which)
            return branches

        return route


def rounding_error(numbers: Array, precision: type) -> Array:
    """More than the distance from each float to the number that it was rounded from."""
    kind = np.finfo(precision)
    sizes = np.nan_to_num(np.abs(numbers, dtype=float), posinf=0)
    error: Array = 2 * float(kind.eps) * sizes + 2 * float(kind.smallest_subnormal)
    return error
