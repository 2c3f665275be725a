"""Nodes that are held in arrays. A `Node`, with its exact numbers, is made when it is asked for."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import overload

from attrs import astuple, frozen

from dtref.columns import Array
from dtref.trees.routes import Routes
from dtref.trees.tree import Node, Tree


@frozen(eq=False, repr=False, slots=False)
class Lazy(Sequence[Node]):
    """It behaves as a tuple of nodes. None of them has surrogates."""

    @abstractmethod
    def _node(self, place: int) -> Node: ...

    @property
    def predictions(self) -> Array | None:
        """The place of each node's class, or its number, if an array of those is exact."""
        return None

    @cached_property
    def routes(self) -> Routes:
        return Routes.of(self)

    def links(self) -> list[tuple[int, ...]]:
        children = tuple(self.routes.children.tolist())
        spans = zip(self.routes.firsts.tolist(), self.routes.arities.tolist(), strict=True)
        return [children[first : first + arity] for first, arity in spans]

    @overload
    def __getitem__(self, place: int) -> Node: ...
    @overload
    def __getitem__(self, place: slice) -> tuple[Node, ...]: ...
    def __getitem__(self, place: int | slice) -> Node | tuple[Node, ...]:
        if isinstance(place, slice):
            return tuple(self[each] for each in range(len(self))[place])
        if (node := self._made[place]) is None:
            node = self._made[place] = self._node(range(len(self))[place])
        return node

    def __iter__(self) -> Iterator[Node]:
        return map(self.__getitem__, range(len(self)))

    def __eq__(self, other: object) -> bool:
        return tuple(self) == tuple(other) if isinstance(other, Lazy | tuple) else NotImplemented

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """It is pickled without what it has cached."""
        return type(self), astuple(self, recurse=False)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(tuple(self))

    @cached_property
    def _made(self) -> list[Node | None]:
        return [None] * len(self)


def routes_of(tree: Tree) -> Routes:
    return tree.nodes.routes if isinstance(tree.nodes, Lazy) else Routes.of(tree.nodes)
