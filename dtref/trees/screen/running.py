"""Running sums along the order of each feature, for a batch of neighbouring nodes.

A *lane* is one feature at one node. Arrays have a line for each feature, and along it the nodes
follow one another. A lane has a position for each row, found by sorting; or, where a feature has
few values, a position for each value, found by counting.
"""

from functools import cached_property

import numpy as np
from attrs import frozen

from dtref.columns import Array
from dtref.trees.keys import sum_by
from dtref.trees.screen.amounts import Amounts, Sums
from dtref.trees.table import ROWS_AT_ONCE

PIECE_CELLS = 1 << 17
"""About how many positions are worked on at once."""


@frozen(eq=False)
class Running:
    """Lanes, with the sums of the rows up to and including each position."""

    features: Array
    starts: Array
    widths: Array
    codes: Array
    ends: Array
    """Whether a position holds the last row with its code."""
    left: Sums
    whole: Sums
    """The node's own sums, at each position."""
    order: Array | None = None
    """The batch's row at each position, if that was needed."""

    def spread(self, by_lane: Array) -> Array:
        """A value for each lane, repeated at each of its positions."""
        return by_lane.repeat(self.widths, axis=-1)

    def lanes(self, flat: Array) -> tuple[Array, Array]:
        """The line and node of positions in the flattened arrays."""
        lines, positions = np.divmod(flat, self.ends.shape[1])
        return lines, self.starts.searchsorted(positions, "right") - 1

    def lane_of(self, flat: Array) -> Array:
        """The place of each such position's lane, in a flattened array with an entry for each."""
        line, node = self.lanes(flat)
        lane: Array = line * len(self.starts) + node
        return lane

    def at(self, flat: Array, array: Array) -> Array:
        """An array's entries at such positions. One with a single line serves for every line."""
        return array.take(flat if array.ndim == 2 else flat % len(array))


@frozen(eq=False, slots=False)
class Batch:
    """The nodes `first` up to `last` of a frontier."""

    amounts: Amounts
    first: int
    last: int

    @cached_property
    def nodes(self) -> slice:
        return slice(self.first, self.last)

    @cached_property
    def span(self) -> slice:
        frontier = self.amounts.frontier
        return slice(int(frontier.starts[self.first]), int(frontier.ends[self.last - 1]))

    @cached_property
    def rows(self) -> Array:
        return self.amounts.frontier.rows[self.span]

    @cached_property
    def sizes(self) -> Array:
        return self.amounts.frontier.sizes[self.nodes]

    @cached_property
    def starts(self) -> Array:
        starts: Array = self.amounts.frontier.starts[self.nodes] - self.span.start
        return starts

    @cached_property
    def node_of_row(self) -> Array:
        nodes: Array = self.amounts.frontier.nodes[self.span] - self.first
        return nodes

    @cached_property
    def classes(self) -> int:
        return int(self.amounts.classes[self.nodes].max())

    @cached_property
    def integer(self) -> type:
        """The narrowest type that holds the sums, and the squares of counts."""
        plain = self.amounts.weights is None and self.amounts.values is None
        return np.int32 if plain and self.sizes.max() < 46_000 else np.int64

    def _own(self, array: Array | None) -> Array | None:
        return None if array is None else array[self.span]

    def _sums_by(self, keys: Array, size: int, features: Array | None = None) -> Sums:
        """The sums for each key below `size`; with features, for each key plus a feature's code."""
        labels, weights, values = map(
            self._own, (self.amounts.labels, self.amounts.weights, self.amounts.values)
        )

        def total(keys: Array, amounts: Array | None, size: int) -> Array:
            step = max(1, PIECE_CELLS // len(keys))
            if features is None:
                return _total(keys, amounts, size)[None]
            pieces = (self._codes(features[at : at + step]) for at in range(0, len(features), step))
            if step == 1:
                return np.array([_total(keys + codes, amounts, size) for codes in pieces])
            lines = keys + np.arange(0, min(step, len(features)) * size, size)[:, None]
            sums = [_total(lines[: len(c)] + c, amounts, len(c) * size) for c in pieces]
            return np.concatenate(sums).reshape(-1, size)

        if labels is None:
            rows = total(keys, None, size)
            weight = rows if weights is None else total(keys, weights, size)
            return Sums(rows, weight, [total(keys, values, size)])
        parts = total(keys + labels * np.intp(size), weights, self.classes * size)
        parts = parts.astype(self.integer, copy=False).reshape(-1, self.classes, size)
        weight = parts.sum(axis=1, dtype=parts.dtype)
        rows = weight if weights is None else total(keys, None, size)
        return Sums(rows, weight, list(parts.swapaxes(0, 1)))

    @cached_property
    def totals(self) -> Sums:
        """The sums of each node."""
        return self._sums_by(self.node_of_row, len(self.sizes)).map(np.ravel)

    @cached_property
    def _whole(self) -> Sums:
        return self.totals.map(lambda total: total.repeat(self.sizes))

    @cached_property
    def _before(self) -> Sums:
        """The sums of the earlier nodes, at each row. Overflow cancels when they are taken off."""
        return self.totals.map(lambda t: (t.cumsum(dtype=t.dtype) - t).repeat(self.sizes))

    @cached_property
    def _rows_so_far(self) -> Array:
        counted: Array = np.arange(1, len(self.rows) + 1, dtype=self.integer) - self._before.rows
        return counted

    @cached_property
    def _all_codes(self) -> Array:
        records = self.amounts.frontier.table.records
        codes = np.empty((records.shape[1], len(self.rows)), dtype=records.dtype)
        for start in range(0, len(self.rows), ROWS_AT_ONCE):
            block = slice(start, start + ROWS_AT_ONCE)
            codes[:, block] = records.take(self.rows[block], axis=0).T
        return codes

    def _codes(self, features: Array) -> Array:
        if features[-1] - features[0] == len(features) - 1:
            return self._all_codes[features[0] : features[-1] + 1]
        return self._all_codes.take(features, axis=0)

    def by_counting(self, features: Array, width: int) -> Running:
        """Lanes with a position for each code below `width`."""
        lines, nodes = len(features), len(self.sizes)
        cells = self._sums_by(self.node_of_row * width, nodes * width, features)
        left = cells.map(
            lambda c: c.reshape(-1, width).cumsum(axis=1, dtype=c.dtype).reshape(lines, -1)
        )
        return Running(
            features,
            starts=np.arange(0, nodes * width, width),
            widths=np.full(nodes, width),
            codes=np.arange(nodes * width) % width,
            ends=cells.rows.reshape(lines, -1) > 0,
            left=left,
            whole=self.totals.map(lambda total: total.repeat(width)),
        )

    @cached_property
    def _load(self) -> tuple[Array, int]:
        """What a key carries, and in how many bits: a row's class, or else its place."""
        if self.amounts.labels is not None and self.amounts.weights is None:
            return self.amounts.labels[self.span], (self.classes - 1).bit_length()
        return np.arange(len(self.rows)), (len(self.rows) - 1).bit_length()

    @cached_property
    def _frames(self) -> dict[int, Array]:
        """The keys with room for a code of so many bits."""
        return {}

    def by_sorting(self, features: Array, width: int) -> Running:
        """Lanes with a position for each row. Node, code and what the row adds sort as one key."""
        labels, weights, values = map(
            self._own, (self.amounts.labels, self.amounts.weights, self.amounts.values)
        )
        load_bits, code_bits = self._load[1], (width - 1).bit_length()
        fits = load_bits + code_bits + (len(self.sizes) - 1).bit_length() <= 32
        key = np.uint32 if fits else np.int64
        if code_bits not in self._frames:
            self._frames[code_bits] = (
                self.node_of_row << code_bits + load_bits | self._load[0]
            ).astype(key)
        keys: Array = np.left_shift(self._codes(features), load_bits, dtype=key, casting="unsafe")
        keys |= self._frames[code_bits]
        keys.sort(axis=1)

        signed = np.int32 if fits else np.int64
        carried: Array = (keys & (1 << load_bits) - 1).view(signed)
        keys >>= load_bits
        ends = np.ones(keys.shape, dtype=bool)
        np.not_equal(keys[:, :-1], keys[:, 1:], out=ends[:, :-1])
        keys &= (1 << code_bits) - 1
        keys = keys.view(signed)

        def running(amounts: Array, before: Array) -> Array:
            sums: Array = amounts.cumsum(axis=1, dtype=self.integer)
            sums -= before
            return sums

        before, weight = self._before, self._rows_so_far
        if weights is not None:
            weights = weights.take(carried)
            weight = running(weights, before.weight)
        if labels is None:
            assert values is not None
            parts = [running(values.take(carried), before.parts[0])]
        else:
            labels = carried if weights is None else labels.take(carried)
            parts, rest = [], weight
            for label in range(1, self.classes):
                member = labels if self.classes == 2 else labels == label
                parts.append(
                    running(member if weights is None else member * weights, before.parts[label])
                )
                rest = rest - parts[-1]
            parts.insert(0, rest)
        left = Sums(self._rows_so_far, weight, parts)
        return Running(features, self.starts, self.sizes, keys, ends, left, self._whole, carried)


def _total(keys: Array, amounts: Array | None, size: int) -> Array:
    """The sum of the amounts, or of ones, for each key. They repeat along each line of keys."""
    if amounts is None:
        return np.bincount(keys.ravel(), minlength=size)
    return sum_by(keys.ravel(), np.broadcast_to(amounts, keys.shape).ravel(), size)
