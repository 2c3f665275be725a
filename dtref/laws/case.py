"""What a law speaks of: the counts of three variables, and conditions on those counts.

No condition uses a measure, so a wrong measure cannot excuse itself from a law.
"""

from collections.abc import Callable
from itertools import product
from math import prod
from typing import Any

from attrs import field, frozen

from dtref.measures.formulas import Number


@frozen
class Case:
    """A joint distribution of X, Y and Z. A variable that a law leaves out has one value."""

    counts: tuple[tuple[tuple[Number, ...], ...], ...]
    """Indexed `[x][y][z]`."""
    values: tuple[Number, ...] = ()
    """The number that each value of Y stands for, in the laws of means and spreads."""
    factor: Number = 1
    """The positive `k` of the laws of scaling."""

    def table(self, *axes: str) -> list[Any]:
        """The counts as nested lists, one level for each axis. `"XZ"` is the pair as one variable.

        >>> Case((((1, 2), (3, 4)),)).table("Z", "XY")
        [[1, 3], [2, 4]]
        """
        shape = len(self.counts), len(self.counts[0]), len(self.counts[0][0])
        order = ["XYZ".index(variable) for variable in "".join(axes)]
        cells: list[Any] = [0] * prod(shape[axis] for axis in order)
        for point in product(*map(range, shape)):
            place = 0
            for axis in order:
                place = place * shape[axis] + point[axis]
            cells[place] += self.counts[point[0]][point[1]][point[2]]
        for group in reversed(axes[1:]):
            width = prod(shape["XYZ".index(variable)] for variable in group)
            cells = [cells[start : start + width] for start in range(0, len(cells), width)]
        return cells


@frozen
class Condition:
    """A property of a case: a premise, or the equality case of a bound."""

    text: str
    variables: str
    holds: Callable[[Case], bool] = field(repr=False)
    vanishing: tuple[tuple[str, str, str], ...] = ()
    """Each `(A, B, C)` for which the condition makes `I(A;B|C)` zero."""


def _factorises(rows: list[list[int]]) -> bool:
    total, ys = sum(map(sum, rows)), list(map(sum, zip(*rows, strict=True)))
    return all(c * total == sum(row) * y for row in rows for c, y in zip(row, ys, strict=True))


def _certain(counts: list[int]) -> bool:
    return sum(map(bool, counts)) <= 1


def _two_rows(case: Case) -> bool:
    return [any(row) for row in case.table("X", "Y")] == [True, True]


CONSTANT = Condition("X takes one value only", "X", lambda case: _certain(case.table("X")))
VARIES = Condition("X takes at least two values", "X", lambda case: not CONSTANT.holds(case))
UNIFORM = Condition("X is uniform", "X", lambda case: len(set(case.table("X"))) == 1)
INDEPENDENT = Condition(
    "X and Y are independent", "XY", lambda case: _factorises(case.table("X", "Y"))
)
MARKOV = Condition(
    "X → Y → Z is a Markov chain",
    "XYZ",
    lambda case: all(map(_factorises, case.table("Y", "X", "Z"))),
    (("X", "Z", "Y"),),
)
RELABELLED = Condition(
    "Z is X with its values renamed",
    "XZ",
    lambda case: all(map(_certain, case.table("X", "Z") + case.table("Z", "X"))),
    (("X", "X", "Z"), ("Z", "Z", "X")),
)
# Two distributions are held as the two rows of the table of X against Y.
PAIR = Condition("p and q are distributions over the same outcomes", "XY", _two_rows)
SAME = Condition("p = q", "XY", INDEPENDENT.holds)
COVERED = Condition(
    "p and q are distributions, and q allows every outcome that p allows",
    "XY",
    lambda case: _two_rows(case) and all(q or not p for p, q in case.table("Y", "X")),
)
