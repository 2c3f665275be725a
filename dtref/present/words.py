"""Tests, tables and rules in words."""

from collections.abc import Iterable, Sequence
from decimal import Context
from fractions import Fraction
from typing import Any

from attrs import frozen

from dtref.columns import Column, Label
from dtref.exact import Exact, Rational, decimals, exact, spell
from dtref.exact.logsum import lift
from dtref.exact.real import approximate
from dtref.formats.settings import describe_rules
from dtref.formats.tables.sheet import as_argument
from dtref.trees import Cut, Groups, Rules, Table, Tree
from dtref.trees.tree import Test

MOST_LISTED = 12


def figure(number: Exact | None, digits: int = 4) -> str:
    """A number rounded correctly, with an exponent if it would otherwise pass for zero.

    >>> figure(Fraction(45, 98)), figure(Fraction(1, 3 * 10**9)), figure(None)
    ('0.4592', '3.3333e-10', 'undefined')
    """
    if number is None:
        return "undefined"
    text = decimals(number, digits)
    if not text.strip("-0.") and number != 0:
        return format(lift(number) if isinstance(number, int | Fraction) else number, f".{digits}e")
    return text


def amount(number: Rational, digits: int = 4) -> str:
    """A weight or a mean: in full if that is short, and rounded otherwise."""
    short = (number * 10**digits).denominator == 1
    return spell(number) if short else figure(number, digits)


def label(value: Label | None) -> str:
    """A value, class or threshold as a person would write it."""
    if value is None:
        return "(missing)"
    if isinstance(value, Fraction):
        spelt, nearest = spell(value), approximate(value)
        if len(spelt) <= 24 or value.denominator.bit_count() > 1 or abs(nearest) == float("inf"):
            return spelt
        # It is a float, or lies between two. Eighteen digits keep it on the same side of each.
        return (
            repr(nearest) if Fraction(nearest) == value else str(Context(18).create_decimal(spelt))
        )
    return str(value) or '""'


def outcome(tree: Tree, prediction: Label | None, digits: int = 4) -> str:
    """What a node predicts."""
    if prediction is None:
        return "(no prediction)"
    return amount(exact(prediction), digits) if tree.task == "regression" else label(prediction)


def counted(number: Rational, noun: str, plural: str = "") -> str:
    """
    >>> counted(1, "row"), counted(1200, "leaf", "leaves")
    ('1 row', '1,200 leaves')
    """
    shown = f"{int(number):,}" if number.denominator == 1 else amount(number)
    return f"{shown} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], most: int | None = MOST_LISTED, between: str = ", ") -> str:
    """The first few items, and how many more there are."""
    items = list(items)
    if most is None or len(items) <= most + 1:
        return between.join(items)
    return between.join([*items[:most], f"… {len(items) - most:,} more"])


def answer(test: Test, branch: int, most: int | None = MOST_LISTED) -> str:
    """What the rows in one branch have in common, without the feature's name.

    >>> answer(Cut("x", 5, missing=1), 1), answer(Groups("x", (("a", "b"), ("c",))), 0)
    ('> 5 or missing', 'in {a, b}')
    """
    takes_missing = test.missing == branch
    if isinstance(test, Groups):
        values = test.groups[branch]
        if not values:
            return "is missing" if takes_missing else "in {}"
        shown = listed(map(label, values), most)
        text = f"= {shown}" if len(values) == 1 else f"in {{{shown}}}"
    elif isinstance(test.threshold, float):
        if branch:
            return "is missing" if takes_missing else "> ∞"
        text = "is known"
    else:
        text = f"{('<≥' if test.strict else '≤>')[branch]} {label(test.threshold)}"
    return text + " or missing" * takes_missing


def condition(test: Test, branch: int, most: int | None = MOST_LISTED) -> str:
    return f"{test.feature} {answer(test, branch, most)}"


def question(test: Test) -> str:
    """A whole test. One with a branch for each value goes by its feature's name."""
    if isinstance(test, Cut):
        return condition(test, 0)
    if test.missing is None and all(len(group) == 1 for group in test.groups):
        return test.feature
    if test.arity == 2:
        return condition(test, min((0, 1), key=lambda branch: len(test.groups[branch])))
    return f"{test.feature} {listed((answer(test, b) for b in range(test.arity)), 4, ' / ')}"


def route(path: Sequence[tuple[Test, int]]) -> str:
    """The way from the root to a node. A long one loses its middle."""
    if len(path) > 8:
        return f"{route(path[:3])}, … {len(path) - 6:,} more tests …, {route(path[-3:])}"
    return ", ".join(condition(*step) for step in path) or "the root"


def class_counts(classes: Sequence[Label], counts: Sequence[Rational], digits: int = 4) -> str:
    """The classes that are present, each with its weight."""
    pairs = zip(classes, counts, strict=True)
    return listed(f"{label(name)}: {amount(count, digits)}" for name, count in pairs if count)


def size(tree: Tree) -> str:
    inner = counted(len(tree.nodes) - tree.leaf_count, "decision node")
    return f"{inner}, {counted(tree.leaf_count, 'leaf', 'leaves')}, depth {tree.depth:,}"


def rules_name(rules: Rules) -> str:
    name, changes = describe_rules(rules)
    return f"{name} with {', '.join(changes)}" if changes else name


def kinds(columns: Iterable[Any]) -> list[str]:
    """Which of some columns or features are numeric, and which categorical."""
    columns = list(columns)
    names = {k: [c.name for c in columns if c.kind == k] for k in ("numeric", "categorical")}
    return [f"{kind}: {listed(found, 8) or 'none'}" for kind, found in names.items()]


def reading(table: Table) -> str:
    """One line on how a table was read.

    >>> reading(Table.of({"x": [1, 2, 3], "y": ["a", "b", None]}, "y"))
    '2 rows (1 more left out: no target); target: y; numeric: x; categorical: none'
    """
    rows = counted(len(table.rows), "row")
    weightless = len(table) - len(table.rows) - table.unlabelled
    for count, why in ((table.unlabelled, "no target"), (weightless, "weight 0")):
        rows += f" ({count:,} more left out: {why})" if count else ""
    if table.weights is not None:
        rows += f" of total weight {amount(table.weight)}"
    parts = [rows, f"target: {table.target.name}", *kinds(table.features)]
    if gaps := [column.name for column in table.features if column.has_missing]:
        parts.append(f"missing values in: {listed(gaps, 8)}")
    return "; ".join(parts)


def identifier_notes(table: Table, winners: Iterable[tuple[str, bool]]) -> list[str]:
    """A note on each winning feature that only names the rows. The flag marks a threshold."""

    def names_rows(column: Column, at_threshold: bool) -> bool:
        last = len(column.levels) - 1
        if len(table) < 4 or last + 1 < len(table):
            return False
        if not at_threshold:
            return True
        running = column.number(last) - column.number(0) == last  # Measurements differ too.
        return running and all(column.number(code).denominator == 1 for code in range(last))

    names = dict.fromkeys(name for name, cut in winners if names_rows(table.column(name), cut))
    return [
        f"Note: {name} differs in every row, and wins a split. If it only names the rows, it says"
        f" nothing about new ones: leave it out with --ignore {as_argument(name)}"
        for name in list(names)[:3]
    ]


def tree_notes(table: Table, tree: Tree) -> list[str]:
    """What the reader of a fitted tree should know about it."""
    notes = []
    if any(len(column.levels) == len(table) for column in table.features):
        tests = (node.test for node in tree.nodes if node.test)
        notes += identifier_notes(table, dict.fromkeys((t.feature, type(t) is Cut) for t in tests))
    if tree.rounded and tree.rules:
        bits = tree.rules.weight_bits
        notes.append(f"Note: some fractional weights were rounded to {bits} binary places.")
    return notes


@frozen
class Style:
    """How much a page shows."""

    digits: int = 4
    exact: bool = False
    """Whether closed forms stand beside the decimals."""
    full: bool = False
    """Whether long lists are shown whole."""
