"""What a tree is: a flat sequence of nodes, so that no depth is too much for it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Protocol, TypeAlias, runtime_checkable

from attrs import field, frozen

from dtref.columns import Kind, Label
from dtref.errors import InputError
from dtref.exact import Rational
from dtref.trees.rules import Rules, Task


@frozen
class Cut:
    """Values up to the threshold take branch 0, and larger ones take branch 1."""

    feature: str
    threshold: Rational | float
    """Exact. The only float is `math.inf`, which separates known values from missing ones."""
    missing: int | None = None
    """The branch for a missing value, if the test names one."""
    strict: bool = False
    """Whether the threshold itself takes branch 1."""

    @property
    def arity(self) -> int:
        return 2

    def branch(self, value: Label | None) -> int | None:
        """The branch that an exact value takes."""
        if value is None:
            return self.missing
        if isinstance(value, str):
            raise InputError(f"{self.feature!r} is compared with a number, but holds {value!r}")
        return int(value >= self.threshold if self.strict else value > self.threshold)


@frozen
class Groups:
    """The values in `groups[i]` take branch `i`."""

    feature: str
    groups: tuple[tuple[Label, ...], ...]
    missing: int | None = None
    """The branch for a missing value, if the test names one."""

    @property
    def arity(self) -> int:
        return len(self.groups)

    @cached_property
    def _branch_of(self) -> dict[Label, int]:
        return {value: branch for branch, group in enumerate(self.groups) for value in group}

    def branch(self, value: Label | None) -> int | None:
        """The branch that a value takes; `None` if no group has it."""
        return self.missing if value is None else self._branch_of.get(value)


Test: TypeAlias = Cut | Groups
KNOWN_OR_MISSING = math.inf


@frozen
class Surrogate:
    """A stand-in test for rows that lack the value that their node asks for."""

    test: Test
    branches: tuple[int, ...]
    """The node's branch for each branch of the stand-in."""


@frozen
class Node:
    """A leaf, or a test with a child for each branch. Other programs' trees may lack the counts."""

    test: Test | None = None
    children: tuple[int, ...] = ()
    """Places in `Tree.nodes`."""
    prediction: Label | None = None
    """An inner node's serves for the categories that it never saw."""
    weight: Rational | None = None
    """The weight of the training rows that reach it."""
    counts: tuple[Rational, ...] | None = None
    """That weight for each of `Tree.classes`."""
    surrogates: tuple[Surrogate, ...] = ()


@runtime_checkable
class Linked(Protocol):
    """Nodes that can give their shape without being made."""

    def links(self) -> Sequence[Sequence[int]]:
        """The children of each node."""


@frozen
class Feature:
    """A column that a tree was trained on."""

    name: str
    kind: Kind


@frozen
class Tree:
    """A decision tree. `nodes[0]` is the root.

    >>> stump = Tree((Node(Cut("x", 5), (1, 2)), Node(prediction="low"), Node(prediction="high")))
    >>> stump.depth, stump.leaf_count
    (1, 2)
    """

    nodes: Sequence[Node] = field(eq=tuple)
    features: tuple[Feature, ...] = ()
    """Every training column in order, used or not. Empty if they are not known."""
    target: str | None = None
    classes: tuple[Label, ...] = ()
    """Empty for regression, and where they are not known."""
    rules: Rules | None = None
    rounded: bool = False
    """Whether any fractional weight was rounded, as `Rules.weight_bits` allows."""

    def __str__(self) -> str:
        from dtref.present.outline import to_text

        return to_text(self)

    def _repr_svg_(self) -> str:
        from dtref.present.picture import to_svg

        return to_svg(self)

    @property
    def task(self) -> Task:
        return self.rules.task if self.rules else "classification"

    @cached_property
    def _links(self) -> Sequence[Sequence[int]]:
        nodes = self.nodes
        return nodes.links() if isinstance(nodes, Linked) else [node.children for node in nodes]

    def walk(self, start: int = 0) -> Iterator[tuple[int, int]]:
        """The place and depth of each node from `start` down, each before its children."""
        waiting = [(start, 0)]
        while waiting:
            place, depth = waiting.pop()
            yield place, depth
            waiting += [(child, depth + 1) for child in reversed(self._links[place])]

    @cached_property
    def depth(self) -> int:
        """The most tests on any path."""
        return max(depth for _, depth in self.walk())

    @cached_property
    def leaf_count(self) -> int:
        return sum(not children for children in self._links)

    @cached_property
    def parents(self) -> Mapping[int, int]:
        """The place of the parent of each node but the root."""
        return {child: place for place, children in enumerate(self._links) for child in children}

    @cached_property
    def _branches(self) -> Mapping[int, int]:
        return {child: branch for children in self._links for branch, child in enumerate(children)}

    def path(self, place: int) -> tuple[tuple[Test, int], ...]:
        """The tests from the root down to a node, each with the branch taken."""
        steps = []
        while place:
            place, branch = self.parents[place], self._branches[place]
            test = self.nodes[place].test
            assert test is not None
            steps.append((test, branch))
        return tuple(reversed(steps))
