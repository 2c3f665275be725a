"""Tables and counts aimed at the places where tree learners go wrong."""

from collections.abc import Callable, Sequence
from itertools import product
from random import Random
from typing import Any, get_args

import numpy as np
from attrs import evolve, frozen

from dtref.columns import Kind
from dtref.oracle.check.cases import (
    DIVERGENCES,
    OF_ONE,
    OF_TWO,
    SPREADS,
    Cell,
    FitCase,
    MeasureCase,
    flat,
    tupled,
)
from dtref.oracle.diagnosis.scores import Candidates, Impurity, gain, gain_ratio, impurity_of
from dtref.trees import CART, Rules

Scale = Callable[[int], float]
"""Turns the small whole numbers 0, 1, 2, … into the values of a column."""

MOST_ROWS = 300
CLOSEST = 3e-9
"""Scores that are nearer than this could pass for equal in a right program."""
PLAIN: Scale = float
SCALES: tuple[Scale, ...] = (
    lambda k: k - 3.0,
    lambda k: -1.0 - 7 * k,
    lambda k: (k + 1) / 10,
    lambda k: (127 * k - 254) / 100,
    lambda k: float(k**3 + 7 * k + 2),  # Text order is not numeric order.
    lambda k: k / 1e9,
    lambda k: (k + 1) / 1e5,
    lambda k: (1e6 + k) / 1e6,
    lambda k: (k - 1) * 1e9,
    lambda k: 1_700_000_000.0 + k,
    lambda k: (k // 2 * 1e6 + k % 2) / 1e6,  # Near ties.
)
EXTREME_SCALES: tuple[Scale, ...] = (
    lambda k: 1 + k * 2.0**-52,
    lambda k: 1 + k * 2.0**-23,
    lambda k: 2.0**53 + 2 * k,
    lambda k: k * 5e-324,
    lambda k: 1.7e308 - k * 1e305,
    lambda k: (-1) ** k * (1.7e308 - k * 1e305),
)
CATEGORIES = (
    tuple("uvwxyzijklmn"),
    ("1", "10", "2", "0", "11", "-1", "01", "1.0", "20", "3", "100", "9"),
    ("a", "A", "ab", "b", "a b", "ba", "B", "abc", "bc", "c", "Ab", "aa"),
)
CLASSES = (tuple("pqrstdefghoc"), ("0", "1", "2", "10", "-1", "3", "4", "5", "6", "7", "8", "9"))
AWKWARD = ("", "None", "null", "NaN", "?", "constructor", "__proto__", " ", 'a"b', "é", "\\", "a,b")
WEIGHTS = ((1.0, 2.0, 3.0), (1.0, 1.0, 10.0, 100.0), (0.25, 0.5, 1.0, 1.5), (0.1, 0.2, 0.7))
LIMITS = {
    "max_depth": (1, 1, 2, 2, 3, 4),
    "max_leaves": (2, 3, 4, 6),
    "min_leaf": (2, 2, 3, 5),
    "min_leaf_rows": (2, 2, 3, 5),
    "min_split_rows": (3, 4, 5, 8),
    # No gain of a small table lies within rounding of these.
    "min_gain": (0.01037, 0.10037, 0.30037),
    "min_decrease": (0.01037, 0.05037, 0.10037),
    "ccp_alpha": (0.01037, 0.05037, 0.10037),
}
_SIZE_LIMITS = {"min_leaf", "min_leaf_rows", "min_split_rows"}


@frozen
class Scope:
    """What may be sent to a program."""

    rules: Rules
    accepts: frozenset[str]
    extreme: bool = False

    @property
    def kinds(self) -> list[Kind]:
        return [kind for kind in get_args(Kind) if kind in self.accepts]

    @property
    def scales(self) -> tuple[Scale, ...]:
        fitting = 4 if self.rules.feature_precision == "float32" else None
        return SCALES + 2 * EXTREME_SCALES[:fitting] * self.extreme

    def is_fair(self, case: FitCase) -> bool:
        """Whether the answer can be judged, however a right program rounds its sums of weights."""
        sent = {name for name, _ in case.options}
        built_in = {name for name in LIMITS if getattr(self.rules, name) != getattr(CART, name)}
        if sent and {"max_leaves", "ccp_alpha"} <= sent | built_in:
            return False  # Pruning hides the leaves that counted toward the limit.
        limits = sent if self.rules.tolerance else sent | built_in  # A tolerance absorbs rounding.
        if self.rules.missing == "fractional" and "missing" in case.needs and limits & _SIZE_LIMITS:
            return False
        inexact = any(weight * 1024 % 1 for weight in case.weights or ())
        return self.extreme or not (inexact and "min_leaf" in limits)


def fit_case(random: Random, scope: Scope, most_rows: int = MOST_ROWS) -> FitCase:
    """A table of one of several shapes, dressed in the values that real data has.

    >>> fit_case(Random(0), Scope(Rules(), frozenset(["numeric"])), most_rows=5).needs
    frozenset({'numeric'})
    """
    shapes = {_small: 66, _wide: 4, _parity: 5, _medium: 14, _near_tie: 9, _deep: 1, _long: 1}
    while True:
        (shape,) = random.choices(list(shapes), list(shapes.values()))
        columns, targets = shape(random, scope)
        if len(targets) <= most_rows:
            break
    order = random.sample(range(len(targets)), len(targets))
    columns, targets = [[c[row] for row in order] for c in columns], [targets[r] for r in order]
    case = FitCase.of(
        [_feature(random, scope, column) for column in columns], _target(random, scope, targets)
    )
    if shape is _near_tie and case.task == "regression":  # At an offset, rounding would decide it.
        return evolve(case, targets=tuple(map(PLAIN, targets)))
    if shape in (_near_tie, _deep, _long):
        return case
    if "missing" in scope.accepts and random.random() < 0.45:
        rates = [random.choice((0, 0.15, 0.3, 0.5)) for _ in columns]
        rows = [
            [None if random.random() < rate else c for c, rate in zip(row, rates, strict=True)]
            for row in case.rows
        ]
        case = evolve(case, rows=tupled(rows))
    if "weights" in scope.accepts and random.random() < 0.35:
        extremes = ((0.0, 1.0, 2.0), (1e-9, 3e-9), (1e9, 4e9)) * scope.extreme
        weights = random.choices(random.choice(WEIGHTS + extremes), k=len(targets))
        case = evolve(case, weights=tuple(weights) if any(weights) else None)
    offered = [name for name in LIMITS if name in scope.accepts]
    chosen = random.sample(offered, min(len(offered), random.choice((0, 0, 1, 1, 2))))
    limited = evolve(case, options=tuple((n, random.choice(LIMITS[n])) for n in sorted(chosen)))
    return limited if scope.is_fair(limited) else case


Codes = tuple[list[list[int]], list[int]]
"""The columns and the target, as small whole numbers."""


def _codes(random: Random, rows: int, levels: int) -> list[int]:
    shares = [random.random() + 0.2 for _ in range(levels)]
    return random.choices(range(levels), shares, k=rows)


def _noise(random: Random, rows: int, width: int, levels: Sequence[int], classes: int) -> Codes:
    columns = [_codes(random, rows, random.choice(levels)) for _ in range(width)]
    return columns, _codes(random, rows, classes)


def _small(random: Random, _: Scope) -> Codes:
    rows, width = random.randint(3, 10), random.choice((1, 2, 2, 2, 3, 3))
    return _noise(random, rows, width, (2, 2, 3, 3, 4, 5, 7), random.choice((2, 2, 3, 3, 4, 7)))


def _wide(random: Random, _: Scope) -> Codes:
    return _noise(random, random.randint(2, 10), random.randint(4, 14), (1, 2, 2, 3), 3)


def _medium(random: Random, _: Scope) -> Codes:
    rows, classes = random.randint(11, 60), random.choice((2, 2, 3, 4, 6, 12))
    columns, targets = _noise(random, rows, random.randint(1, 4), (2, 3, 4, 5, 7, 12, 60), classes)
    if random.random() < 0.5:  # A signal, and so nodes that are nearly pure.
        signal = [min(code // 2, classes - 1) for code in random.choice(columns)]
        targets = [t if random.random() < 0.15 else s for s, t in zip(signal, targets, strict=True)]
    return columns, targets


def _parity(random: Random, _: Scope) -> Codes:
    """No single feature gains anything."""
    base, width = random.choice(((2, 2), (2, 2), (2, 3), (3, 2)))
    rows = list(product(range(base), repeat=width)) * random.choice((1, 1, 2, 3))
    columns = [list(column) for column in zip(*rows, strict=True)]
    if random.random() < 0.5:
        columns.insert(random.randint(0, width), _codes(random, len(rows), random.randint(1, 2)))
    return columns, [sum(row) % base for row in rows]


def _deep(random: Random, scope: Scope) -> Codes:
    """Each split peels off one row."""
    if "numeric" in scope.accepts and scope.rules.numbers == "threshold":
        rows = range(random.randint(8, 60))
        return [list(rows)], [row % 2 for row in rows]
    depth = random.randint(4, 16)
    columns = [[int(row == place) for row in range(depth + 1)] for place in range(depth)]
    return columns, [0] * depth + [1]


def _long(random: Random, _: Scope) -> Codes:
    """More rows and values than a program that samples or bins will look at."""
    rows = random.randint(70, MOST_ROWS)
    step, stray = random.randrange(rows), random.randrange(rows)
    targets = [int((row > step) != (row == stray)) for row in range(rows)]
    return [_codes(random, rows, 3), list(range(rows))], targets


def _near_tie(random: Random, scope: Scope) -> Codes:
    """Two features whose scores are as close as whole counts can bring them without a tie."""
    totals = random.choice(((3, 7), (2, 5), (8, 30), (5, 12), (12, 20)))
    counts = [random.randint(*totals) for _ in range(2 if totals[1] in (7, 30) else 3)]
    lefts = np.array(list(product(*(range(count + 1) for count in counts)))[1:-1], float)
    sums = np.stack([lefts, counts - lefts], axis=1)
    if scope.rules.task == "regression":
        sums = sums @ np.vander(np.arange(len(counts)), 3, increasing=True)
    impurity: Impurity = impurity_of(scope.rules)
    score = gain_ratio if scope.rules.criterion == "gain_ratio" else gain
    scores = score(Candidates(sums, 0, scope.rules.task), impurity)
    order = scores.argsort(kind="stable")
    gaps = np.diff(scores[order]).round(13)
    closest = np.where(gaps > CLOSEST, gaps, np.inf).argsort(kind="stable")
    place = random.choice(closest[: random.choice((2, 8, 40))].tolist())
    columns = [
        [int(row >= left) for left, n in zip(lefts[pick], counts, strict=True) for row in range(n)]
        for pick in random.sample(order[place : place + 2].tolist(), 2)
    ]
    return columns, [label for label, count in enumerate(counts) for _ in range(count)]


def _feature(random: Random, scope: Scope, codes: list[int]) -> list[Cell]:
    many = max(codes) >= 12 and "numeric" in scope.accepts
    if many or random.choice(scope.kinds) == "numeric":
        scale = PLAIN if random.random() < 0.4 else random.choice(scope.scales)
        return [scale(code) for code in codes]
    names = random.choice((CATEGORIES[0], *CATEGORIES, *[AWKWARD] * scope.extreme))
    most = 12 if scope.rules.categories == "multiway" else 8  # A program may try every subset.
    return [names[code % most] for code in codes]


def _target(random: Random, scope: Scope, codes: list[int]) -> Sequence[float | str]:
    if scope.rules.task == "classification":
        names = random.choice((CLASSES[0], *CLASSES, *[AWKWARD] * scope.extreme))
        return [names[code] for code in codes]
    scale = PLAIN if random.random() < 0.4 else random.choice(SCALES)
    values = [scale(code) for code in codes]
    return [abs(value) for value in values] if scope.rules.criterion == "poisson" else values


def measure_case(random: Random, op: str, scope: Scope) -> MeasureCase:
    """Arguments for a measure, with zeros, skew and many values all common."""
    weighted = "weights" in scope.accepts and random.random() < 0.3
    if op in SPREADS:
        scale = random.choice((PLAIN, PLAIN, *SCALES, *EXTREME_SCALES[:3] * scope.extreme))
        values = [scale(random.randrange(8)) for _ in range(random.choice((1, 2, 3, 4, 5, 8, 30)))]
        values = [abs(value) for value in values] if op == "poisson_deviance" else values
        weights = [random.choices(random.choice(WEIGHTS[:3]), k=len(values))] if weighted else []
        return MeasureCase(op, tupled([values, *weights]))

    most = random.choice((2, 4, 4, 12, 100, 5000, 10**6, *(5 * 10**9, 2**53) * scope.extreme))
    width, height = (random.choice((1, 2, 2, 3, 3, 4, 6, 12)) for _ in range(2))

    def counts(*shape: int) -> Any:
        if shape:
            return [counts(*shape[1:]) for _ in range(shape[0])]
        return random.randint(0, random.choice((2, most, most))) / (4 if weighted else 1)

    while True:
        if op in DIVERGENCES:
            arguments = [counts(width), counts(width)]
        elif op in OF_ONE:
            arguments = [counts(width)]
        else:
            arguments = [
                counts(height, width) if op in OF_TWO else counts(2, min(height, 3), width)
            ]
        if all(any(flat(argument)) for argument in arguments):
            return MeasureCase(op, tupled(arguments))
