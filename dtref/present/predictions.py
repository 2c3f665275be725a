"""Predictions as CSV and as JSON, and one row's way through a tree."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache

from dtref.columns import Label
from dtref.exact import Exact, Rational, exact
from dtref.exact.real import approximate
from dtref.formats.values import Json, label_json, number_json
from dtref.present.outline import contents
from dtref.present.page import Block, Heading, Lines, visible
from dtref.present.words import amount, condition, figure, label, outcome
from dtref.trees import Tree
from dtref.trees.predict import (
    Values,
    blended_prediction,
    branch_shares,
    resting_places,
    surrogate_branch,
)

Shares = Sequence[tuple[Fraction, ...]]
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def cell(text: str) -> str:
    """Text that no spreadsheet takes for a formula.

    >>> cell("=1+1"), cell("-1.5"), cell("Yes")
    ("'=1+1", '-1.5', 'Yes')
    """
    text = visible(text)
    is_formula = text.lstrip().startswith(tuple("=+-@＝＋－＠")) and not _NUMBER.fullmatch(text)
    return "'" * is_formula + text


def predictions_csv(
    tree: Tree, predictions: Sequence[Label], shares: Shares | None, digits: int | None
) -> str:
    """A line for each row. Without `digits`, a number is the nearest float."""

    @cache
    def number(value: Exact) -> str:
        return repr(approximate(value)) if digits is None else figure(value, digits)

    @cache
    def answer(value: Label) -> str:
        return number(exact(value)) if tree.task == "regression" else cell(label(value))

    header = [cell(tree.target or "prediction")]
    header += [f"P({visible(label(name))})" for name in (tree.classes if shares else ())]
    rows = zip(predictions, shares or [()] * len(predictions), strict=True)
    text = io.StringIO()
    # Where spreadsheets split at semicolons, only quotes keep such a cell in one piece.
    risky = any(";" in word for word in (*header, *map(answer, set(predictions))))
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL if risky else 0)
    writer.writerows([header, *([answer(value), *map(number, parts)] for value, parts in rows)])
    return text.getvalue()


def predictions_json(
    tree: Tree, predictions: Sequence[Label], shares: Shares | None
) -> dict[str, Json]:
    regression = tree.task == "regression"
    found: dict[str, Json] = {
        "predictions": [number_json(exact(p)) if regression else label_json(p) for p in predictions]
    }
    if shares is not None:
        found["classes"] = [label_json(name) for name in tree.classes]
        found["shares"] = [[number_json(share) for share in row] for row in shares]
    return found


def visits(tree: Tree, row: Values) -> Iterator[tuple[int, Rational, dict[int, Rational]]]:
    """Each node that a row reaches, its share there, and its share of that down each branch."""
    waiting: list[tuple[int, Rational]] = [(0, 1)]
    while waiting:
        place, share = waiting.pop()
        node = tree.nodes[place]
        onward = branch_shares(tree, node, row)
        yield place, share, onward
        waiting += [(node.children[b], share * part) for b, part in reversed(onward.items())]


def why_json(tree: Tree, row: Values) -> Json:
    return [{"node": place, "share": number_json(share)} for place, share, _ in visits(tree, row)]


def why_blocks(tree: Tree, row: Values, title: str, digits: int = 4) -> list[Block]:
    """One row's way through a tree, a line for each node."""
    answer = outcome(tree, blended_prediction(tree, resting_places(tree, row)), digits)
    steps = [
        f"[{place}] "
        + f"({amount(share, digits)} of the row) " * (share != 1)
        + _step(tree, place, row, onward, digits)
        for place, share, onward in visits(tree, row)
    ]
    return [Heading(f"{title}: {tree.target or 'prediction'} = {answer}", 3), Lines(steps)]


def _step(tree: Tree, place: int, row: Values, onward: dict[int, Rational], digits: int) -> str:
    node = tree.nodes[place]
    held = contents(tree, node, digits)
    answer = outcome(tree, node.prediction, digits) + f"  ({held})" * bool(held)
    if node.test is None:
        return f"A leaf: {answer}"
    value = row(node.test.feature)
    fact = f"{node.test.feature} is {'missing' if value is None else label(value)}"
    if not onward:
        unseen = "" if value is None else ", as in no training row here"
        return f"{fact}{unseen}, so this node answers: {answer}"
    if len(onward) > 1:
        return f"{fact}, so the row goes down every branch, in proportion to the training rows"
    (branch,) = onward
    if node.test.branch(value) is not None:
        how = "the branch"
    elif surrogate_branch(node, row) is not None:
        how = "a surrogate test's branch"
    else:
        how = "the heaviest branch"
    return f"{fact}, so it takes {how} {condition(node.test, branch)}"
