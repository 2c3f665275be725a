"""Hypothesis strategies in which zeros, ties and duplicates are common.

Counts are lists of whole numbers, of which at least one is positive. Premises hold by construction.
"""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from random import Random
from typing import Any, TypeVar

from attrs import evolve
from hypothesis import HealthCheck, Phase, find, settings
from hypothesis import strategies as st
from hypothesis.errors import Flaky, NoSuchExample
from hypothesis.strategies import DrawFn, SearchStrategy

from dtref.errors import InputError
from dtref.laws import Case, Condition, Law
from dtref.laws import case as conditions
from dtref.oracle.check import generate
from dtref.oracle.check.cases import FitCase, column_name
from dtref.trees import CART, CART_REGRESSION, Table
from dtref.trees.rules import Task
from dtref.trees.tree import Feature

__all__ = [
    "counts",
    "independent_tables",
    "joint_tables",
    "law_cases",
    "markov_chains",
    "training_tables",
]

T = TypeVar("T")
Rows = list[list[int]]


def counts(
    *, min_size: int = 1, max_size: int = 6, max_count: int = 1000
) -> SearchStrategy[list[int]]:
    """The counts of one variable.

    >>> from hypothesis import find
    >>> find(counts(), lambda drawn: len(drawn) == 2 and all(drawn))
    [1, 1]
    """
    if not 1 <= min_size <= max_size or max_count < 1:
        raise InputError("counts need 1 <= min_size <= max_size and a max_count of at least 1")
    small = st.integers(0, min(3, max_count))
    return st.one_of(
        st.lists(small, min_size=min_size, max_size=max_size),
        st.lists(small | st.integers(0, max_count), min_size=min_size, max_size=max_size),
    ).map(lambda drawn: drawn if any(drawn) else [*drawn[1:], 1])


def _sized(size: int, max_count: int = 1000) -> SearchStrategy[list[int]]:
    return counts(min_size=size, max_size=size, max_count=max_count)


@st.composite
def joint_tables(
    draw: DrawFn, *, max_rows: int = 4, max_columns: int = 4, max_count: int = 1000
) -> Rows:
    """A table with a row for each value of X. Rows may be empty or repeated."""
    width = draw(st.integers(1, max_columns))
    rows = draw(st.lists(_sized(width, max_count), min_size=1, max_size=max_rows))
    if len(rows) < max_rows and draw(st.booleans()):
        rows.insert(draw(st.integers(0, len(rows))), [0] * width)
    if len(rows) < max_rows and draw(st.booleans()):
        rows.append(list(draw(st.sampled_from(rows))))
    return rows


@st.composite
def independent_tables(draw: DrawFn, *, max_size: int = 4, max_count: int = 30) -> Rows:
    """A table of independent X and Y: the product of two margins of counts up to `max_count`."""
    margin = counts(max_size=max_size, max_count=max_count)
    xs, ys = draw(margin), draw(margin)
    return [[x * y for y in ys] for x in xs]


@st.composite
def markov_chains(draw: DrawFn, *, max_size: int = 3, max_count: int = 30) -> list[Rows]:
    """Counts `[x][y][z]` of a chain X → Y → Z: at each y, a product of counts up to `max_count`."""
    rows = draw(joint_tables(max_rows=max_size, max_columns=max_size, max_count=max_count))
    depth = draw(st.integers(1, max_size))
    onward = [draw(_sized(depth, max_count)) for _ in rows[0]]
    return [[[c * z for z in zs] for c, zs in zip(row, onward, strict=True)] for row in rows]


@st.composite
def _cubes(draw: DrawFn) -> list[Rows]:
    depth, rows = draw(st.integers(1, 3)), draw(joint_tables(max_rows=3, max_columns=3))
    return [[draw(_sized(depth)) if cell else [0] * depth for cell in row] for row in rows]


@st.composite
def _relabelled(draw: DrawFn) -> list[Rows]:
    rows = draw(joint_tables())
    names = draw(st.permutations(range(len(rows))))
    return [
        [[cell * (z == name) for z in range(len(rows))] for cell in row]
        for row, name in zip(rows, names, strict=True)
    ]


@st.composite
def _occupied_rows(draw: DrawFn, most: int) -> Rows:
    return draw(st.lists(_sized(draw(st.integers(1, 4))), min_size=2, max_size=most))


def _flat(tables: SearchStrategy[Rows]) -> SearchStrategy[list[Rows]]:
    return tables.map(lambda rows: [[[cell] for cell in row] for row in rows])


def _single(vectors: SearchStrategy[list[int]]) -> SearchStrategy[list[Rows]]:
    return _flat(vectors.map(lambda drawn: [[count] for count in drawn]))


def _cover(rows: Rows) -> Rows:
    return [rows[0], [q or min(p, 1) for p, q in zip(*rows, strict=True)]]


def _keep_largest(drawn: list[int]) -> list[int]:
    return [count * (place == drawn.index(max(drawn))) for place, count in enumerate(drawn)]


_MEETING: Mapping[Condition, Callable[[], SearchStrategy[list[Rows]]]] = {
    conditions.CONSTANT: lambda: _single(counts().map(_keep_largest)),
    conditions.UNIFORM: lambda: _single(counts().map(lambda drawn: [max(drawn)] * len(drawn))),
    conditions.VARIES: lambda: _flat(_occupied_rows(4)),
    conditions.INDEPENDENT: lambda: _flat(independent_tables()),
    conditions.MARKOV: markov_chains,
    conditions.RELABELLED: _relabelled,
    conditions.PAIR: lambda: _flat(_occupied_rows(2)),
    conditions.SAME: lambda: _flat(counts().map(lambda p: [p, [3 * count for count in p]])),
    conditions.COVERED: lambda: _flat(_occupied_rows(2).map(_cover)),
}


@st.composite
def law_cases(draw: DrawFn, law: Law) -> Case:
    """Cases that meet a law's premises, with its equality cases well represented."""
    variables = law.variables
    if law.premises:
        cubes = _MEETING[law.premises[0]]().filter(lambda cube: law.applies(_case(cube)))
    elif "Z" in variables:
        cubes = _cubes()
    else:
        cubes = _flat(joint_tables()) if "Y" in variables else _single(counts())
    special = [_MEETING[claim.exactly_when]() for claim in law.statement if claim.exactly_when]
    cube = draw(st.one_of(cubes, *special))
    values = [draw(st.integers(-20, 20)) for _ in cube[0]] if "v" in variables else []
    factor = draw(st.integers(2, 100)) if "k" in variables else 1
    return Case(_case(cube).counts, tuple(values), factor)


def _case(cube: list[Rows]) -> Case:
    return Case(tuple(tuple(map(tuple, rows)) for rows in cube))


def training_tables(
    *,
    task: Task = "classification",
    kinds: Collection[str] = ("numeric", "categorical"),
    missing: bool = False,
    weights: bool = False,
    max_rows: int = 12,
    max_features: int = 3,
) -> SearchStrategy[Table]:
    """Tables to grow trees on. A column has few values, so ties and repeated rows are common.

    Numbers include zero, negatives, decimals, offsets and scales from 1e-9 to 1e9. Classes and
    categories are text. A table shrinks towards few rows of small whole numbers.

    >>> from hypothesis import find
    >>> find(training_tables(), lambda table: len(table.target.levels) == 2).to_rows()
    [[0, 'p'], [0, 'q']]
    """
    if task not in ("classification", "regression"):
        raise InputError(f"the task is classification or regression, not {task!r}")
    if not kinds or not {*kinds} <= {"numeric", "categorical"}:
        raise InputError(f"kinds must list numeric, categorical or both, not {kinds!r}")
    if min(max_rows, max_features) < 1:
        raise InputError("max_rows and max_features must be at least 1")
    accepts = frozenset([*kinds, *["missing"] * missing, *["weights"] * weights])
    scope = generate.Scope(CART if task == "classification" else CART_REGRESSION, accepts)
    return fit_cases(scope, max_rows, max_features).map(FitCase.table)


@st.composite
def fit_cases(
    draw: DrawFn, scope: generate.Scope, max_rows: int = 12, max_features: int = 3
) -> FitCase:
    """Tables within a program's scope, with any options that it accepts."""

    def values(names: tuple[str, ...] | None, scales: tuple[generate.Scale, ...]) -> list[Any]:
        levels = range(draw(st.integers(2, 5)))
        scale = names.__getitem__ if names else draw(st.just(float) | st.sampled_from(scales))
        return list(map(scale, levels))

    width = draw(st.integers(1, max_features))  # All are drawn, so that it shrinks on its own.
    kinds = [draw(st.sampled_from(scope.kinds)) for _ in range(max_features)]
    gaps = [None] * ("missing" in scope.accepts and draw(st.booleans()))
    categories = {"categorical": generate.CATEGORIES[0]}
    cells = [values(categories.get(kind), scope.scales) + gaps for kind in kinds]
    regression = scope.rules.task == "regression"
    labels = values(None if regression else generate.CLASSES[0], generate.SCALES)
    labels = list(map(abs, labels)) if scope.rules.criterion == "poisson" else labels
    weighted = "weights" in scope.accepts and draw(st.booleans())
    amounts = draw(st.sampled_from(generate.WEIGHTS)) if weighted else (1.0,)
    row = st.tuples(*map(st.sampled_from, [*cells, labels, amounts]))
    rows = draw(st.lists(row, min_size=1, max_size=max_rows))
    case = FitCase(
        tuple(Feature(column_name(place), kind) for place, kind in enumerate(kinds[:width])),
        tuple(row[:width] for row in rows),
        tuple(row[-2] for row in rows),
        tuple(row[-1] for row in rows) if weighted else None,
    )
    offered = {n: st.sampled_from(v) for n, v in generate.LIMITS.items() if n in scope.accepts}
    options = draw(st.fixed_dictionaries({}, optional=offered))
    limited = evolve(case, options=tuple(sorted(options.items())))
    return limited if scope.is_fair(limited) else case


def search_for(
    strategy: SearchStrategy[T], is_faulty: Callable[[T], bool], examples: int, seed: int
) -> None:
    """Call `is_faulty` on examples. Once it holds, call it on smaller ones, the smallest last."""
    options = settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
    )
    with suppress(NoSuchExample, Flaky):  # A fault that does not repeat still counts.
        find(strategy, is_faulty, settings=options, random=Random(seed))
